"""The `cortex` kind, against a stand-in."""

import pytest

from benchouse_pipeline.agents.cortex_rows import decoded, in_words
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.runs.records import Usage
from tests.support import hosted_stand_in
from tests.support.cortex_stand_in import CortexStandIn, suggests, writes
from tests.support.hosted_stand_in import HANGS_UP, Reply
from tests.support.toy_season import HANDBOOK

bench, toy_folder = hosted_stand_in.bench, hosted_stand_in.toy_folder

ORDERS = 'FROM BENCHOUSE.SHOPIFY."ORDER" WHERE NOT TEST'
BY_COUNTRY = f"SELECT COUNTRY, SUM(TOTAL_PRICE) AS REVENUE {ORDERS} GROUP BY COUNTRY ORDER BY REVENUE DESC NULLS LAST"
SQL = {
    "revenue": f"SELECT SUM(TOTAL_PRICE) AS TOTAL_REVENUE {ORDERS}",
    "orders": f"SELECT COUNT(*) AS ORDER_COUNT {ORDERS}",
    "refund_rate": f"SELECT COUNT_IF(REFUNDED) * 100.0 / NULLIF(COUNT(*), 0) AS REFUND_PERCENTAGE {ORDERS}",
    "top_country": f"{BY_COUNTRY} LIMIT 1",
    "top_countries": f"{BY_COUNTRY} LIMIT 3",
    "revenue_by_country": BY_COUNTRY,
}


def cortex(bench, blocks=None, **options):
    return CortexStandIn(bench.proved.warehouse, lambda prompt: blocks or writes("SELECT 9 AS N"), **options)


@pytest.mark.parametrize(
    ("condition", "right"), [("NOT TEST", True), pytest.param("TRUE", False, marks=pytest.mark.integration)]
)
def test_its_rows_are_an_answer_that_the_judge_can_read_and_its_sql_is_audited(bench, condition, right):
    def model(prompt):
        return writes(SQL[bench.question_in(prompt).id].replace("NOT TEST", condition))

    with CortexStandIn(bench.proved.warehouse, model, polls=1, partition_rows=3) as server:
        assert bench.scores(bench.agent(server)) == dict.fromkeys(SQL, (right, right))


def test_what_snowflake_is_sent(bench):
    model = "{name: shop, tables: [{name: t, base_table: {schema: s, table: t}, dimensions: [{name: d, expr: d}]}]}"
    bench.write("model.yaml", model)
    with cortex(bench) as server:
        settings = {"warehouse": "small_wh", "role": '"Reader"', "auth": "OAuth"}
        episode = bench.ask(server, semantic_view=None, semantic_model="model.yaml", **settings)
    question, statement = server.requests("POST")
    [message] = question.body["messages"]
    assert HANDBOOK in message["content"][0]["text"]
    assert question.body["semantic_model"] == model
    assert question.headers["X-Snowflake-Authorization-Token-Type"] == "OAUTH"
    assert (statement.body["warehouse"], statement.body["role"]) == ("SMALL_WH", "Reader")
    assert statement.body["parameters"] == {"timezone": "UTC"}
    assert (episode.answer, episode.usage, episode.unreported) == ("N: 9", Usage(), ["trace"])


@pytest.mark.parametrize("name", ["suggestions", "suggestion"])
def test_suggestions_are_a_clarification(bench, name):
    text, _ = suggests("That is ambiguous.")
    with cortex(bench, [text, {"type": name, name: ["Gross?", "Net?"]}, {"type": "new"}]) as server:
        episode = bench.ask(server)
    assert (episode.outcome, episode.answer) == ("clarification", "That is ambiguous.\n- Gross?\n- Net?")


def test_text_alone_is_its_answer(bench):
    with cortex(bench, [{"type": "text", "text": "The data has no ages."}]) as server:
        assert bench.ask(server).answer == "The data has no ages."


