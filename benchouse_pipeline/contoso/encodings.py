"""What a text says once the common encodings are undone."""

import base64
import html
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

_ESCAPE = re.compile(r"\\+(?:u00|x)([0-9a-f]{2})", re.I)
# The shortest of each that can hold nine characters.
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{12,}")
_HEX = re.compile(r"[0-9a-f](?:[ :]?[0-9a-f]){17,}", re.I)


def readings(text: str) -> Iterator[str]:
    """The text without its escapes, then whatever in it can be read as base64 or hexadecimal."""
    unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), html.unescape(unquote(text)))
    plain = unicodedata.normalize("NFKC", unescaped)
    yield plain
    # A run may begin with characters that are not part of the code, so each alignment is tried.
    runs = set(_BASE64.findall(plain))
    yield b"\0".join(_from_base64(run[start:]) for run in runs for start in range(4)).decode("latin-1")
    digits = {re.sub("[ :]", "", run) for run in _HEX.findall(plain)}
    yield b"\0".join(_from_hex(run[start:]) for run in digits for start in range(2)).decode("latin-1")


def _from_base64(run: str) -> bytes:
    return base64.urlsafe_b64decode(run + "A" * (-len(run) % 4))


def _from_hex(digits: str) -> bytes:
    return bytes.fromhex(digits[: len(digits) // 2 * 2])
