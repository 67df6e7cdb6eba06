"""What we send to the stand-ins, and what they send back, checked by the makers' own models."""

import json
import subprocess

import pytest

from tests.support import hosted_stand_in
from tests.support.cortex_stand_in import CortexStandIn, suggests, writes
from tests.support.lightdash_stand_in import RUN_QUERY, LightdashStandIn, Work
from tests.support.outside_packages import npm_folder, pip_environment

pytestmark = pytest.mark.integration
bench, toy_folder = hosted_stand_in.bench, hosted_stand_in.toy_folder

# A model drops the fields that it does not know, so each body must also come back whole.
SNOWFLAKE_CHECK = """
import json, sys
from snowflake.core.cortex.analyst_service._generated import models

def within(part, whole):
    if isinstance(part, dict):
        return all(value is None or within(value, whole[name]) for name, value in part.items())
    return all(map(within, part, whole)) if isinstance(part, list) else part == whole

for name, body in json.load(sys.stdin):
    try:
        print(within(body, getattr(models, name).from_dict(body).to_dict()))
    except Exception:
        print(False)
"""
ZOD_CHECK = """
const common = require("@lightdash/common");
const cases = JSON.parse(require("fs").readFileSync(0));
for (const [name, value] of cases) console.log(common[name].safeParse(value).success);
"""
# A type as JSON carries it: dates and enums as text, and no field that is undefined.
TYPES = """import type * as L from "@lightdash/common";
type Json<T> = T extends Date ? string : T extends string ? `${T}` : T extends unknown[] ? Json<T[number]>[]
  : T extends object ? { [K in keyof T as undefined extends T[K] ? never : K]: Json<T[K]> }
    & { [K in keyof T as undefined extends T[K] ? K : never]?: Json<T[K]> } : T;
"""
# By a part of the path: the types of the request and of the reply.
LIGHTDASH_TYPES = {
    "/generate": (None, "L.ApiAiAgentThreadGenerateResponse"),
    "/threads/": (None, "L.ApiAiAgentThreadResponse"),
    "/threads": ("L.ApiAiAgentThreadCreateRequest", "L.ApiAiAgentThreadCreateResponse"),
    "/viz-query": (None, "L.ApiAiAgentArtifactVizQueryResponse"),
    "/compileQuery": ("L.MetricQuery", "{status: 'ok', results: L.ApiCompiledQueryResults}"),
    "/query/": (None, "{status: 'ok', results: L.ApiGetAsyncQueryResults}"),
}


def accepted(command, cases, **options):
    done = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return [line.lower() == "true" for line in done.stdout.splitlines()]


def test_snowflakes_models_accept_our_requests_and_the_stand_ins_replies(bench):
    model = "{name: shop, tables: [{name: t, base_table: {schema: s, table: t}, dimensions: [{name: d, expr: d}]}]}"
    bench.write("model.yaml", model)
    replies = iter([writes("SELECT 1 AS N"), suggests("Ambiguous.", "Gross?"), writes("SELECT 2 AS N")])
    with CortexStandIn(bench.proved.warehouse, lambda prompt: next(replies)) as server:
        bench.ask(server)
        bench.ask(server, semantic_view=None, semantic_model="model.yaml")
        bench.ask(server, semantic_view=None, semantic_model_file="@db.schema.stage/model.yaml")
    asked = [(request.body, reply.body) for request, reply in server.exchanges if "analyst" in request.path]
    cases = [case for pair in asked for case in zip(("SendMessageRequest", "SendMessageResponse"), pair, strict=True)]
    broken = [
        ("SendMessageRequest", asked[0][0] | {"semantic_veiw": "X"}),
        ("SendMessageResponse", {"message": {"role": "analyst", "content": [{"type": "sql"}]}}),
    ]
    python = pip_environment("snowflake", "snowflake-core==1.14.0") / "bin" / "python"
    assert accepted([python, "-c", SNOWFLAKE_CHECK], cases + broken) == [True] * 6 + [False] * 2


@pytest.fixture
def lightdash_exchanges(bench):
    calls = [("runQuery", RUN_QUERY, "success"), ("runSql", {"sql": "select 1", "limit": 500}, "rejected")]
    with LightdashStandIn(lambda prompt: Work("Nine.", calls, "select 9", [{"orders_revenue": 9}])) as server:
        bench.ask(server, model="gpt-5", provider="openai")
    return server.exchanges


@pytest.fixture(scope="module")
def lightdash_common():
    return npm_folder("lightdash", "@lightdash/common@1.167.4")


def test_lightdashs_schemas_accept_the_stand_ins_tool_calls(lightdash_exchanges, lightdash_common):
    [thread] = [reply.body["results"] for _, reply in lightdash_exchanges if "messages" in reply.body["results"]]
    message, tools = thread["messages"][-1], ("toolRunQuery", "toolRunSql")
    cases = [(f"{tool}ArgsSchema", call["toolArgs"]) for tool, call in zip(tools, message["toolCalls"], strict=True)]
    cases += [(f"{tool}OutputSchema", result) for tool, result in zip(tools, message["toolResults"], strict=True)]
    broken = [("toolRunSqlArgsSchema", {"query": "select 1"})]
    assert accepted(["node", "-e", ZOD_CHECK], cases + broken, cwd=lightdash_common) == [True] * 4 + [False]


def test_lightdashs_types_accept_our_requests_and_the_stand_ins_replies(
    lightdash_exchanges, lightdash_common, tmp_path
):
    lines, met = [], set()
    for request, reply in lightdash_exchanges:
        met.add(route := next(part for part in LIGHTDASH_TYPES if part in request.path))
        typed = zip(LIGHTDASH_TYPES[route], (request.body, reply.body), strict=True)
        lines += [f"({json.dumps(body)}) satisfies Json<{name}>;" for name, body in typed if name]
    # The compiler fails unless it does reject this one.
    lines += ["// @ts-expect-error", "({promt: 'x'}) satisfies Json<L.ApiAiAgentThreadCreateRequest>;"]
    (tmp_path / "node_modules").symlink_to(lightdash_common / "node_modules")
    (tmp_path / "check.ts").write_text(TYPES + "\n".join(lines))
    compiler = npm_folder("typescript", "typescript@5.9.3") / "node_modules" / ".bin" / "tsc"
    options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"]
    done = subprocess.run([compiler, *options, "check.ts"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, met) == (0, set(LIGHTDASH_TYPES)), done.stdout[-3000:]
