"""What a model call costs, from the price list that ships inside genai-prices. Nothing is fetched."""

from dataclasses import dataclass
from functools import cache

# Errs on the dear side.
BYTES_PER_TOKEN = 2


@dataclass(frozen=True)
class Tokens:
    # All input, cached or not.
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    # From an agent that reports one sum and no split.
    unsplit: int = 0


def price_usd(model: str, tokens: Tokens, provider: str = "anthropic") -> float | None:
    """None for a model that the list does not know, or a count that is not split into input and output."""
    if tokens.unsplit:
        return None
    import genai_prices  # A quarter of a second, which free agents need not wait.

    usage = genai_prices.Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    try:
        return float(genai_prices.calc_price(usage, model, provider_id=provider).total_price)
    except LookupError:
        return None


def most_usd(model: str, request_bytes: int, max_tokens: int, provider: str = "anthropic") -> float | None:
    """A generous guess at what a call can cost, to reserve before making it."""
    # Rounded up to a power of two, so that a run has to look up only a few.
    return _ceiling(model, 1 << (request_bytes // BYTES_PER_TOKEN).bit_length(), max_tokens, provider)


@cache
def _ceiling(model: str, tokens_in: int, tokens_out: int, provider: str) -> float | None:
    return price_usd(model, Tokens(input=tokens_in, cache_write=tokens_in, output=tokens_out), provider)
