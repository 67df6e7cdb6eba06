"""Keeping keys out of what is stored, whatever an agent or a server puts in its text."""

import json
import os
import re
from typing import Any

from benchouse_pipeline.storage import Record

SECRET_VARIABLE = re.compile(r"(API_?KEY|ACCESS_KEY|PRIVATE_KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# Shorter values, such as "none" for a local server, could be part of an honest answer.
MIN_SECRET_CHARACTERS = 12


class Secrets:
    """The values of the environment's variables that are named like keys."""

    def __init__(self) -> None:
        values = {value.strip() for name, value in os.environ.items() if SECRET_VARIABLE.search(name)}
        self._values = sorted((v for v in values if len(v) >= MIN_SECRET_CHARACTERS), key=len, reverse=True)

    def hide(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, "[key]")
        return text

    def safe_json(self, record: Record) -> str:
        line = record.model_dump_json()
        if any(json.dumps(value, ensure_ascii=False)[1:-1] in line for value in self._values):
            return json.dumps(self._walk(json.loads(line)))
        return line

    def _walk(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._walk(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._walk(item) for item in value]
        return self.hide(value) if isinstance(value, str) else value
