import shutil
import subprocess
import sys

import duckdb
import pytest

from benchouse_pipeline.board import run_rows
from benchouse_pipeline.board.printing import board_rows
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.reading import read_run
from benchouse_pipeline.board.tables import TABLES
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.grading.store import audits_file, verdicts_file
from benchouse_pipeline.runs.records import Usage
from tests.board.made_runs import START, TRAP, append_episode, query, write_run, write_state, write_verdicts

PUBLISH = (
    "import sys, pathlib; from benchouse_pipeline.home import Home;"
    "from benchouse_pipeline.board.publish import publish; publish(Home(pathlib.Path(sys.argv[1])))"
)


def everything_in(home):
    tables = [name for (name,) in query(home, "select table_name from duckdb_tables()")]
    return str([query(home, f"from {table}") for table in tables])


def test_scores_are_worked_out_from_the_verdicts(home):
    write_run(home, "RRR RRW TTR WWW", sql="RRR RWR RWW ???")
    assert publish(home) == home.leaderboard
    assert query(home, "select accuracy, pass_at_k, pass_hat_k, audit_coverage, rank from leaderboard") == [
        (0.5, 0.75, 0.25, 0.75, 1)
    ]
    assert query(home, "select tier, questions, round(accuracy, 2) from tier_scores") == [
        ("descriptive", 3, 0.67),
        ("diagnostic", 1, 0),
    ]
    assert query(home, "select trap, questions, accuracy, fell_for, questions_lost from trap_scores") == [
        (TRAP, 2, 0.5, 2, 1)
    ]
    assert query(home, "select quadrant, episodes, round(share * 9) from quadrants") == [
        ("correct", 4, 4),
        ("lucky", 2, 2),
        ("interpretation_failure", 2, 2),
        ("wrong", 1, 1),
    ]
    assert query(home, "select correct, quadrant, fell_for from episodes where question_id = 'q2'") == [
        (False, "interpretation_failure", [TRAP]),
        (False, "wrong", [TRAP]),
        (True, "lucky", []),
    ]
    assert query(home, "select kind, n, false_accepts, agreement from judge_calibration") == [
        ("overall", 500, 2, 0.99),
        ("number", 500, 2, 0.99),
    ]


def test_extra_repeats_estimate_the_seasons_k(home):
    write_run(home, "RRRW RWWW")
    publish(home)
    assert query(home, "select k, pass_at_k, pass_hat_k from runs") == [(3, 0.875, 0.125)]


def test_undecided_verdicts_are_not_right_and_make_the_score_a_range(home):
    write_run(home, "RR? RW? WW? RRR")
    publish(home)
    assert query(home, "select accuracy, accuracy_at_most, undecided from runs") == [(0.5, 0.75, 3)]
    assert query(home, "select count(*) from episodes where correct is null") == [(3,)]


def test_usage_that_is_not_reported_is_not_zero(home):
    write_run(home, "RRR", agent="mute")
    usage = Usage(input_tokens=100, output_tokens=10, cost_usd=0.25)
    folder = write_run(home, "RR.", episode={"usage": usage, "seconds": 2})
    append_episode(folder, question_id="q0", repeat=3, outcome="timeout", seconds=600)
    publish(home)
    columns = "input_tokens, cost_usd, round(cost_coverage, 2), median_seconds, p95_seconds, failed"
    assert query(home, f"select {columns} from runs") == [
        (None, None, 0, 0, 0, 0),
        (200, 0.5, 0.67, 2, 600, 1),
    ]


def test_refused_calls_are_counted_and_database_errors_are_not(home):
    trace = [ToolCall(tool="run_sql", error="no", refused=True), ToolCall(tool="run_sql", error="typo")]
    write_run(home, "RRR", episode={"trace": trace})
    publish(home)
    assert query(home, "select interventions, forbidden_attempts, unsafe_effects from runs") == [(3, 3, 0)]


def test_every_table_and_column_has_a_comment_even_with_no_runs(home):
    publish(home)
    comments = query(
        home,
        "select comment from duckdb_tables() union all select comment from duckdb_columns() where not internal",
    )
    assert len(comments) > 150
    assert all(comment for (comment,) in comments)
    assert query(home, "select format_version from about") == [(2,)]


def test_the_file_has_a_storage_format_that_duckdb_1_2_reads(home):
    publish(home)
    # The header's storage version: 64 is 1.0 and 65 is 1.2.
    assert int.from_bytes(home.leaderboard.read_bytes()[12:20], "little") <= 65


def test_nothing_private_reaches_the_file(home):
    call = ToolCall(tool="run_sql", argument="select private", result=QueryResult(columns=["private"], rows=[]))
    command = "/private/bin/benchouse run toy --agent '/private/a b/mine.yml' --judge=C:/private/j"
    model = "/private/models/small.gguf"
    write_run(home, "RWT", sql="RRR", model=model, episode={"trace": [call]}, receipt={"command": command})
    write_run(home, "RRR", model="maker/large", receipt={"command": "run --warehouse pg://me:private@host it's"})
    publish(home)
    assert "private" not in everything_in(home)
    assert query(home, "select command, model from runs") == [
        ("benchouse run toy --agent mine.yml --judge=j", "small.gguf"),
        ("run --warehouse URL it's", "maker/large"),
    ]


def test_a_judge_named_by_its_file_is_shown_without_the_path_and_still_ranks(home):
    write_run(home, "RRR", judge="C:/private/j.gguf", season_judge="C:/private/j.gguf")
    write_run(home, "RRR", agent="other", season_judge="C:/private/j.gguf")
    publish(home)
    assert "private" not in everything_in(home)
    assert query(home, "select judge, rank from leaderboard join seasons using (judge)") == [("j.gguf", 1)]


