"""The season file: everything else derives from it."""

import hashlib
import os
import re
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationInfo, model_validator

from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.home import SHIPPED
from benchouse_pipeline.user_files import Name, UserModel, read_yaml, validate

MIN_SCALE, MAX_SCALE = 0.05, 100
# Above this, a question's reference SQL would outgrow the gateway's limits, so only the sources can be built.
MAX_SCALE_WITH_QUESTIONS = 5
MAX_QUESTIONS = 1000
SEALED_ONBOARDING_HOURS = 72
LOCAL_SEASONS = Path("seasons")
DEFAULT_CONTROLS = ("oracle", "naive", "silent")

SuiteName = Literal["commerce", "contoso"]
Tier = Literal["descriptive", "diagnostic", "prescriptive"]
# Contoso's families are its tiers. These are their shares of a hundred tasks.
FAMILIES = {"aggregate": 32, "window": 32, "discovery": 24, "refusal": 12}
MAX_CONTOSO_TASKS = 200
_TIERS: dict[str, tuple[str, ...]] = {"commerce": get_args(Tier), "contoso": tuple(FAMILIES)}
# The fields that mean something in one suite alone.
_ONLY_FOR = {"answers": "commerce", "templates": "commerce", "engine": "contoso", "url_variable": "contoso"}
_ENGINE_SPELLINGS = {"postgresql": "postgres", "sqlite3": "sqlite"}
AnswerKind = Literal["number", "label", "ranking", "table", "cause", "rubric", "refusal"]
_COUNT = TypeAdapter[int](Annotated[int, Field(ge=0, le=MAX_QUESTIONS)])


def commitment_to(seed: int) -> str:
    """A sealed seed has 128 random bits, so its hash needs no salt to keep it secret."""
    return hashlib.sha256(f"benchouse:{seed}".encode()).hexdigest()


def _plain_date(value: Any) -> Any:
    """Only spellings with one reading: 01/02/2026 has two, and pydantic would take 20260201 for a Unix time."""
    if not isinstance(value, str):
        return value
    words = " ".join(re.split(r"[\s,./-]+", value.strip()))
    for form in ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(words, form).date()
    raise ValueError(f"write the date as YYYY-MM-DD, not {value!r}")


def _word(value: Any) -> str:
    return str(value).strip().lower()


def _engine(value: Any) -> str:
    return _ENGINE_SPELLINGS.get(_word(value), _word(value))


def _variable_name(name: str) -> str:
    """The message must not repeat the value, which may be the URL itself, password and all."""
    if not (name.isascii() and name.isidentifier()):
        raise ValueError("give the name of the environment variable that holds the URL, never the URL")
    return name


def _question_counts(value: Any, info: ValidationInfo) -> Any:
    """Checked here, since pydantic would report a mistake once for each form that the field can take."""
    suite = info.data.get("suite", "commerce")
    tiers, most = _TIERS[suite], MAX_CONTOSO_TASKS if suite == "contoso" else MAX_QUESTIONS
    counts = value if isinstance(value, dict) else {tiers[0]: value}
    if strange := [tier for tier in counts if tier not in tiers]:
        raise ValueError(str(unknown("tier", str(strange[0]), tiers)))
    if not 1 <= sum(map(_COUNT.validate_python, counts.values())) <= most:
        raise ValueError(f"must come to between 1 and {most}")
    return value


