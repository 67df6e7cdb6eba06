"""A run's receipt as the board may show it: without the operator's paths."""

import re
from collections.abc import Mapping
from datetime import UTC
from pathlib import PureWindowsPath
from typing import Any

from pydantic_core import to_json

from benchouse_pipeline.agents.models import canonical_model
from benchouse_pipeline.board.tables import in_utc
from benchouse_pipeline.runs.records import Receipt, Run

_LOCAL_PATH = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")
# Not shlex: a command with a stray quote must not keep its run off the board.
_ARGUMENT = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")

RECEIPT_FORMAT = 1
# The columns of `runs` that a receipt file holds.
RECEIPT_COLUMNS = (
    *("run_id", "season", "agent", "build", "provider", "model", "semantic_layer", "self_reported"),
    *("started_at", "command", "agent_fingerprint", "agent_version", "isolation", "libraries"),
    *("suite", "engine", "seed", "commitment", "scale", "as_of", "generator_version", "warehouse_fingerprint"),
    *("bank_version", "repeats", "timeout_seconds", "max_steps", "judge", "scorer_version", "auditor_version"),
    "run_hash",
)


def receipt_file(run: Mapping[str, Any], revealed_seed: str | None = None) -> bytes:
    """What `benchouse verify` takes, from a row of `runs` and its season's `revealed_seed`."""
    receipt = {column: run.get(column) for column in RECEIPT_COLUMNS}
    receipt |= {"seed": run["seed"] or revealed_seed, "started_at": run["started_at"].replace(tzinfo=UTC)}
    return to_json({"format_version": RECEIPT_FORMAT} | receipt, indent=2) + b"\n"


def public_system(run: Run) -> dict[str, Any]:
    """What a score belongs to."""
    model = run.model and public_name(run.model)
    # The first release recorded no provider, and had one kind that has its own.
    provider = run.provider or ("anthropic" if run.kind == "anthropic" else None)
    return {
        "build": run.build and public_name(run.build),
        "entrant": public_name(run.entrant or run.agent),
        "model": model,
        "provider": provider and public_name(provider),
        "canonical_model": model and canonical_model(model),
        "semantic_layer": public_name(run.semantic_layer),
    }


def public_receipt(receipt: Receipt) -> dict[str, Any]:
    command = " ".join(_public_argument(argument) for argument in _ARGUMENT.findall(receipt.command))
    return dict(receipt) | {"started_at": in_utc(receipt.started_at), "command": command}


def public_name(name: str) -> str:
    """A local model is often named by its file. A hosted one's `maker/model` stays whole."""
    return _last_part(name) if _LOCAL_PATH.match(name) else name


def without_paths(message: str) -> str:
    """With each path cut to its last part, and no address."""
    return " ".join(map(_public_argument, message.split()))


def _public_argument(argument: str) -> str:
    if not {"/", "\\"} & set(argument):
        return argument
    argument = argument.strip("'\"")
    option, equals, value = argument.partition("=") if argument.startswith("--") else ("", "", argument)
    return option + equals + ("URL" if "://" in value else _last_part(value))


def _last_part(path: str) -> str:
    # The Windows flavour splits at either kind of slash.
    return PureWindowsPath(path).name or path
