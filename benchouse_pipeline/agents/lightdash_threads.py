"""Reading from a Lightdash project what its agent did."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from uuid import UUID

from pydantic import Field

from benchouse_pipeline.agents.interface import AgentError
from benchouse_pipeline.agents.outages import Outage
from benchouse_pipeline.agents.remote_account import Count
from benchouse_pipeline.agents.remote_service import IfReadable, Lenient, Service
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.tools import OutOfTime

# For one thing that is read after the answer, its retries included.
READ_SECONDS = 60
READ_WAITS = (0.5, 2, 0)

T = TypeVar("T")


class Results(Lenient, Generic[T]):
    results: T


class Call(Lenient):
    id: str = Field(alias="toolCallId")
    tool: str = Field(alias="toolName")
    arguments: Any = Field(None, alias="toolArgs")


class CallResult(Lenient):
    id: str = Field(alias="toolCallId")
    result: Any = None
    metadata: IfReadable[dict[str, Any]] = None


class Artifact(Lenient):
    uuid: UUID = Field(alias="artifactUuid")
    version: UUID = Field(alias="versionUuid")
    type: str = Field("chart", alias="artifactType")


class _Usage(Lenient):
    total: Count = Field(alias="totalTokens")


class Message(Lenient):
    role: str
    status: str = "idle"
    text: str | None = Field(None, alias="message")
    error: str | None = Field(None, alias="errorMessage")
    calls: IfReadable[list[Call]] = Field(None, alias="toolCalls")
    call_results: IfReadable[list[CallResult]] = Field(None, alias="toolResults")
    artifacts: IfReadable[list[Artifact]] = None
    usage: IfReadable[_Usage] = Field(None, alias="tokenUsage")


class Thread(Lenient):
    uuid: UUID
    messages: list[Message] = []


@dataclass(frozen=True)
class Project:
    service: Service
    uuid: UUID
    agent: UUID

    @property
    def agent_path(self) -> str:
        return f"/api/v1/projects/{self.uuid}/aiAgents/{self.agent}"

    def last_message(self, thread: str) -> Message | None:
        found = self.read(Thread, thread)
        return next((m for m in reversed(found.messages) if m.role == "assistant"), None) if found else None

    def read(self, shape: type[T], path: str, body: object = None) -> T | None:
        """None if it cannot be had, since no failure here may cost an answer that is paid for."""
        deadline, method = time.monotonic() + READ_SECONDS, "GET" if body is None else "POST"
        with suppress(AgentError, CheckFailed, OutOfTime):
            for wait in READ_WAITS:
                try:
                    reply = self.service.send(method, path, body, seconds=deadline - time.monotonic())
                    return reply.ok().read(Results[shape]).results  # type: ignore[valid-type]
                except Outage as outage:
                    asked = wait if outage.retry_after is None else outage.retry_after
                    if asked >= deadline - time.monotonic():
                        break
                    time.sleep(asked)
        return None
