"""The `nao` kind: the real product, with a new server in a new sandbox for each episode."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import Semaphore
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field

from benchouse_pipeline.agents import nao_install
from benchouse_pipeline.agents.analyst_spec import AnalystSpec
from benchouse_pipeline.agents.anthropic_agent import AnthropicSpec
from benchouse_pipeline.agents.interface import AgentError, Answer, Label, Task, Venue, fingerprint_of
from benchouse_pipeline.agents.nao_reply import take_run
from benchouse_pipeline.agents.openai_agent import OpenAISpec
from benchouse_pipeline.agents.remote import with_handbook
from benchouse_pipeline.agents.remote_service import Reply
from benchouse_pipeline.agents.sandbox import Sandbox, SandboxedSpec
from benchouse_pipeline.agents.sandbox_database import lent_database
from benchouse_pipeline.agents.sandbox_network import Host
from benchouse_pipeline.agents.sandbox_process import Running, last_words
from benchouse_pipeline.agents.sandbox_view import runtime_of
from benchouse_pipeline.agents.secrets import Variable
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.disposable import disposable_copy
from benchouse_pipeline.gateway.tools import OutOfTime
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.temporary import temporary_folder
from benchouse_pipeline.user_files import validate

if TYPE_CHECKING:
    from benchouse_pipeline.agents.model_calls import Wire
    from benchouse_pipeline.agents.nao_layer import NaoLayer

# Raise it when nao's configuration or prompt, or how its reply is read, changes.
ADAPTER_VERSION = 1
SYNC_SECONDS, START_SECONDS = 1800, 300
# Test mode posts no usage counts, which POSTHOG_DISABLED alone would not stop.
QUIET = {"MODE": "test", "POSTHOG_DISABLED": "true", "BETA_CONTEXT_RECOMMENDATIONS_ENABLED": "false"}
# The `nao` command would first look for updates.
SYNC = "from nao_core.main import app; app(['sync'])"
HOST = Path(__file__).with_name("nao_host.py")
MANIFEST = "semantic_manifest.json"
NAO_PROVIDERS = {"anthropic": "anthropic", "openai": "openaiCompatible"}


class NaoSpec(SandboxedSpec):
    model: Label
    # With the next two, as for the kind of that name.
    api: Annotated[Literal["anthropic", "openai"], BeforeValidator(lambda v: str(v).strip().lower())] = "anthropic"
    base_url: str | None = None
    key_variable: Variable | None = None
    # A release to install, or else a virtual environment that has nao in it.
    release: str = Field(default=nao_install.TESTED_RELEASE, pattern=r"^\d[\w.]{0,30}$")
    environment: Path | None = None
    # The most at once. Each takes about 1 GB.
    servers: int = Field(default=4, ge=1, le=64)

    libraries: ClassVar[tuple[str, ...]] = ("genai-prices",)
    reserves: ClassVar[bool] = True
    declares_layer: ClassVar[bool] = False

    def located(self, file: Path) -> Self:
        if not self.environment:
            return self
        environment = (file.parent / self.environment.expanduser()).resolve()
        if not (found := nao_install.release_in(environment)):
            raise ValueError(f"environment: {environment} is no virtual environment with nao-core in it")
        if "release" in self.model_fields_set and found != self.release:
            raise ValueError(f"release: is {self.release}, but the environment has {found}")
        return self.model_copy(update={"environment": environment, "release": found})

    def model_spec(self) -> AnalystSpec:
        """Its model's address, key and prices follow the rules of the reference analyst's."""
        fields = self.model_dump(include={"name", "model", "provider", "base_url", "key_variable", "retries"})
        given = {name: value for name, value in fields.items() if value is not None} | {"kind": self.api}
        shape: type[AnalystSpec] = AnthropicSpec if self.api == "anthropic" else OpenAISpec
        return validate(shape, given, f"agent {self.name}")

    def retries_allowed(self) -> int | None:
        """Only its model is shown a question twice."""
        return self.model_spec().retries_allowed()

    def variables(self) -> tuple[str, ...]:
        return (self.key_variable,) if self.key_variable else ()

    def model_provider(self) -> str | None:
        return self.model_spec().model_provider()

    def version(self) -> str:
        return f"nao {self.release}"

    def priced(self) -> bool:
        return self.model_spec().priced()

    def check(self) -> None:
        super().check()
        self.model_spec().check()

    def fingerprint(self) -> str:
        settings = self.settings("base_url", "key_variable", "environment", "servers", "retries")
        return fingerprint_of(settings, Host.read(self.model_spec().url()).name, ADAPTER_VERSION)

    def config(self, database: str, port: int | None = None, token: str = "") -> str:
        """nao_config.yaml. With no `port` it has no model, so that preparing its context calls none."""
        config: dict[str, object] = {
            "project_name": "warehouse",
            "databases": [{"name": "warehouse", "type": "duckdb", "path": database}],
        }
        if port:
            model = {"provider": NAO_PROVIDERS[self.api], "models": [{"id": self.model, "default": True}]}
            config["llm"] = {"providers": [model | {"api_key": token, "base_url": f"http://127.0.0.1:{port}/v1"}]}
        if self.layer:
            config["semantic_layer"] = {"type": "metricflow", "manifest_path": MANIFEST}
        return json.dumps(config)

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        if not venue.warehouse or venue.warehouse.engine != "duckdb":
            raise BadInput(f"agent {self.name}: kind: nao is set up only for a DuckDB warehouse")
        cache = (venue.home.cache / "nao").resolve()
        environment = self.environment or nao_install.installed(cache, self.release)
        engines = nao_install.scratch_engine(cache, environment)
        python, wire = environment / "bin" / "python", self.model_spec().wire()
        layer = _layer_of(venue)
        lent = layer.installed(venue.warehouse) if layer else nullcontext(venue.warehouse)
        with temporary_folder() as place, closing(wire.client), lent as warehouse:
            shown = [place, *runtime_of(python), *engines]
            sandbox = Sandbox(venue.home, shown, confined=self.sandbox, hidden=[Path(venue.warehouse.address)])
            self._sync(sandbox, python, place / "project", warehouse, layer)
            command = [str(python), str(shutil.copy(HOST, place)), str(place / "project")]
            env = QUIET | {"NODE_PATH": os.pathsep.join(map(str, engines))}
            yield _Nao(self, sandbox, command, env, warehouse, wire, Semaphore(self.servers), layer).answer

    def _sync(
        self, sandbox: Sandbox, python: Path, project: Path, warehouse: Warehouse, layer: "NaoLayer | None"
    ) -> None:
        """Once a run, nao writes what its agent reads about each table."""
        project.mkdir()
        if layer:
            (project / MANIFEST).write_text(layer.semantic_manifest(), "utf-8")
        with disposable_copy(warehouse) as copy:
            (project / "nao_config.yaml").write_text(self.config(copy.warehouse.address))
            writable = [project, Path(copy.warehouse.address).parent]
            with sandbox.start([str(python), "-c", SYNC], folder=project, env=QUIET, writable=writable) as running:
                with _setting_up("nao sync"):
                    status = running.finish(Clock(SYNC_SECONDS))
                if status or not any(project.glob("databases/**/columns.md")):
                    raise CheckFailed(f"nao sync failed: {last_words(running.output + running.log)}")


@dataclass(frozen=True)
class _Nao:
    spec: NaoSpec
    sandbox: Sandbox
    command: list[str]
    env: dict[str, str]
    warehouse: Warehouse
    wire: "Wire"
    places: Semaphore
    layer: "NaoLayer | None"

    def answer(self, task: Task) -> str:
        task.account.unreported.update(("sql", "trace"))
        model = {"provider": NAO_PROVIDERS[self.spec.api], "modelId": self.spec.model}
        request = json.dumps({"prompt": with_handbook(task.text, task.tools.handbook), "model": model}).encode()
        with ExitStack() as stack:
            with task.tools.clock.paused():
                stack.enter_context(self.places)
                if task.stopping.is_set():
                    raise CheckFailed("the run has stopped")
                running = self._started(stack, task)
            if running.finish(task.tools.clock, request):
                raise running.failure("nao's server went down")
        status, _, body = running.output.partition("\n")
        try:
            return take_run(Reply("nao", int(status), body), task)
        finally:
            if self.layer:
                with task.tools.clock.paused():
                    task.account.calls[:] = map(self.layer.on_raw_tables, task.account.calls)

    def _started(self, stack: ExitStack, task: Task) -> Running:
        from benchouse_pipeline.agents.nao_model import ModelRelay

        relay = ModelRelay(self.spec.model_spec(), self.wire, task)
        port = stack.enter_context(relay.serving())
        hosts, writable = [Host("127.0.0.1", port)], list[Path]()
        database = stack.enter_context(lent_database(self.warehouse, task, hosts, writable))
        env = self.env | {"NAO_CONFIG": self.spec.config(database, port, relay.token)}
        running = stack.enter_context(self.sandbox.start(self.command, env=env, hosts=hosts, writable=writable))
        with _setting_up("starting nao"):
            if running.first_line(Clock(START_SECONDS)) != "":
                raise running.failure("nao did not start")
        return running


def _layer_of(venue: Venue) -> "NaoLayer | None":
    if not venue.layer:
        return None
    from benchouse_pipeline.agents.nao_layer import NaoLayer

    return NaoLayer(venue.layer)


@contextmanager
def _setting_up(what: str) -> Iterator[None]:
    try:
        yield
    except OutOfTime:
        raise CheckFailed(f"{what} took too long") from None
    except AgentError as error:
        raise CheckFailed(f"{what} failed: {error}") from None
