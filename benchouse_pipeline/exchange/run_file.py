"""One run as one file: gzipped JSON Lines, a header and then the episodes. It holds no paths, and no verdicts."""

import gzip
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from benchouse_pipeline.agents.interface import Label, LayerFormat
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.exchange.replaying import is_replayed
from benchouse_pipeline.runs.health import sittings
from benchouse_pipeline.runs.records import Episode
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.storage import built_aside
from benchouse_pipeline.user_files import Name, UserModel

MB = 2**20
MAX_FILE_BYTES = 64 * MB
MAX_EXPANDED_BYTES = 512 * MB
MAX_LINE_BYTES = 8 * MB

M = TypeVar("M", bound=BaseModel)


class ClaimedLayer(UserModel):
    format: LayerFormat
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    is_reference: bool


class Header(UserModel):
    """All of it is the sender's claim."""

    benchouse_run: Literal[1]
    run_id: Label
    season: Name
    agent: Name
    kind: Name
    model: Label | None
    provider: Label | None
    build: Label | None
    entrant: Label | None
    semantic_layer: Label
    repeats: int
    timeout_seconds: float
    max_steps: int
    engine: Name
    bank_version: Label
    warehouse_fingerprint: Label
    agent_fingerprint: Label
    agent_version: Label | None
    isolation: Label
    started_at: datetime
    command: Annotated[str, Field(max_length=10_000)]
    libraries: Annotated[dict[Label, Label], Field(max_length=50)]
    layer: ClaimedLayer | None = None


def write_run_file(folder: RunFolder, target: Path) -> None:
    run = folder.run()
    if run.is_control or run.purpose != "entry":
        raise BadInput(f"run {run.run_id}: is a {'control' if run.is_control else run.purpose} run, which cannot enter")
    if (finished := folder.episode_count()) < (planned := len(run.questions) * run.repeats):
        raise CheckFailed(f"run {run.run_id} is incomplete ({finished} of {planned} episodes); finish it first")
    check_target(target)
    stored = dict(run) | dict(run.receipt) | {"benchouse_run": 1}
    stored["layer"] = run.layer and ClaimedLayer(**dict(run.layer))
    header = Header.model_construct(**{field: stored[field] for field in Header.model_fields})
    with built_aside(target) as aside:
        with gzip.open(aside, "wt", encoding="utf-8", compresslevel=6) as file:
            file.write(header.model_dump_json() + "\n")
            file.writelines(episode.model_dump_json() + "\n" for episode in _to_send(folder))
        # The sender should learn now if it passes a limit.
        read_header(aside)
        for _ in _lines(aside):
            pass


def _to_send(folder: RunFolder) -> Iterator[Episode]:
    """Without what the gateway returned, which the operator's own gateway gives again."""
    # Changes that were seen in the database, and belong to no one episode, go with the first.
    changes = [effect for sitting in sittings(folder) for effect in sitting.effects or ()]
    for episode in folder.episodes():
        trace = [call.model_copy(update={"result": None}) if is_replayed(call) else call for call in episode.trace]
        yield episode.model_copy(update={"trace": trace, "effects": [*episode.effects, *changes]})
        changes = []


def check_target(target: Path) -> None:
    """An earlier run file may be replaced, and nothing else."""
    try:
        if target.exists():
            read_header(target)
    except BadInput:
        raise BadInput(f"{target}: --out: exists and is not a run file; choose another name") from None


def read_header(path: Path) -> Header:
    return _parsed(Header, next(_lines(path), b""), f"{path}: line 1")


def read_episodes(path: Path) -> Iterator[tuple[str, Episode]]:
    """Each with its place in the file, for messages. Reading to the end checks the file's checksum."""
    for number, line in enumerate(_lines(path), 1):
        if number > 1:
            yield (where := f"{path}: line {number}"), _parsed(Episode, line, where)


def _lines(path: Path) -> Iterator[bytes]:
    if not path.is_file():
        raise BadInput(f"{path}: no such file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES // MB} MB")
    try:
        with gzip.open(path) as file:
            while line := file.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    raise BadInput(f"{path}: has a line longer than the limit of {MAX_LINE_BYTES // MB} MB")
                if file.tell() > MAX_EXPANDED_BYTES:
                    raise BadInput(f"{path}: expands past the limit of {MAX_EXPANDED_BYTES // MB} MB")
                yield line
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise BadInput(f"{path}: is damaged, cut short or not a run file; export the run again") from None


def _parsed(shape: type[M], line: bytes, where: str) -> M:
    try:
        return shape.model_validate_json(line)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = ".".join(map(str, first["loc"]))[:100]
        raise BadInput(
            f"{where}: {field + ': ' if field else ''}{first['msg'].removeprefix('Value error, ')}"
        ) from None
