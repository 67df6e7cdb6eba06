"""The LLM judge."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import anthropic
from anthropic.types import Message, Model

from benchouse_pipeline.agents.anthropic_agent import LIVE_URL, AnthropicSpec
from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.grading.claims import Case, Judgement, without_reading
from benchouse_pipeline.grading.llm.calls import Caller
from benchouse_pipeline.grading.llm.prompt import request_for
from benchouse_pipeline.grading.llm.replies import judgement_from
from benchouse_pipeline.grading.llm.store import ReplyStore, content_key
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.budget import Budget, check_cap
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.user_files import validate

ATTEMPTS = 3
# The SDK's own, with its back-off, for each attempt that meets a rate limit or an outage.
SDK_RETRIES = 2
REQUEST_SECONDS = 120
# What a calibration outside any season is charged to. No real season's id can start like this.
_NO_SEASON = Season.model_construct(id="_calibration")

# Raises ValueError for a malformed reply.
Reader = Callable[[str], object]


@dataclass(frozen=True)
class ModelJudge:
    name: str
    connect: Callable[[], anthropic.Anthropic]
    open_budget: Callable[[], Budget]
    store: ReplyStore
    batches: bool

    def judge(self, cases: Sequence[Case], progress: Progress = unwatched) -> list[Judgement]:
        plain = [without_reading(case) for case in cases]
        requests = [request_for(self.name, case) for case in cases]
        keys = [content_key(request) for request in requests]
        # A reply depends on the request alone, so any of the cases that share one can check its shape.
        asked = {
            key: (partial(judgement_from, case=case), request)
            for key, case, request, done in zip(keys, cases, requests, plain, strict=True)
            if not done
        }
        replies, faults = self.replies(asked, progress)
        return [
            done or (judgement_from(replies[key], case) if key in replies else _failure(faults[key]))
            for key, case, done in zip(keys, cases, plain, strict=True)
        ]

    def replies(
        self, asked: Mapping[str, tuple[Reader, dict[str, Any]]], progress: Progress
    ) -> tuple[dict[str, str], dict[str, str]]:
        """By key: the usable replies, stored or new, and the last fault of each request that has none."""
        replies = {key: text for key in asked if (text := self.store.get(key)) is not None}
        faults: dict[str, str] = {}
        lock = threading.Lock()

        def receive(key: str, reply: Message | str) -> None:
            try:
                text = _usable_text(reply, asked[key][0])
            except _Unusable as fault:
                faults[key] = str(fault)
            else:
                self.store.put(key, text)
                with lock:
                    replies[key] = text
                    progress(len(replies), len(asked))

        if len(replies) < len(asked):
            with self.connect() as client:
                caller = Caller(client, self.name, self.open_budget(), self.store)
                for _ in range(ATTEMPTS):
                    missing = {key: request for key, (_, request) in asked.items() if key not in replies}
                    caller.send(missing, receive, batches=self.batches)
        progress(len(asked), len(asked))
        return replies, faults


def model_judge(
    model: str,
    home: Home,
    season: Season | None,
    run_id: str | None,
    max_cost: float | None,
    batches: bool,
    base_url: str | None,
) -> ModelJudge:
    spender, season = f"judge {model}", season or _NO_SEASON
    fields = {"name": "judge", "kind": "anthropic", "model": model, "base_url": base_url}
    spec = validate(AnthropicSpec, fields, spender)
    try:
        url = spec.url()
        # Another server may have models of its own, but the live one has only Claude.
        if url == LIVE_URL and not model.startswith("claude-"):
            raise unknown("judge", model, ["offline", *get_args(get_args(Model)[0])])
        key = spec.key()
    except BadInput as error:
        raise BadInput(str(error).replace("agent judge", spender, 1)) from None
    check_cap(season, max_cost, spender, priced=spec.priced())
    return ModelJudge(
        name=model,
        connect=lambda: anthropic.Anthropic(
            api_key=key,
            base_url=url,
            max_retries=SDK_RETRIES,
            timeout=anthropic.Timeout(REQUEST_SECONDS, connect=10),
        ),
        open_budget=lambda: Budget(home, season, spender, run_id, max_cost),
        store=ReplyStore.of(home, model),
        batches=batches,
    )


class _Unusable(Exception):
    pass


def _usable_text(reply: Message | str, read: Reader) -> str:
    if isinstance(reply, str):
        raise _Unusable(reply)
    if reply.stop_reason not in ("end_turn", "stop_sequence"):
        raise _Unusable(f"its reply stopped with {reply.stop_reason!r}")
    text = "".join(block.text for block in reply.content or () if block.type == "text").strip()
    # A server that ignores the output format often fences its JSON.
    text = text.removeprefix("```json").removeprefix("```").removesuffix("```")
    try:
        read(text)
    except ValueError:
        raise _Unusable("its verdict is malformed") from None
    return text


def _failure(fault: str) -> Judgement:
    return Judgement(None, f"the judge gave no verdict: {fault}", failed=True)
