"""What an eval's file, and a suite's, may say."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from benchouse_pipeline.user_files import Name, UserModel

MAX_CRITERIA = 50
NO_DASHBOARD = "(none)"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_HABITUAL_ID = re.compile(r"[^-]+-(.+)-\d+")


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if not line:
        raise ValueError("is empty")
    if _CONTROL.search(line):
        raise ValueError("holds a control character")
    return line


def _stripped(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text.strip()


def _listed(value: Any) -> Any:
    """People leave out the dash before a single item, and leave a dash with nothing after it."""
    items = [value] if isinstance(value, str) else value
    return [item for item in items if item not in (None, "")] if isinstance(items, list) else items


def _rejoined(value: Any) -> Any:
    """YAML takes a sentence with a colon in it for a mapping."""
    if isinstance(value, dict) and len(value) == 1:
        ((before, after),) = value.items()
        if isinstance(after, str):
            return f"{before}: {after}"
    if isinstance(value, dict | list):
        raise ValueError("write one plain sentence; there are no weights or sub-lists")
    return value


Line = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]
Sentence = Annotated[str, Field(max_length=2000), AfterValidator(_one_line), BeforeValidator(_rejoined)]
Text = Annotated[str, Field(max_length=100_000), AfterValidator(_stripped)]
Sentences = Annotated[tuple[Sentence, ...], Field(max_length=MAX_CRITERIA), BeforeValidator(_listed)]


class Assertion(UserModel):
    """nao's: the agent called `tool` at least `min_count` times, with `args` among the arguments."""

    type: Literal["tool_call"]
    tool: Line
    args: Annotated[dict[str, JsonValue], Field(min_length=1)] | None = None
    min_count: int = Field(default=1, ge=1)


class Eval(UserModel):
    id: Line
    title: Sentence | None = None
    dashboard: Line | None = None
    query: Text
    rubric: Sentences = ()
    references: Sentences = ()
    sql: Text | None = None
    assertions: tuple[Assertion, ...] = Field(default=(), max_length=MAX_CRITERIA)
    # Set until somebody has reviewed it.
    draft: bool = False
    # Where its answer was read from: files, relative to its own, or a few words.
    evidence: Sentences = ()

    @model_validator(mode="after")
    def _has_something_to_check(self) -> Self:
        if not (self.rubric or self.sql or self.assertions):
            raise ValueError("there is nothing to check; give a rubric, sql or assertions")
        return self

    @property
    def group(self) -> str:
        """The dashboard that it is reported under: the one named, or the middle of an id like shop-revenue-001."""
        habitual = _HABITUAL_ID.fullmatch(self.id)
        return self.dashboard or (habitual[1] if habitual else NO_DASHBOARD)


def _variable_name(name: str) -> str:
    """The message must not repeat the value, which may be the URL itself."""
    if not (name.isascii() and name.isidentifier()):
        raise ValueError("give the name of the environment variable that holds the file or URL, never the URL")
    return name


def _cron(text: str) -> str:
    if not re.fullmatch(r"@[a-z]+|\S+( \S+){4}", cron := " ".join(text.split())):
        raise ValueError("write five cron fields, such as '0 6 * * 1'")
    return cron


class Settings(UserModel):
    """A folder's suite.yml. Paths are relative to it."""

    # By default, the folder's name.
    name: Name | None = None
    # By default handbook.md, if there is one.
    handbook: Path | None = None
    timeout_seconds: float = Field(default=600, gt=0, le=7200)
    max_steps: int = Field(default=40, ge=1, le=500)
    # The rest is for runs that Dagster starts. The command line has options for it.
    agent: Path | None = None
    warehouse_variable: Annotated[str, AfterValidator(_variable_name)] | None = None
    skills: Annotated[tuple[Path, ...], BeforeValidator(_listed)] = ()
    judge: Line = "offline"
    repeats: int = Field(default=3, ge=1, le=20)
    max_cost: float | None = Field(default=None, ge=0)
    baseline: Path | None = None
    threshold: float | None = Field(default=None, ge=0, le=1)
    rows_to_judge: bool = False
    cron: Annotated[str, AfterValidator(_cron)] | None = None

    @model_validator(mode="after")
    def _schedule_has_an_agent(self) -> Self:
        if self.cron and not self.agent:
            raise ValueError("agent: is missing, and a schedule needs one")
        return self