def test_a_sealed_season_names_no_trap_until_it_closes(home):
    write_run(home, "TTT RRR", receipt={"seed": None, "commitment": "c" * 64})
    publish(home)
    assert TRAP not in everything_in(home)
    assert query(home, "select distinct fell_for from episodes") == [(None,)]
    write_state(home, closed_at=START)
    publish(home)
    assert query(home, "select trap, fell_for from trap_scores") == [(TRAP, 3)]


def test_each_judge_keeps_its_own_rows(home):
    write_verdicts(write_run(home, "RRR WWW"), "RRR RRR", "maker/judge")
    publish(home)
    assert query(home, "select judge, accuracy from runs order by 1") == [
        ("maker/judge", 1),
        ("offline", 0.5),
    ]
    assert query(home, "select judge, attempts from leaderboard") == [("offline", 1)]


def test_a_resumed_run_is_read_again_and_the_cache_is_never_needed(home):
    folder = write_run(home, "RR.")
    publish(home)
    append_episode(folder, question_id="q0", repeat=3)
    publish(home)
    assert query(home, "select episodes from runs") == [(3,)]
    for kept in (home.cache / "board").iterdir():
        kept.write_bytes(kept.read_bytes()[:-20])
    publish(home)
    assert query(home, "select episodes from runs") == [(3,)]


def test_only_a_run_that_changed_is_scored_again_and_the_rows_are_the_same(home, monkeypatch):
    write_run(home, "RRR TTW", sql="RRR WWW")
    second = write_run(home, "RRR WWW")
    publish(home)
    read = []
    monkeypatch.setattr(run_rows, "read_run", lambda home, folder: read.append(folder) or read_run(home, folder))
    write_verdicts(second, "WWW RRR", "offline")
    publish(home)
    assert read == [second]
    from_cache = [query(home, f"from {table}") for table in TABLES.values() if table != "about"]
    shutil.rmtree(home.cache)
    publish(home)
    assert from_cache == [query(home, f"from {table}") for table in TABLES.values() if table != "about"]


DAMAGE = {
    "header garbled": lambda folder: folder.header.write_text("{"),
    "header lost": lambda folder: folder.header.unlink(),
    "header from the future": lambda f: f.header.write_text(f.header.read_text().replace(": 1,", ": 9,", 1)),
    "episodes garbled": lambda folder: folder.episodes_file.write_text('{"answer": "private"}\n'),
    "episodes lost": lambda folder: folder.episodes_file.unlink(),
    "episode twice": lambda folder: append_episode(folder, question_id="q0", repeat=1),
    "extra repeat": lambda folder: append_episode(folder, question_id="q0", repeat=9),
    "foreign episode": lambda folder: append_episode(folder, question_id="other", repeat=1),
    "verdicts garbled": lambda folder: verdicts_file(folder, "offline").write_bytes(b"\xff"),
    "verdicts twice": lambda f: shutil.copy(verdicts_file(f, "offline"), verdicts_file(f, "copy")),
    "audits garbled": lambda folder: audits_file(folder).write_text("[]"),
    "folder copied": lambda folder: shutil.copytree(folder.path, folder.path.with_name("run1 copy")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unreadable_run_is_named_and_the_last_board_stays(home, damage):
    write_run(home, "WWW", agent="second")
    best = write_run(home, "RRR", agent="first")
    publish(home)
    DAMAGE[damage](best)
    with pytest.raises(CheckFailed, match="run folder run1") as error:
        publish(home)
    assert "run0" not in str(error.value)
    assert "private" not in str(error.value)
    assert query(home, "select agent, rank from leaderboard") == [("first", 1), ("second", 2)]
    assert not list(home.root.glob(".building-*"))


def test_all_unreadable_runs_are_named_at_once(home):
    write_run(home, "RRR").header.write_text("")
    write_run(home, "RRR").episodes_file.write_text("x\n")
    with pytest.raises(CheckFailed, match=r"run0.*run1"):
        publish(home)


def test_a_run_that_is_just_starting_or_was_cut_mid_line_is_not_damage(home):
    with write_run(home, "RR.").episodes_file.open("a") as file:
        file.write('{"question_id": "q0", "rep')
    (home.runs / "starting").mkdir()
    publish(home)
    assert query(home, "select episodes from runs") == [(2,)]


@pytest.mark.parametrize("read_only", [True, False])
def test_the_board_updates_while_an_analyst_holds_it_open(home, read_only):
    write_run(home, "RRR", agent="early")
    publish(home)
    hold = (
        f"import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only={read_only}); print(flush=True);"
        "input(); print(c.execute('select count(*) from runs').fetchall())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", hold, home.leaderboard], **pipes) as analyst:
        analyst.stdout.readline()
        write_run(home, "RRR", agent="late")
        publish(home)
        assert len(board_rows(home)) == 2
        assert analyst.communicate("\n")[0].strip() == "[(1,)]"


def test_a_process_that_holds_the_last_board_open_still_reads_the_new_one(home):
    publish(home)
    with duckdb.connect(home.leaderboard, read_only=True):
        write_run(home, "RRR")
        publish(home)
        assert len(board_rows(home)) == 1


def test_two_processes_can_publish_at_once(home):
    for agent in "abc":
        write_run(home, "RRR WWW", agent=agent)
    publishers = [subprocess.Popen([sys.executable, "-c", PUBLISH, home.root]) for _ in range(2)]
    assert [publisher.wait() for publisher in publishers] == [0, 0]
    assert query(home, "select count(*) from episodes") == [(18,)]


def test_a_board_of_another_format_is_not_misread(home):
    publish(home)
    with duckdb.connect(home.leaderboard) as connection:
        connection.execute("update about set format_version = 99")
    with pytest.raises(CheckFailed, match="format 99"):
        board_rows(home)
