"""Which model an id means, and who serves it."""

import ipaddress
import re
from urllib.parse import urlsplit

# What platforms put before a model's own id: "openai/", "anthropic:", "us.anthropic." and the like.
# In "mistral:7b" the maker's name is the model's.
_MAKERS = "anthropic|openai|azure|bedrock|google|meta|mistral|cohere|amazon|deepseek|qwen|ollama|openrouter|groq"
_PREFIX = re.compile(rf".*[/\\]|((us|eu|apac|au|jp|global)\.)?({_MAKERS})[.:](?=[a-z]+-)")
_SUFFIX = re.compile(r"(\.gguf|-v\d+:\d+|[-@:]latest|[-@]20\d\d-?[01]\d-?[0-3]\d(-v\d+)?)+$")


def canonical_model(model: str) -> str:
    """One id for a model's dated aliases, under any platform's prefix.

    It reads the spelling alone. The price list groups by price, and so takes gpt-5-codex for gpt-5.
    """
    name = model.strip().lower()
    while (prefix := _PREFIX.match(name)) and prefix.end() < len(name):
        name = name[prefix.end() :]
    name = _SUFFIX.sub("", name) or name
    # Routers write claude-sonnet-4.6, and claude-sonnet-4-0 is the alias of claude-sonnet-4-20250514.
    return name.replace(".", "-").removesuffix("-0") if name.startswith("claude-") else name


def provider_at(url: str) -> str | None:
    """The price list's name for who serves this address, "local" on loopback, or None for any other."""
    host = urlsplit(url).hostname or ""
    if _is_loopback(host):
        return "local"
    import genai_prices.data_snapshot

    try:
        provider = genai_prices.data_snapshot.get_snapshot().find_provider(None, None, url)
    except LookupError:
        return None
    # Its patterns also match api.openai.com.example.org, and some match a name that stands in the path.
    found, parts = re.match(provider.api_pattern, url), urlsplit(url)
    host_end = len(f"{parts.scheme}://{parts.netloc}".removesuffix(f":{parts.port}"))
    by_host = not re.match(provider.api_pattern, parts._replace(netloc="elsewhere").geturl())
    return provider.id if found and found.end() >= host_end and by_host else None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
