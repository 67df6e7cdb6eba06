"""A pack: all that an agent may see of a season, for a vendor to run on at home. Nothing in it can grade."""

import hashlib
import shutil
from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from benchouse_pipeline.bank.proved import ProvedSeason, asked_warehouse
from benchouse_pipeline.bank.questions import Bank, Question, QuestionInfo
from benchouse_pipeline.contoso.engines import provide
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.seasons import Season, commitment_to
from benchouse_pipeline.storage import Record, Stored, built_aside, digest
from benchouse_pipeline.user_files import validate

MANIFEST, WAREHOUSE, HANDBOOK = "pack.json", "warehouse.duckdb", "handbook.md"
MAX_MANIFEST_BYTES = 8 * 2**20
WITHHELD = "withheld"
_SEASON_FIELDS = {"id", "suite", "engine", "scale", "as_of", "repeats", "timeout_seconds", "max_steps"}


class PackedQuestion(Record):
    id: str
    text: str

    def info(self) -> QuestionInfo:
        return QuestionInfo(id=self.id, template=WITHHELD, tier=WITHHELD, domain=WITHHELD, cluster=self.id)


class Pack(Stored):
    """Only what is named here leaves the operator."""

    season: dict[str, str | int | float | date]
    # The bank's.
    version: str
    generator_version: str
    warehouse_fingerprint: str
    warehouse_sha256: str
    restricted: list[str]
    handbook: str
    questions: list[PackedQuestion]


class _SeasonAtHome(Season):
    @property
    def sealed(self) -> bool:
        """A pack holds no secret, so any kind of agent may run on it, and try as often as it likes."""
        return False


@dataclass(frozen=True)
class OpenPack:
    """An Exam, which is all that `run_agent` needs."""

    season: Season
    bank: Pack
    warehouse: Path

    @property
    def asked(self) -> Warehouse:
        return asked_warehouse(self.season, self.warehouse, self.bank.restricted)


def aliases(bank: Bank) -> dict[str, Question]:
    """The ids that a pack gives to the questions. A bank's own ids, or their order, could tell a question's family."""
    seen, named = Counter[str](), {}
    for question in bank.questions:
        seen[question.text] += 1
        named[f"p-{digest(bank.version, question.text, str(seen[question.text]))}"] = question
    return dict(sorted(named.items()))


def write_pack(proved: ProvedSeason, folder: Path) -> Pack:
    """Replaces an earlier pack, and nothing else."""
    if folder.exists() and not (folder.is_dir() and _holds_only_a_pack(folder)):
        raise BadInput(f"{folder}: --out: exists and holds more than a pack; choose a new folder")
    season, bank = proved.season, proved.bank
    fields: dict[str, Any] = season.model_dump(include=_SEASON_FIELDS)
    pack = Pack(
        season=fields | {"commitment": season.commitment or commitment_to(season.seed or 0)},
        version=bank.version,
        generator_version=bank.generator_version,
        warehouse_fingerprint=bank.warehouse_fingerprint,
        warehouse_sha256=_sha256(proved.warehouse),
        restricted=bank.restricted,
        handbook=bank.handbook,
        questions=[PackedQuestion(id=alias, text=question.text) for alias, question in aliases(bank).items()],
    )
    with built_aside(folder.resolve()) as aside:
        pack.save(aside / MANIFEST)
        (aside / HANDBOOK).write_text(bank.handbook, "utf-8")
        shutil.copyfile(proved.warehouse, aside / WAREHOUSE)
    return pack


def open_pack(folder: Path) -> OpenPack:
    """Checks the warehouse, and loads it into the season's engine if that has none of it yet."""
    folder = (folder.parent if folder.name == MANIFEST else folder).resolve()
    pack = _read_manifest(folder / MANIFEST)
    season = validate(_SeasonAtHome, pack.season, f"{folder / MANIFEST}: season")
    if not (folder / WAREHOUSE).is_file() or _sha256(folder / WAREHOUSE) != pack.warehouse_sha256:
        raise BadInput(f"{folder / WAREHOUSE}: is missing or is not the file that the operator packed; copy it again")
    opened = OpenPack(season, pack, folder / WAREHOUSE)
    provide(opened.warehouse, opened.asked)
    return opened


def _read_manifest(path: Path) -> Pack:
    if not path.is_file():
        raise BadInput(f"{path.parent}: is not a pack, since it has no {MANIFEST}")
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise BadInput(f"{path}: larger than the limit of {MAX_MANIFEST_BYTES // 2**20} MB")
    try:
        pack = Pack.load(path)
    except CheckFailed as error:
        raise BadInput(str(error)) from None
    if not pack.questions:
        raise BadInput(f"{path}: questions: there are none")
    return pack


def _holds_only_a_pack(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()}
    return not names or names == {MANIFEST, WAREHOUSE, HANDBOOK}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
