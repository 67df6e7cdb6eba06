"""The Messages API stand-in with Message Batches, and replies as a judge gives them."""

import json

from tests.support.anthropic_stand_in import AnthropicStandIn, Reply, fails, says

BATCHES = "/v1/messages/batches"


def verdict(**fields):
    return says(json.dumps(fields))


def figure(value, unit="usd", scale="one", direction="none"):
    return {"value": value, "scale": scale, "unit": unit, "direction": direction}


def criteria(*holds):
    return [{"number": number, "reason": "Because.", "holds": each} for number, each in enumerate(holds, 1)]


def task_of(request):
    return json.loads(request["messages"][0]["content"])


class BatchStandIn(AnthropicStandIn):
    """Each batch is in progress when first asked about, and gives its results in reverse order."""

    def __init__(self, script):
        super().__init__(script)
        self.batches, self.polled = {}, set()

        class Handler(self.RequestHandlerClass):
            def do_GET(self):
                status, body = self.server.look_up(*self.path.removeprefix(f"{BATCHES}/").split("/"))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body.encode())

        self.RequestHandlerClass = Handler

    def reply_to(self, path, headers, request):
        if path != BATCHES:
            return super().reply_to(path, headers, request)
        batch_id = f"msgbatch_{len(self.batches)}"
        self.batches[batch_id] = [self._result(entry) for entry in reversed(request["requests"])]
        return Reply(self._batch(batch_id))

    def look_up(self, batch_id, results=None):
        if batch_id not in self.batches:
            return 404, json.dumps(fails(404, "Not found", "not_found_error").body)
        if results:
            return 200, "".join(json.dumps(entry) + "\n" for entry in self.batches[batch_id])
        batch = self._batch(batch_id)
        self.polled.add(batch_id)
        return 200, json.dumps(batch)

    def _batch(self, batch_id):
        ended = batch_id in self.polled
        return {
            "id": batch_id,
            "type": "message_batch",
            "processing_status": "ended" if ended else "in_progress",
            "results_url": f"{self.url}{BATCHES}/{batch_id}/results" if ended else None,
        }

    def _result(self, entry):
        reply = self.script(entry["params"])
        succeeded = {"type": "succeeded", "message": reply.body}
        result = succeeded if reply.status == 200 else {"type": "errored", "error": reply.body}
        return {"custom_id": entry["custom_id"], "result": result}
