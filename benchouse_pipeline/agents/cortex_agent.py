"""The `cortex` kind: Snowflake Cortex Analyst. It writes SQL, and the rows of that SQL are its answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from benchouse_pipeline.agents.cortex_rows import in_words
from benchouse_pipeline.agents.cortex_statements import Statements
from benchouse_pipeline.agents.interface import AgentError, Answer, Clarification, Label, Task, Venue, fingerprint_of
from benchouse_pipeline.agents.outages import with_retries
from benchouse_pipeline.agents.remote import RemoteSpec, with_handbook
from benchouse_pipeline.agents.remote_account import add_calls, reported_sql
from benchouse_pipeline.agents.remote_service import Lenient, Service
from benchouse_pipeline.agents.secrets import Variable
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.tools import OutOfTime
from benchouse_pipeline.user_files import read_small

PATH = "/api/v2/cortex/analyst/message"
MODEL_FIELDS = ("semantic_view", "semantic_model_file", "semantic_model")


def _as_stored(name: str) -> str:
    """SQL takes a name in any case, but the statements API only as Snowflake stores it."""
    return name[1:-1] if name[0] == name[-1] == '"' else name.upper()


ObjectName = Annotated[Label, AfterValidator(_as_stored)]
Auth = Literal["programmatic_access_token", "keypair_jwt", "oauth"]


class CortexSpec(RemoteSpec):
    usual_layer_format = "snowflake"
    always_has_layer = True

    key_variable: Variable = "SNOWFLAKE_TOKEN"
    auth: Annotated[Auth, BeforeValidator(lambda v: str(v).strip().lower())] = "programmatic_access_token"
    # One of these three: a view, a file on a stage, or a file here.
    semantic_view: Label | None = None
    semantic_model_file: Label | None = None
    semantic_model: Path | None = None
    # Where its SQL runs. By default the Snowflake user's own.
    warehouse: ObjectName | None = None
    database: ObjectName | None = None
    role: ObjectName | None = None

    not_fingerprinted = (*RemoteSpec.not_fingerprinted, "auth", "semantic_model")

    def located(self, file: Path) -> Self:
        if sum(getattr(self, name) is not None for name in MODEL_FIELDS) != 1:
            raise ValueError(f"semantic_view: give exactly one of {', '.join(MODEL_FIELDS)}")
        if self.semantic_model_file and not self.semantic_model_file.startswith("@"):
            raise ValueError("semantic_model_file: write '@db.schema.stage/model.yaml'; a file here is semantic_model")
        if self.semantic_model is None:
            return self
        path = (file.parent / self.semantic_model.expanduser()).resolve()
        if not path.is_file():
            raise ValueError(f"semantic_model: there is no file {path}")
        if self.layer or self.layer_format:
            raise ValueError("layer: semantic_model is the layer that it is sent, so it can declare no other")
        return self.model_copy(update={"semantic_model": path, "layer": str(path)})

    def semantic_fields(self) -> dict[str, str]:
        if self.semantic_model is None:
            return {name: value for name in MODEL_FIELDS if (value := getattr(self, name))}
        try:
            return {"semantic_model": "\n".join(read_small(self.semantic_model).decode("utf-8-sig").splitlines())}
        except UnicodeDecodeError:
            raise BadInput(f"{self.semantic_model}: not UTF-8 text; save it as UTF-8") from None

    def fingerprint(self) -> str:
        return fingerprint_of(super().fingerprint(), self.semantic_fields())

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        headers = {"X-Snowflake-Authorization-Token-Type": self.auth.upper()}
        service = Service("Snowflake", self.origin(PATH), key=self.key(), headers=headers)
        context = self.model_dump(include={"warehouse", "database", "role"}, exclude_none=True)
        yield partial(_answer, self, self.semantic_fields(), service, Statements(service, context, self.retries))


class _Block(Lenient):
    type: str
    text: str = ""
    statement: str = ""
    # The documentation's prose has the singular, and its examples the plural.
    suggestions: list[str] = Field([], validation_alias=AliasChoices("suggestions", "suggestion"))


class _Message(Lenient):
    content: list[_Block]


class _Response(Lenient):
    message: _Message


def _answer(spec: CortexSpec, semantic: dict[str, str], service: Service, statements: Statements, task: Task) -> str:
    prompt = with_handbook(task.text, task.tools.handbook)
    request = {"messages": [{"role": "user", "content": [{"type": "text", "text": prompt}]}], **semantic}

    def attempt() -> _Response:
        reply = service.send("POST", PATH, request, seconds=task.tools.clock.left, asks=True)
        # 400 is how it rejects a semantic model, and it shows none of its own workings that could fail with 500.
        return reply.ok(outages=(500,), stops=(400,)).read(_Response)

    task.account.unreported.add("trace")
    blocks = with_retries(attempt, task, spec.retries).message.content
    task.meter.record(None, None)
    if sql := next((block.statement for block in blocks if block.type == "sql" and block.statement.strip()), None):
        # The text beside it only restates the question.
        return _run(sql, statements, task)
    text = "\n".join(block.text for block in blocks if block.type == "text").strip()
    if suggestions := [f"- {line}" for block in blocks for line in block.suggestions]:
        raise Clarification("\n".join([text, *suggestions]).strip())
    if not text:
        raise AgentError("Cortex Analyst gave neither SQL nor text")
    return text


def _run(sql: str, statements: Statements, task: Task) -> str:
    try:
        result = statements.run(sql, task)
    except (AgentError, OutOfTime) as error:
        add_calls(task, [reported_sql(sql, "snowflake", error=str(error) or "cancelled at the time limit")])
        raise
    add_calls(task, [reported_sql(sql, "snowflake", result=result)])
    return in_words(result)
