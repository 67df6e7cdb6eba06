"""The stage that assembles a season's bank, and keeps it only if every proof passes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchouse_pipeline.bank.parameters import season_parameters, start_reference_database
from benchouse_pipeline.bank.proofs import Proof
from benchouse_pipeline.bank.questions import Bank, Question
from benchouse_pipeline.builds.layout import Build, generator_version, settings_key
from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.builds.sources import inventory, season_plan, sole_builder
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.health import record_baseline
from benchouse_pipeline.season_state import SeasonState
from benchouse_pipeline.seasons import MAX_SCALE_WITH_QUESTIONS
from benchouse_pipeline.storage import Stored, built_aside, digest

_FAULTS_NAMED = 12


class Proofs(Stored):
    proofs: list[Proof]


def check_buildable(build: Build) -> None:
    """Raises BadInput for whatever in the user's files would stop the build, before any of it is done."""
    season = build.season
    seed_of(build.home, season)
    if season.scale > MAX_SCALE_WITH_QUESTIONS:
        raise BadInput(
            f"season {season.id}: scale: questions need a scale of at most {MAX_SCALE_WITH_QUESTIONS}; "
            f"a larger season builds only with 'benchouse season build {season.id} --sources-only'"
        )
    build.suite.check(build)


@contextmanager
def new_reference_database(build: Build) -> Iterator[Path]:
    """For dbt to build into. It becomes the season's if the block ends well."""
    check_buildable(build)
    build.require(warehouse=build.warehouse)
    with sole_builder(build), built_aside(build.reference) as aside:
        start_reference_database(aside, season_parameters(season_plan(build)))
        yield aside


def bank_version(
    edition: str, questions: list[Question], handbook: str, fingerprint: str, *, stored: bool = False
) -> str:
    """Of a `stored` bank it leaves out the fields that a golden has gained since, so that the version stays."""
    asked = (question.model_dump_json(include={"id", "text", "golden"}, exclude_unset=stored) for question in questions)
    return f"{edition}-{digest(fingerprint, handbook, *asked)[:8]}"


def _proofs_file(build: Build) -> Path:
    return build.bank.with_name("proofs.json")


def _assemble(build: Build, fingerprint: str, progress: Progress) -> None:
    check_buildable(build)
    suite = build.suite
    assembled = suite.assemble(build, progress)
    Proofs(proofs=assembled.proofs).save(_proofs_file(build))
    if not any(proof.faults for proof in assembled.proofs):
        with built_aside(build.public / "handbook.md") as aside:
            aside.write_text(assembled.handbook, "utf-8")
        Bank(
            season=build.season.id,
            version=bank_version(suite.edition, assembled.questions, assembled.handbook, fingerprint),
            generator_version=generator_version(build.season.suite),
            warehouse_fingerprint=fingerprint,
            handbook=assembled.handbook,
            questions=assembled.questions,
            restricted=list(suite.restricted),
        ).save(build.bank)


def build_bank(build: Build, progress: Progress = unwatched) -> list[Proof]:
    """If all the proofs pass, this becomes the season's build. Otherwise the last good one stays."""
    build.require(ledger=build.ledger, warehouse=build.warehouse, twin=build.twin)
    fingerprint = inventory(build).fingerprint
    with sole_builder(build):
        if not build.bank.exists():
            _assemble(build, fingerprint, progress)
        if build.bank.exists():
            bank, home, season = Bank.load(build.bank), build.home, build.season
            SeasonState(
                sources_key=build.sources_key,
                bank_key=build.bank_key,
                settings_key=settings_key(season),
                bank_version=bank.version,
                generator_version=bank.generator_version,
                closed_at=SeasonState.of(home, season.id).closed_at,
            ).save(SeasonState.path(home, season.id))
            build.remove_superseded()
            record_baseline(home, build.proved())
    return Proofs.load(_proofs_file(build)).proofs


def describe_faults(build: Build, proof: Proof) -> str:
    """The names of a sealed season's templates and traps would tell what it holds, so they stay in its folder."""
    named = [] if build.season.sealed else proof.faults[:_FAULTS_NAMED]
    rest = len(proof.faults) - len(named)
    return "; ".join([*named, *[f"{rest} {'more ' * bool(named)}listed in {_proofs_file(build)}"] * bool(rest)])
