"""Taking a run file into the operator's home."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

from filelock import FileLock

from benchouse_pipeline.agents.interface import Label
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.exchange.origin import origin_file
from benchouse_pipeline.exchange.replaying import replayed
from benchouse_pipeline.exchange.run_file import Header, read_header
from benchouse_pipeline.exchange.validation import check_header, checked_episodes
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.grading.grade import grade_run, is_graded
from benchouse_pipeline.grading.judges import find_judge
from benchouse_pipeline.grading.sql_audit.audit import audit_run, is_audited
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.attempts import check_attempt, new_attempt
from benchouse_pipeline.runs.hashes import RunHashes
from benchouse_pipeline.runs.health import check_before_run
from benchouse_pipeline.runs.journal import sync
from benchouse_pipeline.runs.layer_store import LayerStore
from benchouse_pipeline.runs.records import Episode, Receipt, Run, RunLayer
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.season_state import SeasonState, record_terms
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.storage import built_aside, digest
from benchouse_pipeline.user_files import validate

# Episodes held in memory while they are replayed.
BATCH = 32
_AS_CLAIMED = {"agent", "kind", "model", "provider", "build", "semantic_layer"}


def import_run(
    home: Home,
    proved: ProvedSeason,
    path: Path,
    *,
    entrant: str | None = None,
    max_cost: float | None = None,
    progress: Progress = unwatched,
) -> tuple[RunFolder, bool]:
    """The run's folder, and whether it is new. The whole file is checked before anything is written."""
    season, header = proved.season, read_header(path)
    check_header(header, proved, path)
    folder = RunFolder(home.runs / _run_id(header, checked_episodes(path, proved)))
    if folder.header.exists():
        return folder, False
    entrant = _entrant(home, season, entrant, header)
    find_judge(season.judge, home, season, max_cost=max_cost)
    with FileLock(home.runs / ".locks" / folder.path.name):
        if folder.header.exists():
            return folder, False
        check_before_run(home, proved)
        # The season's lock on attempts is taken last, and held until the folder is in place.
        with RunHashes(home, season.id, folder).writing(), ExitStack() as attempt, built_aside(folder.path) as aside:
            aside.mkdir()
            staged = RunFolder(aside)
            _write_episodes(staged, checked_episodes(path, proved), proved, progress)
            origin_file(staged).write_text(header.model_dump_json(indent=1), "utf-8")
            attempt.enter_context(new_attempt(home, season, entrant))
            record_terms(home, season)
            _header(folder.path.name, header, proved, entrant, _layer(home, header, proved)).save(staged.header)
    return folder, True


def score_import(
    home: Home,
    proved: ProvedSeason,
    folder: RunFolder,
    *,
    max_cost: float | None = None,
    batches: bool = False,
    progress: Progress = unwatched,
) -> None:
    """Audits it, and grades it by the season's judge. At a cap it raises BudgetSpent, and can be called again."""
    if not is_audited(folder):
        audit_run(proved, folder, progress)
    if not is_graded(folder, proved.season.judge):
        grade_run(home, proved, folder, proved.season.judge, max_cost=max_cost, batches=batches, progress=progress)


def _run_id(header: Header, episodes: Iterator[Episode]) -> str:
    """From the system and its episodes, so that the same run is known again however it was packed or dated."""
    content = sorted(digest(episode.model_dump_json(exclude_defaults=True)) for episode in episodes)
    key = digest(header.model_dump_json(include={*_AS_CLAIMED, "agent_fingerprint", "bank_version"}), *content)
    return f"{header.season}-{header.agent}-imported-{key}"


def _entrant(home: Home, season: Season, named: str | None, header: Header) -> str:
    """Whose attempt it is. Raises BadInput if the season cannot take it."""
    if SeasonState.of(home, season.id).closed_at:
        raise BadInput(f"season {season.id} is closed, so it takes no more runs")
    if not named and season.attempts_allowed:
        # A file that could name its own entrant could dodge the cap, or use up a rival's attempt.
        raise BadInput(f"--entrant: season {season.id} caps each entrant's attempts, so say who sent the file")
    entrant: str = validate(Label, named or header.entrant or header.agent, "--entrant")
    check_attempt(home, season, entrant)
    return entrant


def _layer(home: Home, header: Header, proved: ProvedSeason) -> RunLayer | None:
    """The sender gives a hash. When that was frozen, and whether it is the reference layer's, our records say."""
    if not (claimed := header.layer):
        return None
    stored = LayerStore(home, proved.season.id).reference(proved.bank.version, claimed.format)
    is_ours = bool(stored and stored.layer and stored.layer.sha256 == claimed.sha256)
    is_reference = claimed.is_reference and is_ours and proved.season.lends_reference_layer
    return RunLayer(format=claimed.format, sha256=claimed.sha256, is_reference=is_reference)


def _header(run_id: str, claimed: Header, proved: ProvedSeason, entrant: str, layer: RunLayer | None) -> Run:
    """The sender names its own system. Everything else is the operator's."""
    season, bank = proved.season, proved.bank
    receipt = Receipt(
        **claimed.model_dump(include={"command", "agent_fingerprint", "agent_version", "libraries"}),
        **season.model_dump(include={"commitment", "suite", "engine", "scale", "as_of"}),
        started_at=datetime.now(UTC),
        seed=None if season.commitment else str(season.seed),
        bank_version=bank.version,
        generator_version=bank.generator_version,
        warehouse_fingerprint=bank.warehouse_fingerprint,
        isolation="none",
    )
    return Run(
        **claimed.model_dump(include=_AS_CLAIMED),
        **season.model_dump(include={"repeats", "timeout_seconds", "max_steps"}),
        run_id=run_id,
        season=season.id,
        entrant=entrant,
        is_control=False,
        season_judge=season.judge,
        season_repeats=season.repeats,
        season_attempts=season.attempts_allowed,
        questions=[question.info() for question in bank.questions],
        receipt=receipt,
        layer=layer,
        hashed=True,
    )


def _write_episodes(folder: RunFolder, episodes: Iterator[Episode], proved: ProvedSeason, progress: Progress) -> None:
    done, total, gateway = 0, len(proved.bank.questions) * proved.season.repeats, Gateway(proved.asked)
    progress(done, total)
    # The gateway closes first, so that an interruption does not wait for a slow query.
    with ThreadPoolExecutor(gateway.limits.workers) as threads, gateway, folder.episodes_file.open("wb") as file:
        while batch := list(islice(episodes, BATCH)):
            for episode in threads.map(partial(replayed, proved=proved, gateway=gateway), batch):
                file.write(episode.model_dump_json().encode() + b"\n")
            progress(done := done + len(batch), total)
    sync(folder.episodes_file)
