"""What a model call costs, from the price list that ships inside genai-prices. Nothing is fetched."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tokens:
    # All input, cached or not.
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


def price_usd(model: str, tokens: Tokens, provider: str = "anthropic") -> float | None:
    """None for a model that the list does not know."""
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
