import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from benchouse_pipeline.evals.criteria.results import judge_result
from benchouse_pipeline.evals.criteria.rulings import Attempt
from benchouse_pipeline.evals.files import EvalFile
from benchouse_pipeline.evals.model import Eval
from benchouse_pipeline.evals.reference import run_references, verify
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.gateway.warehouse import find_warehouse
from benchouse_pipeline.runs.records import Episode
from tests.support.evals import TABLES

FROM = "from revenue_certified"
TOP = f"select category, usd {FROM} order by usd desc limit 2"
MANY = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 2000) select i from n"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    path = tmp_path_factory.mktemp("warehouse") / "shop.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(TABLES)
    with Gateway(find_warehouse(str(path))) as gateway:
        yield gateway


def reference(gateway, eval):
    return run_references([EvalFile(Path("a.yml"), eval)], gateway)[0].get(eval.id)


def episode(answer="", **fields):
    return Episode(question_id="a", repeat=1, outcome="answered", answer=answer, **fields)


@pytest.mark.parametrize(
    ("sql", "agents", "verified"),
    [
        (f"select sum(usd) {FROM}", f"select count(*), round(sum(usd), 2) as total {FROM}", True),
        (f"select sum(usd) {FROM}", f"select sum(usd) + 1 {FROM}", False),
        (f"select sum(orders) {FROM}", "select 23", False),
        ("select 2", "select 1 + 1", True),
        (f"select category {FROM} order by usd", f"select category {FROM} order by usd desc", True),
        (f"select category {FROM} limit 3", f"select category {FROM} order by category", True),
        (TOP, f"select usd, category {FROM} order by 1 desc limit 2", True),
        (TOP, f"select category, usd {FROM} where usd > 2e5 order by usd", False),
        *(
            (
                f"select {columns} {FROM} order by {key} desc, category limit 3",
                f"select * {FROM} order by {order}",
                same,
            )
            for columns, key in [("category", "orders"), ("category, orders as n", "n"), ("orders, category", "1")]
            for order, same in [("orders desc, category desc", True), ("category", False)]
        ),
        (MANY, MANY, None),
    ],
)
def test_results_are_compared_by_execution(gateway, sql, agents, verified):
    found = reference(gateway, Eval(id="a", query="What?", sql=sql, rubric=["It is fine."]))
    trace = [ToolCall(tool="run_sql", argument=text, result=gateway.run_sql(text)) for text in (agents, "select 0")]
    assert verify(found, episode(trace=trace), gateway).holds is verified


def test_sql_that_is_only_reported_is_run_again(gateway):
    found = reference(gateway, Eval(id="a", query="What?", sql=f"select sum(orders) {FROM}"))

    def verified(sql):
        call = ToolCall(tool="run_sql", argument=sql, reported=True, result=QueryResult(columns=["n"], rows=[[23]]))
        return verify(found, episode(trace=[call]), gateway).holds

    assert [verified(f"select {what}(orders) {FROM}") for what in ("sum", "max", "unknown")] == [True, False, None]
    assert verify(found, episode(unreported=["sql"]), gateway).holds is None


def test_a_result_that_was_cut_grades_no_answer(gateway):
    _, broken = run_references([EvalFile(Path("a.yml"), Eval(id="a", query="What?", sql=MANY))], gateway)
    assert "gives too much to grade" in broken["a"].fault


@pytest.mark.parametrize(
    ("query", "sql", "answers"),
    [
        (
            "What was revenue?",
            f"select sum(usd) {FROM}",
            {"Revenue was $1.26M.": True, "€1,256,500": True, "$1.3M": False, "Not $1,256,500 but $9.": False},
        ),
        ("How many orders?", f"select sum(orders) {FROM}", {"23 orders.": True, "24 orders.": False}),
        ("What is the result of 1+1?", "select 2 as answer_integer", {"The result is 2.": True, "3": False}),
        ("What was the refund rate?", "select 0.0234", {"It was 2.3%.": True, "0.0234": True, "2.5%": False}),
        ("What was the margin?", "select 41.27", {"The margin was 41.3%.": None, "41.27": True, "12%": False}),
        (
            "Which category sold most?",
            TOP.replace("limit 2", "limit 1"),
            {"Tents sold most.": True, "Tents, at $700,000.": True, "Tents, at $9.": False, "Boots sold most.": False},
        ),
        ("Which two sold most?", TOP, {"1. Tents\n2. Boots": True, "1. Boots\n2. Tents": False}),
        (
            "What was revenue by category?",
            f"select category, usd {FROM}",
            {
                "Packs: $156,500. Boots: $400,000. Tents: $700,000.": True,
                "Packs: $156,500. Boots: $700,000. Tents: $400,000.": False,
                "Tents: $700,000.": False,
            },
        ),
        (
            "What was revenue by month?",
            "select '2026-05-01', 500.5 union all select '2026-06-01', 700.5",
            {"May 2026: $500.50\nJune 2026: $700.50": True, "May 2026: $700.50\nJune 2026: $500.50": False},
        ),
        (
            "What were revenue and refunds?",
            "select 900.0 as revenue, 50.0 as refunds",
            {"Revenue was $900 and refunds were $50.": True, "Revenue was $50 and refunds were $900.": False},
        ),
        ("Show it all.", f"select * {FROM}", {"Tents, Boots and Packs.": None}),
        ("What was revenue?", "select null", {"Nothing.": None}),
    ],
)
def test_with_no_rubric_the_answer_is_graded_against_the_result(gateway, query, sql, answers):
    found = reference(gateway, eval := Eval(id="a", query=query, sql=sql))
    assert {answer: judge_result(found, Attempt(eval, episode(answer))).holds for answer in answers} == answers


def test_without_a_warehouse_an_eval_of_sql_alone_is_undecided(desk):
    desk.write("evals/a.yml", {"query": "What?", "sql": "select 1"})
    [result] = desk.run("--json --repeats 1").json
    assert (result["status"], result["criteria"][0]["reasons"]) == (
        "undecided",
        ["the reference query needs --warehouse"],
    )
