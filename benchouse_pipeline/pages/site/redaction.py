"""Taking out of typed text what has the form of something private."""

import re
from collections.abc import Iterable

HIDDEN = "[hidden]"
_ADDRESS = r"\b[a-z][\w+.:-]{0,30}://\S+"
_SETTING = r"\b(?:password|pwd|token|secret|api[_-]?key|host|server|dbname)=\S+"
_KEY = r"\bsk-[\w-]{16,}"
# From the root, the home or a drive, or with a slash and a file's ending. `maker/model` is none of these.
_PATH = (
    r"(?<![\w.<>/\\-])(?:\\\\|~?[/\\]|\.\.?[/\\]|[a-z]:[/\\])[\w.][^\s,;)]*"
    r"|(?<![\w.-])[\w.-]+[/\\][\w./\\-]*\.(?:ya?ml|jsonl?|py|sql|lkml|duckdb|sqlite|db|gguf)\b"
)
_PRIVATE = re.compile("|".join((_ADDRESS, _SETTING, _KEY, _PATH)), re.IGNORECASE)
# A sealed seed has 128 bits, which is nearly always 35 digits or more.
_SEED = r"\d{30,}"


def redacted(text: str) -> str:
    """Without addresses, connection settings, keys and local paths."""
    return _PRIVATE.sub(HIDDEN, text)


def redacted_reason(text: str, traps: Iterable[str]) -> str:
    """Also without a sealed seed or these traps' names, however their words are joined."""
    names = ("[ _-]".join(map(re.escape, trap.split("_"))) for trap in sorted(traps, key=len, reverse=True))
    return re.sub("|".join((_SEED, *names)), HIDDEN, redacted(text), flags=re.IGNORECASE)
