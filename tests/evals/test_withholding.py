import json

import pytest

from benchouse_pipeline.evals.criteria.rulings import Attempt
from benchouse_pipeline.evals.criteria.withholding import Withholding
from benchouse_pipeline.evals.model import Eval
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.runs.records import Episode

EVAL = Eval(id="a", query="Who owed over 5,000 in June 2026?", rubric=["The SQL keeps only the status 'open'."])
ROWS = [
    ["Zanzibar O'Neil", 7391864, -1234.5678, "1984-03-17T00:00:00", [88231, "Quito"], "open"],
    ["NZ", 5000, 1, "2026-06-01", None, "00417"],
]
SEEN = ToolCall(tool="run_sql", argument="select * from customers", result=QueryResult(columns=[*"abcdef"], rows=ROWS))


def sent(argument, tool="run_sql", earlier=SEEN):
    call = ToolCall(tool=tool, argument=argument, reported=earlier.reported)
    episode = Episode(question_id="a", repeat=1, outcome="answered", answer="", trace=[earlier, call])
    return Withholding(Attempt(EVAL, episode)).argument(call)


@pytest.mark.parametrize(
    ("sql", "secret"),
    [
        ("owed = 7391864", "739"),
        ("owed in (2,7391864.0)", "739"),
        ("owed = '7391864'", "739"),
        ("owed = 7_391_864", "391"),
        ("owed > 7.39e6", "39"),
        ("owed > 7400000", "74"),
        ("x = -1234.57", "1234"),
        ("x/1234", "1234"),
        ("id = 88231", "882"),
        ("id = 417", "417"),
        ("true order by 1, 7391864", "739"),
        ("name = 'Zanzibar O''Neil'", "Neil"),
        ("lower(name) like 'zanzi%'", "zanz"),
        ("name ~ 'Quito|Lima'", "Quito"),
        ("name = $$Quito$$", "Quito"),
        ('country = "NZ"', "NZ"),
        ("born = date '1984-03-17'", "1984"),
        ("true -- it's Quito\n and owed = 7391864", "739"),
        ("true /* Quito */", "Quito"),
        ("x in (select y as quito_total order by quito_total)", "quito"),
        ("name = 'Quito", "Quito"),
        (r"name = 'O\'Neil' or city = 'Quito'", "Quito"),
        ('city like "%Quito%"', "Quito"),
        ("true # Quito", "Quito"),
    ],
)
def test_a_copied_value_is_withheld_however_it_is_written(sql, secret):
    sql = f"select * from customers where {sql}"
    for shown in (sent(sql), sent(json.dumps({"query": sql}), "snowflake")):
        assert secret not in shown
        assert "from customers where" in shown


def test_what_was_not_copied_or_is_in_the_eval_is_sent():
    sql = """select date_trunc('month', day), round(100.0 * "t2"."x", 2) as share from t2 where status = 'open'
    and owed > 5000 and day >= '2026-06-01' and day < '2026-07-01' group by 1 order by 2 desc, 1 limit 10"""
    assert sent(sql) == sql


def test_other_tools_arguments_outputs_and_errors():
    shown = sent(json.dumps({"kind": "line", "title": "With Zanzibar from May", "data": {"NZ": 7391864}}), "chart")
    assert json.loads(shown) == {"kind": "line", "title": "[withheld]", "data": {"[withheld]": "[withheld]"}}
    for field in ("output", "error"):
        earlier = ToolCall(tool="search", reported=True, **{field: "Quito owes 7,391,864"})
        assert sent("select 7391864, 'Quito', 'Lima'", earlier=earlier) == "select [withheld], '[withheld]', 'Lima'"


def test_after_a_result_that_was_not_reported_only_the_evals_own_values_are_sent():
    untold = ToolCall(tool="run_sql", argument="select * from customers", reported=True)
    assert sent("select 7391864, 'Quito', 5000, 'open'", earlier=untold) == (
        "select [withheld], '[withheld]', 5000, 'open'"
    )