ASK, SUBMIT, POLL = "analyst/message", "POST /api/v2/statements", "GET /api/v2/statements"
FAILURES = [
    *((ASK, Reply({}, status), "outage") for status in (429, 500, 503, 504)),
    *((ASK, Reply({}, status), "stops") for status in (400, 401, 403, 404)),
    (ASK, HANGS_UP, "outage"),
    (ASK, Reply(b"<html>Sign in</html>"), "stops"),
    (ASK, Reply({"message": {"role": "analyst", "content": []}}), "error"),
    (SUBMIT, Reply({}, 500), "outage"),
    (SUBMIT, Reply({}, 400), "stops"),
    (POLL, Reply({}, 429), "outage"),
    (POLL, Reply({"code": "000904", "message": "invalid identifier"}, 422), "error"),
    (POLL, Reply({"code": "000630"}, 408), "error"),
    (POLL, Reply({"code": "000606", "message": "No active warehouse selected"}, 422), "stops"),
    (POLL, Reply({"code": "090073", "message": "resource monitor has exceeded its quota"}, 422), "stops"),
]


@pytest.mark.parametrize(("where", "fault", "fate"), FAILURES)
def test_whose_fault_each_failure_is(bench, where, fault, fate):
    with cortex(bench) as server:
        server.fail_once(where, fault)
        assert bench.fate(server) == fate
    assert len(server.requests(ASK)) == (2 if (where, fate) == (ASK, "outage") else 1)


def test_sql_that_fails_is_kept_with_its_error(bench):
    with cortex(bench, writes("SELECT TYPO")) as server:
        [call] = bench.ask(server).trace
    assert (call.argument[:11], call.dialect, "TYPO" in call.error) == ("SELECT TYPO", "snowflake", True)


def test_only_a_query_is_run(bench):
    with cortex(bench, writes("-- select\n/* with */ DROP TABLE T")) as server:
        assert "not a query" in bench.ask(server).error
    assert server.requests("statements") == []


def test_a_query_is_cancelled_at_the_time_limit(bench, monkeypatch):
    with cortex(bench, polls=10**6) as server:
        # The episode's time runs out with the second poll.
        monkeypatch.setattr(Clock, "left", property(lambda clock: 60 - 30 * len(server.requests(POLL))))
        assert bench.ask(server).outcome == "timeout"
    assert len(server.requests("/cancel")) == 1
    assert server.requests(SUBMIT)[0].body["timeout"] == 61


def test_partitions_are_fetched_only_up_to_the_limit_of_rows(bench):
    with cortex(bench, writes("SELECT * FROM RANGE(5000)"), partition_rows=600) as server:
        episode = bench.ask(server)
    assert episode.trace[0].result.rows == [[n] for n in range(1000)]
    assert len(server.requests("partition=")) == 1
    assert episode.answer.endswith("| 99 |\n\nMore rows follow.")


@pytest.mark.parametrize(
    ("cell", "column_type", "value"),
    [
        ("12345678901234567890", "FIXED", 12345678901234567890),
        ("-0.074200", "fixed", -0.0742),
        ("NaN", "real", "NaN"),
        ("00501", "text", "00501"),
        (None, "fixed", None),
        ("false", "boolean", False),
        ("18262", "date", "2020-01-01"),
        ("-1", "date", "1969-12-31"),
        ("99999999999", "date", "99999999999"),
        ("82919.000000000", "time", "23:01:59"),
        ("1611871777.123456789", "timestamp_ntz", "2021-01-28T22:09:37.123456"),
        ("1611871777.000000000", "timestamp_ltz", "2021-01-28T22:09:37+00:00"),
        ("1616173619.000000000 960", "timestamp_tz", "2021-03-19T09:06:59-08:00"),
        ('{\n "a": [1]\n}', "variant", {"a": [1]}),
    ],
)
def test_cells_are_decoded_by_their_type(cell, column_type, value):
    assert repr(decoded(cell, column_type)) == repr(value)


def test_rows_in_words():
    rows = [["2026-05-01T00:00:00", "a|b\nc", 0.0000012], [None, "d", 1e17]]
    assert in_words(QueryResult(columns=["ORDER_MONTH", "NAME", "RATE"], rows=rows)).splitlines() == [
        "| Order month | Name | Rate |",
        "| --- | --- | --- |",
        "| 2026-05-01 | a/b c | 0.0000012 |",
        "| none | d | 100000000000000000 |",
    ]
    assert in_words(QueryResult(columns=["N"], rows=[])) == "The query returned no rows."
