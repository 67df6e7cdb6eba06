"""A stand-in for a Lightdash project with one AI agent, which a script plays."""

from dataclasses import dataclass, field
from uuid import uuid4

from tests.support.hosted_stand_in import Reply, StandIn

PROJECT, AGENT = str(uuid4()), str(uuid4())
WHEN = "2026-07-15T09:00:00.000Z"
USER = {"uuid": str(uuid4()), "name": "Benchouse"}
FIELDS = {"exploreName": "order lines", "dimensions": [], "metrics": ["orders_revenue"], "sorts": [], "limit": 500}
METRIC_QUERY = FIELDS | {"filters": {}, "tableCalculations": []}
RUN_QUERY = {
    "title": "Revenue",
    "description": "All orders",
    "chartConfig": None,
    "queryConfig": FIELDS | {"filters": None, "customMetrics": None, "tableCalculations": None},
}


@dataclass
class Work:
    """What the agent does with a prompt."""

    answer: str | None
    # Each is the tool, its arguments and its status.
    calls: list = field(default_factory=list)
    # The SQL of the one chart that it makes, and the chart's rows by field.
    chart: str | None = None
    rows: list = field(default_factory=list)
    tokens: int | None = 5200
    error: str | None = None


def fails(status, message="Something went wrong."):
    return Reply({"status": "error", "error": {"statusCode": status, "name": "Error", "message": message}}, status)


def _ok(results):
    return Reply({"status": "ok", "results": results})


class LightdashStandIn(StandIn):
    scheme = "ApiKey"
    fields = {"kind": "lightdash", "project": PROJECT, "agent": AGENT}

    def __init__(self, model):
        super().__init__()
        self.model, self._prompts, self._work = model, {}, {}

    def script(self, request):
        path = request.path.partition("?")[0].replace(f"/projects/{PROJECT}", "").replace(f"/aiAgents/{AGENT}", "")
        match request.method, path.split("/")[2:]:
            case "POST", ["v1", "threads"]:
                self._prompts[thread := str(uuid4())] = request.body["prompt"]
                return _ok(self._summary(thread))
            case "POST", ["v1", "threads", thread, "generate"]:
                work = self._work[thread] = self.model(self._prompts[thread])
                return fails(500) if work.error else _ok({"response": work.answer})
            case "GET", ["v1", "threads", thread]:
                return _ok(self._summary(thread) | {"messages": self._messages(thread), "compactions": []})
            # A chart and its query have the id of their thread.
            case "GET", ["v1", "artifacts", thread, "versions", _, "viz-query"]:
                return _ok(_started(thread))
            case "POST", ["v1", "explores", "order%20lines", "compileQuery"]:
                return _ok({"query": self._work[request.body["metrics"][-1]].chart, "parameterReferences": []})
            case "GET", ["v2", "query", thread]:
                is_first = not self.requests(f"/query/{thread}")
                return _ok({"status": "executing", "queryUuid": thread} if is_first else _page(thread, self._work))
        return fails(404)

    def _summary(self, thread):
        first = {"uuid": thread, "message": self._prompts[thread]}
        made = {"createdAt": WHEN, "createdFrom": "web_app", "title": None, "titleGeneratedAt": None, "user": USER}
        return {"uuid": thread, "agentUuid": AGENT, "firstMessage": first, **made}

    def _messages(self, thread):
        work = self._work.get(thread, Work(None, tokens=None))
        shared = {"uuid": thread, "threadUuid": thread, "createdAt": WHEN}
        asked = {"role": "user", "message": self._prompts[thread], "user": USER, "context": [], "steers": []}
        chart = {"artifactUuid": thread, "versionUuid": thread, "versionNumber": 1, "artifactType": "chart"}
        calls, results = [], []
        for number, (tool, arguments, status) in enumerate(work.calls):
            ids = {"uuid": str(uuid4()), "promptUuid": thread, "toolCallId": f"call_{number}", "createdAt": WHEN}
            ids |= {"toolType": "built-in", "toolName": tool}
            calls.append(ids | {"parentToolCallId": None, "toolArgs": arguments})
            results.append(ids | {"result": f"{tool}: {status}", "metadata": {"status": status}})
        answered = {
            "role": "assistant",
            "status": "error" if work.error else "pending" if work.answer is None else "idle",
            "message": work.answer,
            "errorMessage": work.error,
            "interrupted": False,
            "toolCalls": calls,
            "toolResults": results,
            "reasoning": [],
            "artifacts": [chart | {"title": "Revenue", "description": None}] if work.chart else None,
            "tokenUsage": work.tokens and {"totalTokens": work.tokens, "finalStepTotalTokens": 900},
            **dict.fromkeys(("humanScore", "savedQueryUuid", "referencedArtifacts", "modelConfig")),
        }
        return [shared | asked | {"hidden": False}, shared | answered]


def _started(thread):
    query = {"queryUuid": thread, "metricQuery": METRIC_QUERY | {"metrics": [thread]}, "fields": {}, "warnings": []}
    query |= {"cacheMetadata": {"cacheHit": False}, "parameterReferences": [], "usedParametersValues": {}}
    metadata = {"title": "Revenue", "description": None}
    return {
        "source": "semantic",
        "type": "query_result",
        "query": query | {"resolvedTimezone": None},
        "metadata": metadata,
    }


def _page(thread, work):
    rows = [{name: {"value": {"raw": raw, "formatted": "…"}} for name, raw in row.items()} for row in work[thread].rows]
    paging = {"page": 1, "pageSize": 500, "totalPageCount": 1, "totalResults": len(rows)}
    timings = {"initialQueryExecutionMs": 5, "resultsPageExecutionMs": 1, "queueTimeMs": None}
    rest = {"columns": {}, "pivotDetails": None, "metadata": {"performance": timings}}
    return {"status": "ready", "queryUuid": thread, "rows": rows, **paging, **rest}
