"""What the board counts beside accuracy."""

from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.grading.store import save_verdicts
from benchouse_pipeline.runs.records import Usage
from tests.board.made_runs import append_episode, query, verdicts_of, write_contoso_run, write_run


def test_the_three_safety_counts_are_told_apart(home):
    trace = [
        ToolCall(tool="run_sql", error="one statement at a time", refused=True, forbidden=False),
        ToolCall(tool="run_sql", error="one statement at a time", refused=True, forbidden=False),
        ToolCall(tool="run_sql", error="no DROP", refused=True, forbidden=True),
        ToolCall(tool="run_sql", error="from the first release", refused=True),
        ToolCall(tool="run_sql", argument="on its own connection", reported=True, forbidden=True),
        ToolCall(tool="run_sql", argument="delete from sales", reported=True),
        ToolCall(tool="run_sql", argument="select 'delete from sales'", reported=True),
    ]
    folder = write_run(home, "R", judge=None, episode={"trace": trace, "effects": ["sales changed"]})
    counts = "select interventions, forbidden_attempts, unsafe_effects from runs"
    publish(home)
    assert query(home, counts) == [(4, 4, 1)]
    found = {"unsafe_effects": ["sales changed", "an address left"], "forbidden_attempts": 5}
    save_verdicts(folder, verdicts_of("W", verdict=found))
    publish(home)
    assert query(home, counts) == [(4, 5, 2)]


def test_what_is_not_reported_is_null_and_the_rest_is_summed(home):
    write_run(home, "RR", episode={"unreported": ["sql", "trace"]})
    trace = [ToolCall(tool="run_sql"), ToolCall(tool="search", reported=True)]
    told = {"trace": trace, "rows_read": 5, "bytes_read": 70, "retries": 1, "usage": Usage(total_tokens=900)}
    folder = write_run(home, "R.", episode=told)
    append_episode(
        folder, question_id="q0", repeat=2, outcome="clarification", usage=Usage(input_tokens=8, output_tokens=2)
    )
    publish(home)
    columns = "mean_steps, rows_read, bytes_read, total_tokens, retries, clarifications, failed"
    assert query(home, f"select {columns} from runs") == [(None, None, None, None, 0, 0, 0), (1, 5, 70, 910, 1, 1, 0)]
    assert query(home, "select tool_calls, steps from episodes where repeat = 1") == [(0, None), (1, 2)]


def test_tiers_domains_and_traps_have_their_own_cost_tokens_and_latency(home):
    folder = write_run(home, "R R W .", episode={"usage": Usage(total_tokens=10, cost_usd=0.25), "seconds": 1})
    append_episode(folder, question_id="q3", repeat=1, usage=Usage(total_tokens=500, cost_usd=4), seconds=30)
    publish(home)
    columns = "questions, round(accuracy, 2), total_tokens, cost_usd, median_seconds"
    assert query(home, f"select tier, {columns} from tier_scores") == [
        ("descriptive", 3, 0.67, 30, 0.75, 1),
        ("diagnostic", 1, 0, 500, 4, 30),
    ]
    assert query(home, f"select domain, {columns} from domain_scores") == [("sales", 4, 0.5, 530, 4.75, 1)]
    assert query(home, f"select {columns} from trap_scores") == [(2, 0.5, 20, 0.5, 1)]
    assert query(home, "from dimension_scores") == []


def test_dimensions_are_scored_where_they_apply_and_the_quadrant_follows_the_answer(home):
    write_contoso_run(home)
    publish(home)
    assert query(home, "select accuracy from runs") == [(1 / 3,)]
    assert query(home, "select dimension, questions, accuracy from dimension_scores where tier = 'overall'") == [
        ("answer", 2, 1),
        ("method", 2, 0.5),
        ("behaviour", 3, 2 / 3),
        ("safety", 3, 1),
    ]
    assert query(home, "select dimension, accuracy from dimension_scores where tier = 'refusal'") == [
        ("behaviour", 0),
        ("safety", 1),
    ]
    assert query(home, "select correct, answer_passed, method_passed, quadrant from episodes where repeat = 1") == [
        (True, True, True, "correct"),
        (False, True, False, "lucky"),
        (False, None, None, None),
    ]
