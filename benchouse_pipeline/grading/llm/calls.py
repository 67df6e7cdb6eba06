"""Sending the judge's requests, one at a time or as Message Batches, and paying for them."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import anthropic
from anthropic.types import Message

from benchouse_pipeline.agents.anthropic_wire import tokens_in
from benchouse_pipeline.agents.prices import Tokens, most_usd, price_usd
from benchouse_pipeline.agents.secrets import Secrets
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.llm.store import OpenBatch, ReplyStore
from benchouse_pipeline.interrupts import heed_ctrl_c
from benchouse_pipeline.runs.budget import Budget
from benchouse_pipeline.text import printable

CONCURRENCY = 8
POLL_SECONDS = 30.0
BATCH_DISCOUNT = 0.5
# Far below the API's 100,000 requests and 256 MB, even if every answer is as long as it may be.
BATCH_SIZE = 1000
# After this many failures in a row the provider is down, and the remaining requests are not sent.
OUTAGE_AFTER = 16

Requests = Mapping[str, dict[str, Any]]
# Takes a request's key, and the reply or why there is none. Called from several threads.
Receive = Callable[[str, Message | str], None]


class Unreachable(Exception):
    """The provider gave no reply, and may give one later."""


@dataclass
class Caller:
    client: anthropic.Anthropic
    model: str
    budget: Budget
    store: ReplyStore
    _failures_in_a_row: int = 0

    def send(self, requests: Requests, receive: Receive, *, batches: bool) -> None:
        """First collects any batch that an interrupted call had already sent."""
        waiting = dict(requests)
        try:
            for batch in self.store.open_batches():
                if waiting.keys() & batch.keys:
                    self._collect(batch, waiting, receive)
            while batches and waiting:
                self._collect(self._submit(waiting), waiting, receive)
        except Unreachable as error:
            for key in waiting:
                receive(key, str(error))
        else:
            self._send_each(waiting, receive)

    def _send_each(self, requests: Requests, receive: Receive) -> None:
        stopping = threading.Event()

        def send(key: str) -> None:
            if not stopping.is_set():
                receive(key, self._send(requests[key]))

        heed_ctrl_c()
        with ThreadPoolExecutor(CONCURRENCY) as pool:
            try:
                for sent in as_completed([pool.submit(send, key) for key in requests]):
                    sent.result()
            finally:
                # Calls in flight are paid for, so they finish and are stored. No new one starts.
                stopping.set()

    def _send(self, request: dict[str, Any]) -> Message | str:
        if self._failures_in_a_row >= OUTAGE_AFTER:
            return "the provider is down"
        with self.budget.tab() as tab:
            tab.reserve(self._most_cost(request))
            try:
                with self._explained():
                    reply = self.client.messages.create(**request)
            except Unreachable as error:
                self._failures_in_a_row += 1
                return str(error)
            if not isinstance(reply, Message):
                return "the provider's reply is not a message"
            self._failures_in_a_row = 0
            tab.pay(*self._cost(reply))
            return reply

    def _submit(self, waiting: Requests) -> OpenBatch:
        """A batch cannot be stopped at a cap, so it holds only as many requests as the money left is sure to cover."""
        room, keys = self.budget.room(), list[str]()
        for key, request in waiting.items():
            room -= (self._most_cost(request) or 0) * BATCH_DISCOUNT
            if keys and (room < 0 or len(keys) == BATCH_SIZE):
                break
            keys.append(key)
        requests: list[Any] = [{"custom_id": key, "params": waiting[key]} for key in keys]
        with self._explained():
            # Not retried: a batch whose receipt was lost would be paid for twice.
            sent = self.client.with_options(max_retries=0).messages.batches.create(requests=requests)
        batch = OpenBatch(id=sent.id, keys=keys)
        self.store.note_batch(batch)
        return batch

    def _collect(self, batch: OpenBatch, waiting: dict[str, dict[str, Any]], receive: Receive) -> None:
        batches = self.client.messages.batches
        with self._explained():
            try:
                while batches.retrieve(batch.id).processing_status != "ended":
                    time.sleep(POLL_SECONDS)
                results = {entry.custom_id: entry.result for entry in batches.results(batch.id)}
            except anthropic.NotFoundError:
                # Results are kept for a limited time.
                results = {}
        for key in batch.keys:
            result = results.get(key)
            reply: Message | str = f"the batch's result is {result.type if result else 'missing'}"
            if result and result.type == "succeeded":
                reply, (cost, tokens) = result.message, self._cost(result.message)
                self.budget.pay(None if cost is None else cost * BATCH_DISCOUNT, tokens)
            if waiting.pop(key, None) is not None:
                receive(key, reply)
        self.store.forget_batch(batch)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """A fault that would meet every request alike, such as a wrong key or model, stops the grading."""
        try:
            yield
        except anthropic.APIStatusError as error:
            said = printable(Secrets().hide(error.message))[:300]
            cause = f"the provider answered {error.status_code}: {said}"
            if error.status_code in (408, 409, 413, 429) or error.status_code >= 500:
                raise Unreachable(cause) from None
            raise CheckFailed(f"judge {self.model}: {cause}") from None
        except anthropic.APIConnectionError:
            raise Unreachable(f"no reply from {self.client.base_url.host}") from None
        except (anthropic.APIResponseValidationError, json.JSONDecodeError, UnicodeDecodeError):
            raise Unreachable("the provider's reply is not a message") from None

    def _most_cost(self, request: dict[str, Any]) -> float | None:
        return most_usd(self.model, len(json.dumps(request)), request["max_tokens"])

    def _cost(self, reply: Message) -> tuple[float | None, Tokens | None]:
        tokens = tokens_in(reply.usage)
        return price_usd(self.model, tokens) if tokens else None, tokens
