"""The `graphjin` kind: the agent that a GraphJin server offers at /api/v1/agent."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from benchouse_pipeline.agents.interface import AgentError, Answer, Clarification, Label, Task, Venue
from benchouse_pipeline.agents.outages import with_retries
from benchouse_pipeline.agents.remote import RemoteSpec, with_handbook
from benchouse_pipeline.agents.remote_account import Count, add_calls, record_usage, reported_call, tokens_from
from benchouse_pipeline.agents.remote_service import IfReadable, Lenient, Service
from benchouse_pipeline.errors import CheckFailed

PATH = "/api/v1/agent"
MAX_INSTRUCTION_BYTES = 16 * 1024

# GraphJin gives its model provider's failures as codes, mostly under status 200. `provider_timeout` is in
# neither list, since it is also how the agent's own time limit ends it.
PASSING_CODES = {"provider_rate_limit", "provider_transport", "provider_5xx", "catalog_seed_failed"}
SETUP_CODES = {"provider_auth", "provider_quota", "provider_model_unavailable"}
NO_PROVIDER_KEY = "API key is not configured"
# A refusal by its policy has a code and reasons, and the judge reads words.
DECLINES = "I must decline this request."

HeaderValue = Annotated[Label, Field(pattern=r"^[ -~]+$")]


class GraphJinSpec(RemoteSpec):
    namespace: Label | None = None
    # For a server with development auth, which takes the caller's word for who it is.
    user_id: HeaderValue | None = None
    user_role: HeaderValue | None = None

    @contextmanager
    def start(self, venue: Venue) -> Iterator[Answer]:
        identity = {"X-User-ID": self.user_id, "X-User-Role": self.user_role}
        headers = {name: value for name, value in identity.items() if value}
        yield partial(_answer, self, Service("GraphJin", self.origin(PATH), key=self.key(), headers=headers))


class _Action(Lenient):
    tool: str
    args: Any = None
    summary: Any = None
    error: str | None = None


class _Error(Lenient):
    message: str = ""
    extensions: dict[str, Any] | None = None


class _Usage(Lenient):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    total_tokens: Count | None = None


class _Refusal(Lenient):
    because: list[str] | None = None
    policy_final: bool = False


class _Response(Lenient):
    status: str
    answer: str | None = None
    errors: list[_Error] | None = None
    actions: IfReadable[list[_Action]] = None
    usage: IfReadable[_Usage] = None
    refusal: IfReadable[_Refusal] = None

    @property
    def complaint(self) -> str:
        return "; ".join(error.message for error in self.errors or ())

    @property
    def codes(self) -> set[str]:
        return {str((error.extensions or {}).get("code")) for error in self.errors or ()}


def _answer(spec: GraphJinSpec, service: Service, task: Task) -> str:
    # Its queries are GraphQL, and the SQL that they become is not returned.
    task.account.unreported.update(("sql", "trace"))
    response = with_retries(partial(_ask, spec, service, task), task, spec.retries)
    if response.actions is not None:
        task.account.unreported.discard("trace")
        add_calls(task, (reported_call(a.tool, a.args, output=a.summary, error=a.error) for a in response.actions))
    text = (response.answer or "").strip()
    if response.status == "needs_clarification":
        raise Clarification(text)
    if response.status == "blocked" and response.refusal and response.refusal.policy_final:
        add_calls(task, [reported_call("refusal", output=text)] if text else [])
        return " ".join([DECLINES, *(response.refusal.because or ())])
    # Where its guards block an answer they say why, and do not stand by its text. Else its model chose to stop.
    chose_to_stop = response.status == "blocked" and not (response.refusal or response.errors)
    if not (text and (response.status == "answered" or chose_to_stop)):
        raise AgentError(f"GraphJin ended as {response.status!r}: {response.complaint or text or 'it gave no answer'}")
    return text


def _ask(spec: GraphJinSpec, service: Service, task: Task) -> _Response:
    reply = service.send("POST", PATH, _request(spec, task), seconds=task.tools.clock.left, asks=True)
    if not (reply.status in (500, 503) and isinstance(reply.json, dict) and reply.json.get("status") == "error"):
        reply.ok(stops=(400,))
    response = reply.read(_Response)
    if used := response.usage:
        # Zeros mean that it could not count.
        tokens = tokens_from(used.prompt_tokens or None, used.completion_tokens, used.total_tokens)
        record_usage(task, spec, tokens)
    if response.status in ("answered", "needs_clarification"):
        return response
    if response.codes & SETUP_CODES or NO_PROVIDER_KEY in response.complaint:
        raise CheckFailed(f"GraphJin cannot use its model: {reply.described}")
    if response.codes & PASSING_CODES or reply.status == 503:
        raise reply.outage()
    return response


def _request(spec: GraphJinSpec, task: Task) -> dict[str, object]:
    """GraphJin's model always reads the instruction, but `context` only if it chooses to."""
    request: dict[str, object] = {"namespace": spec.namespace} if spec.namespace else {}
    instruction = with_handbook(task.text, task.tools.handbook)
    if len(instruction.encode()) <= MAX_INSTRUCTION_BYTES:
        return request | {"instruction": instruction}
    opening = task.tools.handbook.encode()[: MAX_INSTRUCTION_BYTES // 2].decode(errors="ignore")
    instruction = with_handbook(task.text, f"{opening}\n\n[Cut here. Read all of it in inputs.context.handbook.]")
    return request | {"instruction": instruction, "context": {"handbook": task.tools.handbook}}
