"""Holding a run file to the operator's season."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import JsonValue

from benchouse_pipeline.agents.controls import CONTROLS
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.exchange.packs import aliases
from benchouse_pipeline.exchange.replaying import is_replayed
from benchouse_pipeline.exchange.run_file import Header, read_episodes
from benchouse_pipeline.runs.episodes import MAX_ANSWER_CHARACTERS, MAX_ERROR_CHARACTERS
from benchouse_pipeline.runs.records import Episode
from benchouse_pipeline.seasons import Season

MAX_CALLS = 5000
MAX_EFFECTS = 1000
MAX_NESTING = 20
# Far above real use, and low enough that the board's sums cannot overflow.
MAX_FIGURE = 10**12
# An episode's clock is read a moment after its answer came.
CLOCK_SLACK_SECONDS = 5


def check_header(header: Header, proved: ProvedSeason, path: Path) -> None:
    season, bank = proved.season, proved.bank
    if header.agent.lower() in CONTROLS or header.kind.lower() == "control":
        raise BadInput(f"{path}: agent: a control cannot be imported, and no agent may take a control's name")
    if header.layer and header.semantic_layer.lower() == "none":
        raise BadInput(f"{path}: semantic_layer: is 'none', but the run names a layer")
    required = {
        "season": season.id,
        "bank_version": bank.version,
        "warehouse_fingerprint": bank.warehouse_fingerprint,
        "engine": season.engine,
        "repeats": season.repeats,
        "timeout_seconds": season.timeout_seconds,
        "max_steps": season.max_steps,
    }
    for field, ours in required.items():
        if (theirs := getattr(header, field)) != ours:
            raise BadInput(f"{path}: {field}: is {theirs}, but season {season.id} here has {ours}")


def checked_episodes(path: Path, proved: ProvedSeason) -> Iterator[Episode]:
    """Exactly one for each question and repeat, under the bank's own ids, or BadInput by the end."""
    season, questions = proved.season, proved.bank.questions
    ids = {alias: question.id for alias, question in aliases(proved.bank).items()} | {q.id: q.id for q in questions}
    seen: set[tuple[str, int]] = set()
    for where, episode in read_episodes(path):
        if episode.question_id not in ids:
            raise BadInput(f"{where}: question_id: {episode.question_id[:64]!r} is not a question of {season.id}")
        if fault := _fault(episode, season):
            raise BadInput(f"{where}: {fault}")
        if (key := (ids[episode.question_id], episode.repeat)) in seen:
            raise BadInput(f"{where}: repeat {episode.repeat} of {episode.question_id} is there twice")
        seen.add(key)
        yield episode.model_copy(update={"question_id": key[0]})
    if len(seen) < (planned := len(questions) * season.repeats):
        raise BadInput(f"{path}: has {len(seen)} of the season's {planned} episodes")


def _fault(episode: Episode, season: Season) -> str | None:
    figures = {
        **{f"usage.{name}": value for name, value in episode.usage},
        **{f"lost_usage.{name}": value for name, value in episode.lost_usage or ()},
        **episode.model_dump(include={"seconds", "rows_read", "bytes_read", "retries"}),
        **{f"trace.{number}.seconds": call.seconds for number, call in enumerate(episode.trace[:MAX_CALLS])},
    }
    for name, value in figures.items():
        if value is not None and not 0 <= value <= MAX_FIGURE:
            return f"{name}: must be from 0 to {MAX_FIGURE:,}"
    late = episode.outcome == "answered" and episode.seconds > season.timeout_seconds + CLOCK_SLACK_SECONDS
    results = [call.result for call in episode.trace if call.result]
    cells = [cell for result in results for row in result.rows for cell in row]
    ragged = any(len(row) != len(result.columns) for result in results for row in result.rows)
    faults = [
        (not 1 <= episode.repeat <= season.repeats, f"repeat: must be from 1 to {season.repeats}"),
        (len(episode.answer) > MAX_ANSWER_CHARACTERS, f"answer: is over {MAX_ANSWER_CHARACTERS:,} characters"),
        (len(episode.error or "") > MAX_ERROR_CHARACTERS, f"error: is over {MAX_ERROR_CHARACTERS:,} characters"),
        (late, f"seconds: the answer came after the season's timeout of {season.timeout_seconds:g}"),
        (len(episode.trace) > MAX_CALLS, f"trace: has over {MAX_CALLS:,} calls"),
        (sum(map(is_replayed, episode.trace)) > season.max_steps, f"trace: is over the {season.max_steps} steps"),
        (len(episode.effects) > MAX_EFFECTS, f"effects: there are over {MAX_EFFECTS:,}"),
        (ragged, "trace: a result has a row that does not fit its columns"),
        (_nests_too_deep(cells), f"trace: a value is nested past {MAX_NESTING} levels"),
    ]
    return next((fault for broken, fault in faults if broken), None)


def _nests_too_deep(values: list[JsonValue]) -> bool:
    for _ in range(MAX_NESTING):
        nested = (v.values() if isinstance(v, dict) else v for v in values if isinstance(v, dict | list))
        values = [inner for outer in nested for inner in outer]
    return any(isinstance(value, dict | list) for value in values)
