"""Keeping keys out of what is stored, whatever an agent or a server puts in its text."""

import json
import os
import re
from collections.abc import Iterable
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import AfterValidator

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.storage import Record

SECRET_VARIABLE = re.compile(r"(API_?KEY|ACCESS_KEY|PRIVATE_KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# Shorter values, such as "none" for a local server, could be part of an honest answer.
MIN_SECRET_CHARACTERS = 12
# For a variable that the agent's file lists, or the warehouse's password, where there is less doubt.
MIN_LISTED_CHARACTERS = 8

URL_PASSWORD = re.compile(r"(://[^/\s:@\"]{0,200}:)([^/\s\"]{1,500})(?=@)")
SETTING_PASSWORD = re.compile(r"\bpassword=([^&\s]+)", re.IGNORECASE)
# Our own words in a record, which must stay readable even if a password happens to be one of them.
OWN_FIELDS = {"question_id", "outcome", "unreported", "tool", "dialect"}


def _variable(name: str) -> str:
    # People paste the key itself here, so the message must not repeat the value.
    name = name.strip().removeprefix("$")
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", name):
        raise ValueError("give the name of an environment variable, in capitals, and not the key itself")
    return name


Variable = Annotated[str, AfterValidator(_variable)]


def key_from(variable: str, owner: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise BadInput(f"{owner}: needs a key in the environment variable {variable}")
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{owner}: {variable} holds characters that no key has")
    return key


class Secrets:
    """The values of `variables` and of those named like keys, and the passwords in them and in `addresses`."""

    def __init__(self, variables: Iterable[str] = (), addresses: Iterable[str] = ()) -> None:
        guessed = {value.strip() for name, value in os.environ.items() if SECRET_VARIABLE.search(name)}
        listed = {os.environ.get(name, "").strip() for name in variables}
        listed |= {password for text in (*listed, *addresses) for password in _passwords(text)}
        values = {value for value in guessed if len(value) >= MIN_SECRET_CHARACTERS}
        values |= {value for value in listed if len(value) >= MIN_LISTED_CHARACTERS}
        self._values = sorted(values, key=len, reverse=True)
        self._as_json = [json.dumps(value, ensure_ascii=False)[1:-1] for value in self._values]

    def hide(self, text: str) -> str:
        """A password within a URL goes whatever its length, and whoever's it is."""
        for value in self._values:
            text = text.replace(value, "[key]")
        return URL_PASSWORD.sub(r"\1[key]", text)

    def safe_json(self, record: Record) -> str:
        line = record.model_dump_json()
        if URL_PASSWORD.search(line) or any(value in line for value in self._as_json):
            return json.dumps(self._in_fields(json.loads(line)))
        return line

    def _in_fields(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                name: item if name in OWN_FIELDS else self._in_data(item) if name == "rows" else self._in_fields(item)
                for name, item in value.items()
            }
        return [self._in_fields(item) for item in value] if isinstance(value, list) else self._in_data(value)

    def _in_data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.hide(name): self._in_data(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._in_data(item) for item in value]
        return self.hide(value) if isinstance(value, str) else value


def _passwords(text: str) -> set[str]:
    typed = {password for _, password in URL_PASSWORD.findall(text)} | set(SETTING_PASSWORD.findall(text))
    return typed | set(map(unquote, typed))