def _family_counts(total: int) -> dict[str, int]:
    """In the usual shares. What rounding leaves over goes to the largest remainders."""
    counts = {family: total * share // 100 for family, share in FAMILIES.items()}
    by_remainder = sorted(FAMILIES, key=lambda family: -(total * FAMILIES[family] % 100))
    return counts | {family: counts[family] + 1 for family in by_remainder[: total - sum(counts.values())]}


class PaidAudit(UserModel):
    """What the nightly audit may spend money on."""

    # For each audit: the judge's sample, the entries and their judging together.
    max_cost_usd: float = Field(gt=0)
    # The cases that a model judge is asked anew.
    judge_sample: int = Field(default=50, ge=0, le=1000)
    # By name, those of the season's entries that are run again and tested for drift.
    entries: tuple[Name, ...] = ()


class Season(UserModel):
    id: Name
    suite: Annotated[SuiteName, BeforeValidator(_word)] = "commerce"
    # What agents query. For PostgreSQL, the environment variable that holds the server's URL.
    engine: Annotated[Literal["duckdb", "sqlite", "postgres"], BeforeValidator(_engine)] = "duckdb"
    url_variable: Annotated[str, AfterValidator(_variable_name)] = "BENCHOUSE_POSTGRES_URL"
    seed: int | None = Field(default=None, ge=0, lt=2**128)
    # A sealed season has this in place of its seed.
    commitment: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    scale: float = Field(default=1, ge=MIN_SCALE, le=MAX_SCALE)
    as_of: Annotated[date, BeforeValidator(_plain_date)] = Field(
        default=date(2026, 7, 15), ge=date(2015, 1, 1), le=date(2036, 12, 31)
    )
    # A total, or a count for each tier.
    questions: Annotated[int | dict[str, int], BeforeValidator(_question_counts)] = 300
    # The kinds of answer that its questions may have.
    answers: tuple[AnswerKind, ...] = Field(default=get_args(AnswerKind), min_length=1)
    # A folder of further templates, relative to the season file.
    templates: Path | None = None
    judge: str = "offline"
    repeats: int = Field(default=3, ge=1, le=20)
    timeout_seconds: float = Field(default=600, gt=0, le=7200)
    max_steps: int = Field(default=40, ge=1, le=500)
    # The most that this season may spend on agents and judges, through any door. None sets no cap.
    budget_usd: float | None = Field(default=None, ge=0)
    # The runs that each entrant may start, trials included. By default one if sealed, and any number if open.
    attempts: int | None = Field(default=None, ge=1, le=1000)
    # From an entrant's onboarding to the freezing of its layer. By default 72 if sealed, and no limit if open.
    onboarding_hours: float | None = Field(default=None, gt=0, le=10_000)
    # Whether agents may be entered with the reference layer, which corrects the traps. By default, unless sealed.
    lend_reference_layer: bool | None = None
    controls: tuple[Name, ...] = DEFAULT_CONTROLS
    # Agent files, relative to the season file. Only these and the controls run from Dagster.
    entries: tuple[Path, ...] = ()
    # Without it the nightly audit spends nothing.
    audit: PaidAudit | None = None

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_suite(cls, fields: Any) -> Any:
        is_contoso = isinstance(fields, dict) and _word(fields.get("suite")) == "contoso"
        return {"questions": sum(FAMILIES.values())} | fields if is_contoso else fields

    @model_validator(mode="after")
    def _fields_of_the_suite(self) -> Self:
        for field, suite in _ONLY_FOR.items():
            if suite != self.suite and getattr(self, field) != Season.model_fields[field].default:
                raise ValueError(f"{field}: can be set only in the {suite} suite")
        return self

    @model_validator(mode="after")
    def _seed_or_commitment(self) -> Self:
        if self.seed is None and self.commitment is None:
            raise ValueError("seed: is missing")
        if self.seed is not None and self.commitment not in (None, commitment_to(self.seed)):
            raise ValueError("seed: is not the one that the commitment was made to")
        return self

    @property
    def sealed(self) -> bool:
        return self.seed is None

    @property
    def attempts_allowed(self) -> int | None:
        return self.attempts or (1 if self.sealed else None)

    @property
    def onboarding_limit(self) -> float | None:
        return self.onboarding_hours or (SEALED_ONBOARDING_HOURS if self.sealed else None)

    @property
    def lends_reference_layer(self) -> bool:
        return not self.sealed if self.lend_reference_layer is None else self.lend_reference_layer

    def postgres_url(self) -> str:
        if not (url := os.environ.get(self.url_variable, "").strip()):
            raise BadInput(f"season {self.id}: url_variable: set {self.url_variable} to a PostgreSQL database's URL")
        return url

    def tier_counts(self) -> dict[str, int]:
        """Given only a total, the bank has this many of the harder tiers if its incidents can supply them."""
        if isinstance(self.questions, dict):
            return {tier: self.questions.get(tier, 0) for tier in _TIERS[self.suite]}
        if self.suite == "contoso":
            return _family_counts(self.questions)
        diagnostic = round(0.15 * self.questions) * ("cause" in self.answers)
        prescriptive = round(0.05 * self.questions) * ("rubric" in self.answers)
        descriptive = self.questions - diagnostic - prescriptive
        return {"descriptive": descriptive, "diagnostic": diagnostic, "prescriptive": prescriptive}


def season_files() -> dict[str, Path]:
    """Season files by id. Those in ./seasons hide the shipped ones."""
    return {
        path.stem: path
        for folder in (SHIPPED / "seasons", LOCAL_SEASONS)
        for path in sorted(folder.glob("*"))
        if path.suffix.lower() in (".yml", ".yaml") and not path.name.startswith(".")
    }


def read_season(path: Path) -> Season:
    season = validate(Season, {"id": path.stem} | read_yaml(path), path)
    if season.id != path.stem:
        raise BadInput(f"{path}: id: is {season.id!r}, but must match the file's name, {path.stem!r}")
    entries = tuple((path.parent / entry).resolve() for entry in season.entries)
    templates = season.templates and (path.parent / season.templates).resolve()
    return season.model_copy(update={"entries": entries, "templates": templates})


def find_season(season_id: str) -> Season:
    files = season_files()
    if season_id not in files:
        raise unknown("season", season_id, files)
    return read_season(files[season_id])
