"""A run's receipt as the board may show it: without the operator's paths."""

import re
from pathlib import PureWindowsPath
from typing import Any

from benchouse_pipeline.board.eligibility import in_utc
from benchouse_pipeline.runs.records import Receipt

_LOCAL_PATH = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")
# Not shlex: a command with a stray quote must not keep its run off the board.
_ARGUMENT = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")


def public_receipt(receipt: Receipt) -> dict[str, Any]:
    command = " ".join(_public_argument(argument) for argument in _ARGUMENT.findall(receipt.command))
    return dict(receipt) | {"started_at": in_utc(receipt.started_at), "command": command}


def public_name(name: str) -> str:
    """A local model is often named by its file. A hosted one's `maker/model` stays whole."""
    return _last_part(name) if _LOCAL_PATH.match(name) else name


def _public_argument(argument: str) -> str:
    if not {"/", "\\"} & set(argument):
        return argument
    argument = argument.strip("'\"")
    option, equals, value = argument.partition("=") if argument.startswith("--") else ("", "", argument)
    return option + equals + ("URL" if "://" in value else _last_part(value))


def _last_part(path: str) -> str:
    # The Windows flavour splits at either kind of slash.
    return PureWindowsPath(path).name or path
