"""The `lightdash` kind: one of a Lightdash project's AI agents, asked in a new thread each time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from uuid import UUID

from benchouse_pipeline.agents.interface import AgentError, Answer, Label, Task, Venue
from benchouse_pipeline.agents.lightdash_threads import Message, Project, Results, Thread
from benchouse_pipeline.agents.lightdash_trace import report
from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.agents.remote import RemoteSpec, with_handbook
from benchouse_pipeline.agents.remote_account import record_usage, tokens_from
from benchouse_pipeline.agents.remote_service import Lenient, Service, polls
from benchouse_pipeline.agents.secrets import Variable
from benchouse_pipeline.gateway.tools import OutOfTime

# Lightdash words its provider's rate limit for people, and gives it no code.
PROVIDER_BUSY = ("high demand", "rate limit", "overloaded")
# A proxy gave up on the long wait, while Lightdash works on.
PROXY_GAVE_UP = (504, 524)


class LightdashSpec(RemoteSpec):
    usual_layer_format = "lightdash"
    always_has_layer = True

    key_variable: Variable = "LIGHTDASH_API_KEY"
    project: UUID
    agent: UUID
    # Of the project's warehouse.
    dialect: Label = "postgres"

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        service = Service("Lightdash", self.origin("/api/v1"), key=self.key(), scheme="ApiKey")
        yield partial(_answer, self, Project(service, self.project, self.agent))


class _Generated(Lenient):
    response: str


def _answer(spec: LightdashSpec, project: Project, task: Task) -> str:
    task.account.unreported.update(("sql", "trace"))
    thread, text = with_retries(partial(_ask, spec, project, task), task, spec.retries)
    # The answer is in. What follows is our own reading, which costs the agent no time and cannot fail it.
    with task.tools.clock.paused():
        message = project.last_message(thread)
        if message:
            report(message, project, spec.dialect, task)
    record_usage(task, spec, tokens_from(None, None, message.usage.total if message and message.usage else None))
    if isinstance(text, AgentError):
        raise AgentError(message.error) if message and message.error else text
    if not text.strip():
        raise AgentError("Lightdash gave no answer")
    return text


def _ask(spec: LightdashSpec, project: Project, task: Task) -> tuple[str, str | AgentError]:
    """The thread's path, and how the agent ended there. Each attempt has a thread of its own."""
    deadline = time.monotonic() + task.tools.clock.left
    request: dict[str, object] = {"prompt": with_handbook(task.text, task.tools.handbook)}
    if spec.model and spec.provider:
        request["modelConfig"] = {"modelName": spec.model, "modelProvider": spec.provider}
    threads = f"{project.agent_path}/threads"
    # No model has been called yet, so no failure here is the agent's.
    created = project.service.send("POST", threads, request, seconds=task.tools.clock.left, asks=True)
    thread = f"{threads}/{created.ok(outages=(500,), stops=(400, 422)).read(Results[Thread]).results.uuid}"
    task.showing.seen()
    try:
        return thread, _generate(project, thread, deadline)
    except AgentError as error:
        message = project.last_message(thread)
        cause = f"{error} {message.error if message else ''}".lower()
        if any(words in cause for words in PROVIDER_BUSY):
            raise Outage("Lightdash's model provider is busy", seen=True) from None
        return thread, error


def _generate(project: Project, thread: str, deadline: float) -> str:
    try:
        reply = project.service.send("POST", f"{thread}/generate", seconds=deadline - time.monotonic(), asks=True)
    except Outage as broken:
        # Whether or not this request arrived, the thread already holds the question.
        outage = Outage(str(broken), seen=True)
        if not broken.seen:
            raise outage from None
    else:
        if reply.status not in PROXY_GAVE_UP:
            return reply.ok().read(Results[_Generated]).results.response
        outage = reply.outage()
    # Asking again at once would pay twice for an answer that may be on its way.
    message = _awaited(project, thread, deadline)
    if message is None:
        raise outage
    if message.status == "error":
        raise AgentError(message.error or "Lightdash failed")
    return message.text or ""


def _awaited(project: Project, thread: str, deadline: float) -> Message | None:
    with suppress(OutOfTime):
        for _ in polls(deadline):
            message = project.last_message(thread)
            if message is None or message.status != "pending":
                return message
    return None
