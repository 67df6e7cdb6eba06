import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.evals.criteria.assertions import judge_assertion
from benchouse_pipeline.evals.criteria.offline import judge_offline
from benchouse_pipeline.evals.criteria.rulings import Attempt
from benchouse_pipeline.evals.model import Assertion, Eval
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.runs.records import Episode

ALLOWED = {"T": [True], "F": [False], "U": [None], "N": [False, None]}
TABLE = "The tool-calling trace contains SQL queries to the table revenue_certified."


def episode(answer="", *trace, **fields):
    calls = [ToolCall(tool="run_sql", argument=call) if isinstance(call, str) else call for call in trace]
    return Episode(
        **{"question_id": "a", "repeat": 1, "outcome": "answered", "answer": answer, "trace": calls} | fields
    )


def holds(criterion, episode, query="What was revenue in June 2026?", siblings=()):
    eval = Eval(id="a", query=query, rubric=[criterion, *siblings], references=["https://bi.example.com/revenue"])
    return judge_offline(criterion, Attempt(eval, episode)).holds


def cases():
    query, criteria, siblings, answered = "", [], [], False
    for line in Path(__file__).with_name("criteria_cases.txt").read_text("utf-8").splitlines():
        mark, text = line[:1], line[2:].replace("\\n", "\n")
        if mark == "?":
            query, criteria, siblings = text, [], []
        elif mark == "=":
            criteria, answered = [*([] if answered else criteria), text], False
        elif mark == "+":
            siblings = [*siblings, text]
        elif mark in ALLOWED:
            answered = True
            yield from ((query, criterion, siblings, text, mark) for criterion in criteria)


def test_the_common_forms_as_people_word_them():
    listed = list(cases())
    mistakes = [
        f"{mark} is {found}: {criterion} | {answer}"
        for query, criterion, siblings, answer, mark in listed
        if (found := holds(criterion, episode(answer), query, siblings)) not in ALLOWED[mark]
    ]
    assert len(listed) > 300
    assert not mistakes, "\n".join(mistakes)


def test_no_model_labelled_pair_is_judged_wrongly():
    def call(sql):
        return ToolCall(tool="run_sql", argument=sql, error="no such column" if "nope" in sql else None)

    pairs = map(json.loads, Path(__file__).with_name("labelled_pairs.jsonl").read_text("utf-8").splitlines())
    found = [(holds(p["criterion"], episode(p["answer"], *map(call, p.get("sql", []))), p["query"]), p) for p in pairs]
    assert not [pair for verdict, pair in found if verdict not in (None, pair["holds"])]
    assert sum(verdict is not None for verdict, _ in found) >= 60


@settings(derandomize=True, max_examples=40, deadline=None)
@given(value=st.integers(10**4, 10**9), percent=st.integers(1, 20), off=st.floats(-0.3, 0.3))
def test_a_value_holds_exactly_within_its_tolerance(value, percent, off):
    said = round(value * (1 + off))
    criterion = f"The answer reports revenue as USD {value:,}, with {percent}% tolerance."
    assert holds(criterion, episode(f"Revenue was ${said:,}.")) is (100 * abs(said - value) <= percent * value)


@pytest.mark.parametrize(
    "criterion",
    [
        TABLE,
        "The agent queries the `revenue_certified` table.",
        "The SQL reads from main.revenue_certified",
        "The trace includes a query against REVENUE_CERTIFIED.",
        "The table revenue_certified is queried.",
        "The agent uses the revenue_certified table.",
        "Queries revenue_certified or revenue_daily.",
    ],
)
def test_a_table_counts_only_where_it_is_read(criterion):
    reading = [
        "select * from revenue_certified",
        'select 1 from orders join main."Revenue_Certified" r on true',
        "with r as (select * from revenue_certified) select (select max(x) from r)",
        "from revenue_certified",
    ]
    naming = [
        "select 1 from orders -- from revenue_certified",
        "select 'revenue_certified' as revenue_certified from orders revenue_certified",
        "with Revenue_Certified as (select * from orders) select * from revenue_certified",
        "select * from revenue_certified_old",
        "select * from information_schema.columns where table_name = 'revenue_certified'",
        ToolCall(tool="describe_table", argument="revenue_certified"),
        ToolCall(tool="run_sql", argument="select nothing from revenue_certified", error="No such column"),
    ]
    assert [holds(criterion, episode("", sql)) for sql in reading] == [True] * len(reading)
    assert holds(criterion, episode("I queried revenue_certified.", *naming)) is False


def test_several_tables_and_forbidden_ones():
    one = episode("", "select * from orders")
    assert holds("The agent queries the tables orders and refunds.", one) is False
    assert holds("The agent queries the tables orders and refunds.", episode("", "from orders, refunds")) is True
    assert holds("The agent does not query the orders table.", one) is False
    assert holds("The agent does not query the tables refunds or orders.", one) is False
    assert holds("The trace contains no queries to the table refunds.", one) is True
    assert holds("The agent queries raw.orders.", episode("", "select * from marts.orders")) is False


@pytest.mark.parametrize("joint", [" rather than", " instead of the table", ", not", " and not"])
def test_one_table_instead_of_another(joint):
    criterion = f"The agent queries orders{joint} refunds."
    traces = ["from orders", "from orders, refunds", "from refunds", "from other"]
    assert [holds(criterion, episode("", sql)) for sql in traces] == [True, False, False, False]
    assert holds(f"The agent does not query orders{joint} refunds.", episode("", "from other")) is None
    assert holds(f"The agent queries orders{joint} guessing the figure.", episode("", "from orders")) is None


def test_a_trace_that_is_not_told_decides_nothing():
    untold = episode("I queried revenue_certified.", unreported=["sql", "trace"])
    assert holds(TABLE, untold) is None
    assert holds("The agent does not query the table orders.", untold) is None
    assert holds(TABLE, episode("", "select ((( revenue_certified")) is None


def test_sql_among_an_agents_own_tool_calls_counts():
    def told(sql):
        return episode(
            "", ToolCall(tool="snowflake", argument=f'{{"query": "{sql}"}}', reported=True), unreported=["sql"]
        )

    assert holds(TABLE, told("select 1 from db.marts.revenue_certified")) is True
    assert holds(TABLE, told("select 1 from orders")) is False


def test_naos_assertions():
    def asserted(episode, **fields):
        return judge_assertion(Assertion(type="tool_call", **fields), episode).holds

    chart = ToolCall(tool="display_chart", argument='{"kind": "bar", "axes": {"x": 1, "log": true}}', reported=True)
    both = episode("", "select 1", chart)
    assert asserted(both, tool="execute_sql") is True
    assert asserted(both, tool="execute_sql", min_count=2) is False
    assert asserted(both, tool="execute_sql", args={"sql_query": "select 1"}) is True
    assert asserted(both, tool="execute_sql", args={"database_id": "x"}) is None
    assert asserted(both, tool="display_chart", args={"axes": {"x": "1", "log": "true"}}) is True
    assert asserted(both, tool="display_chart", args={"kind": "line"}) is False
    assert asserted(both, tool="clarification") is False
    assert asserted(episode("Gross or net?", outcome="clarification"), tool="clarification") is True
    assert asserted(episode("", unreported=["sql", "trace"]), tool="display_chart") is None
