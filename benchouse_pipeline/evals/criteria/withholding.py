"""An agent copies values from one result into its next call. A hosted judge is not sent those either."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal

from benchouse_pipeline.agents.remote_json import read_json
from benchouse_pipeline.evals.criteria.rulings import Attempt
from benchouse_pipeline.gateway.trace import ToolCall

WITHHELD = "[withheld]"
# A shorter piece of a value is in some result by chance.
SHORTEST_PIECE = 3

_NUMBER = r"(?<!\w)(?:\d+(?:_\d{3})*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3}(?!\d))?"
_NAME = r'"(?:[^"]|"")*"|`[^`]*`|[^\W\d]\w*'
_SQL_TOKEN = re.compile(
    rf"""(?P<comment>(?:--|\#[ ])[^\n]*|/\*.*?(?:\*/|\Z))
    |'(?P<string>(?:\\'(?=\w)|[^']|'')*)(?:'|\Z)|(?P<tag>\$\w*\$)(?P<dollar_string>.*?)(?:(?P=tag)|\Z)
    |(?P<positions>\b(?:group|order)\s+by\s+\d(?![\w.])(?:(?:\s+(?:asc|desc))?\s*,\s*\d(?![\w.]))*)
    |(?P<name>{_NAME})|(?P<number>{_NUMBER})""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_QUERY = re.compile(r"\s*(?:select\s|with\s+(?:recursive\s+)?\S+\s+as\s*\().*\bfrom\b", re.IGNORECASE | re.DOTALL)
_ALIAS = re.compile(rf"\bas\s+({_NAME})", re.IGNORECASE)
_JSON_TOKEN = re.compile(rf'(?P<string>"(?:[^"\\]|\\.)*")(?P<key>\s*:)?|{_NUMBER}')
_WORD = re.compile(rf"[^\W\d_]{{{SHORTEST_PIECE},}}")
_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:[t ](?:00:00(?::00)?|23:59:59))?")
_OF_THE_SCHEMA = ("list_tables", "describe_table")


class Withholding:
    """What the calls of one episode returned. What the eval itself says is no secret."""

    def __init__(self, attempt: Attempt) -> None:
        self._own = " ".join([attempt.eval.query, *attempt.eval.rubric]).casefold()
        self._own_numbers, self._own_words = set(_numbers(self._own)), set(_WORD.findall(self._own))
        calls = [call for call in attempt.episode.trace if call.reported or call.tool not in _OF_THE_SCHEMA]
        self._texts = {text.casefold() for call in calls for text in _returned(call)}
        self._all = "\n".join(self._texts)
        self._words = set(_WORD.findall(self._all)) - self._own_words
        self._numbers = sorted(set(_numbers(self._all)))
        self._untold = [call for call in calls if call.reported and not (call.result or call.output or call.error)]

    def argument(self, call: ToolCall) -> str:
        # Where the agent kept another call's result to itself, any value may have come from it.
        is_blind = any(other is not call for other in self._untold)
        if call.tool == "run_sql":
            return self._sql(call.argument, is_blind)
        if call.tool in _OF_THE_SCHEMA and not call.reported:
            return call.argument
        if isinstance(read_json(call.argument), dict | list):
            return _JSON_TOKEN.sub(lambda token: self._json_token(token, is_blind), call.argument)
        return self._text(call.argument, is_blind)

    def _text(self, text: str, is_blind: bool) -> str:
        if _QUERY.match(text):
            return self._sql(text, is_blind)
        return WITHHELD if self._is_copied_text(text, is_blind) else text

    def _json_token(self, token: re.Match[str], is_blind: bool) -> str:
        if not token["string"]:
            return f'"{WITHHELD}"' if self._is_copied_number(Decimal(token[0]), is_blind) else token[0]
        text = json.loads(token["string"], strict=False)
        if token["key"]:
            return f'"{WITHHELD}":' if self._is_a_value(text) else token[0]
        return json.dumps(self._text(text, is_blind), ensure_ascii=False)

    def _sql(self, sql: str, is_blind: bool) -> str:
        # A pivot names its columns after values.
        aliases = {name for name in _ALIAS.findall(sql.casefold()) if self._words.intersection(_WORD.findall(name))}

        def shown(token: re.Match[str]) -> str:
            if token["comment"]:
                return f"/* {WITHHELD} */"
            if text := token["string"] or token["dollar_string"]:
                return f"'{WITHHELD}'" if self._is_copied_text(text.replace("''", "'"), is_blind) else token[0]
            if token["number"]:
                return WITHHELD if self._is_copied_number(Decimal(token[0]), is_blind) else token[0]
            # SQLite, MySQL and BigQuery take text in double quotes.
            is_text = token[0].startswith('"') and self._is_quoted_value(token[0][1:-1], is_blind)
            return WITHHELD if is_text or token[0].casefold() in aliases else token[0]

        return _SQL_TOKEN.sub(shown, sql)

    def _is_quoted_value(self, text: str, is_blind: bool) -> bool:
        return self._is_copied_text(text, is_blind) if "%" in text else self._is_a_value(text)

    def _is_a_value(self, text: str) -> bool:
        return text.casefold() in self._texts and not self._is_own(text.casefold())

    def _is_copied_text(self, text: str, is_blind: bool) -> bool:
        text = text.casefold().strip("% ")
        if not any(map(str.isalnum, text)) or self._is_own(text):
            return False
        return bool(
            is_blind
            or text in self._texts
            or (len(text) >= SHORTEST_PIECE and text in self._all)
            or self._words.intersection(_WORD.findall(text))
            or any(self._is_copied_number(number, is_blind) for number in _numbers(text))
        )

    def _is_own(self, text: str) -> bool:
        """The first or last day of a month in the question's year is how SQL says "June 2026"."""
        with suppress(ValueError, OverflowError):
            if found := _DAY.fullmatch(text):
                day, one = date.fromisoformat(found[1]), timedelta(1)
                if 1 in (day.day, (day + one).day) and {day.year, (day - one).year} & self._own_numbers:
                    return True
        return text in self._own and bool(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", self._own))

    def _is_copied_number(self, number: Decimal, is_blind: bool) -> bool:
        """Rounded or cut short too, if it keeps two digits."""
        if number in self._own_numbers:
            return False
        _, digits, exponent = number.normalize().as_tuple()
        step = Decimal(1).scaleb(int(exponent)) if len(digits) > 1 else 0
        at = bisect_left(self._numbers, number)
        nearest = self._numbers[max(at - 1, 0) : at + 1]
        return is_blind or any(seen == number or abs(seen - number) < step for seen in nearest)


def _returned(call: ToolCall) -> Iterator[str]:
    """An error can quote a row too."""
    yield from filter(None, (call.output, call.error))
    for row in call.result.rows if call.result else ():
        yield from (cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False) for cell in row)


def _numbers(text: str) -> Iterator[Decimal]:
    """Without signs. "1,234" may be one number or two."""
    for reading in {text, re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)}:
        yield from map(Decimal, re.findall(_NUMBER, reading))
