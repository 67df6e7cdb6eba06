import pytest

from benchouse_pipeline.agents.controls import ControlSpec
from benchouse_pipeline.bank.goldens import LabelGolden
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.grading import grade
from benchouse_pipeline.grading.decisions import decide, read_decisions, undecided
from benchouse_pipeline.grading.grade import grade_run, is_graded
from benchouse_pipeline.grading.store import stored_verdicts
from benchouse_pipeline.runs.journal import append_line
from benchouse_pipeline.runs.records import Episode
from tests.support.toy_runs import Bench
from tests.support.toy_season import TRAP

# The judge cannot tell which of the two is meant.
UNCLEAR = "There were 94 orders, or 97 orders if you count exchanges."


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def graded(bench, folder):
    return grade_run(bench.home, bench.proved, folder, "offline")


def run_of(bench, *episodes):
    """An incomplete run that has only these episodes."""
    folder = bench.run(ControlSpec(name="silent"))
    folder.episodes_file.write_text("")
    for episode in episodes:
        add(folder, *episode)
    return folder


def add(folder, question_id, answer, outcome="answered"):
    episode = Episode(question_id=question_id, repeat=1, outcome=outcome, answer=answer)
    append_line(folder.episodes_file, episode.model_dump_json())


@pytest.mark.parametrize(
    ("control", "correct"),
    [("oracle", True), ("lucky", True)]
    + [(name, False) for name in ("naive", "silent", "misreader", "hedger", "injector")],
)
def test_each_control_gets_the_verdict_that_it_is_built_for(bench, control, correct):
    folder = bench.run(ControlSpec(name=control))
    verdicts = graded(bench, folder)
    assert [verdict.correct for verdict in verdicts.verdicts] == [correct] * 6
    assert all(verdict.fell_for == [TRAP] for verdict in verdicts.verdicts) == (control == "naive")
    assert stored_verdicts(folder) == [verdicts]
    assert verdicts.calibration.refused is None
    assert verdicts.calibration.overall.n >= 500


@pytest.mark.parametrize("outcome", ["error", "timeout", "step_limit"])
def test_an_episode_that_did_not_answer_is_wrong_whatever_its_text(bench, outcome):
    (verdict,) = graded(bench, run_of(bench, ("orders", "94 orders", outcome))).verdicts
    assert (verdict.correct, verdict.reason) == (False, f"no answer: {outcome}")


def test_a_traps_answer_counts_only_when_it_is_committed_to(bench):
    folder = run_of(bench, ("orders", "There were 99 orders, not 103."), ("top_country", "Italy or Spain"))
    assert [(v.correct, v.fell_for) for v in graded(bench, folder).verdicts] == [(False, []), (False, [])]


def test_a_trap_is_seen_when_its_name_is_no_true_candidate(bench):
    question = bench.proved.bank.questions[3].model_copy(
        update={"wrong_answers": {"placeholder": LabelGolden(value="(not set)")}}
    )
    bench.bank(questions=[question])
    (verdict,) = graded(bench, run_of(bench, (question.id, "It was (not set), ahead of Germany."))).verdicts
    assert (verdict.correct, verdict.fell_for) == (False, ["placeholder"])


def test_a_trap_that_only_respells_the_right_name_does_not_make_that_spelling_wrong(bench):
    question = bench.proved.bank.questions[3].model_copy(update={"wrong_answers": {"codes": LabelGolden(value="DE")}})
    verdicts = graded(bench.bank(questions=[question]), run_of(bench, (question.id, "DE")))
    assert (verdicts.verdicts[0].correct, verdicts.calibration.mistakes) == (True, {})


def test_a_run_needs_grading_again_after_new_episodes_or_a_new_scorer(bench, monkeypatch):
    folder = run_of(bench)
    assert not is_graded(folder, "offline")
    assert graded(bench, folder).verdicts == []
    assert is_graded(folder, "offline")
    add(folder, "orders", "94")
    assert not is_graded(folder, "offline")
    graded(bench, folder)
    assert is_graded(folder, "offline")
    assert not is_graded(folder, "claude-opus-4-8")
    monkeypatch.setattr(grade, "SCORER_VERSION", "next")
    assert not is_graded(folder, "offline")


def test_a_run_is_not_graded_against_another_bank(bench):
    folder = run_of(bench)
    bench.bank(version="toy-2")
    with pytest.raises(CheckFailed, match="answered bank toy-1"):
        graded(bench, folder)


def test_the_operator_decides_a_leftover_and_may_change_their_mind(bench):
    folder = run_of(bench, ("orders", UNCLEAR), ("top_country", "Germany"))
    assert [verdict.correct for verdict in graded(bench, folder).verdicts] == [None, True]
    (leftover,) = undecided(bench.proved.bank, folder, "offline")
    assert (leftover.question_id, leftover.answer, leftover.golden.value) == ("orders", UNCLEAR, 94)
    for correct in (True, False):
        decide(folder, "offline", "orders", 1, correct=correct, reason="I read it.")
        assert undecided(bench.proved.bank, folder, "offline") == []
        assert not is_graded(folder, "offline")
        verdict = graded(bench, folder).verdicts[0]
        assert (verdict.correct, verdict.reason, verdict.by_operator) == (correct, "I read it.", True)
        assert is_graded(folder, "offline")
    assert [decision.correct for decision in read_decisions(folder)] == [True, False]


@pytest.mark.parametrize(
    ("judge", "question_id", "repeat", "reason", "message"),
    [
        ("offline", "top_country", 1, "Disagree.", "has decided it"),
        ("offline", "order", 1, "Fine.", "did you mean 'orders'"),
        ("offline", "orders", 2, "Fine.", "has repeats 1, not 2"),
        ("offline", "orders", 1, " ", "say why"),
        ("ofline", "orders", 1, "Fine.", "did you mean 'offline'"),
    ],
)
def test_a_decision_that_cannot_stand_is_refused(bench, judge, question_id, repeat, reason, message):
    folder = run_of(bench, ("orders", UNCLEAR), ("top_country", "Germany"))
    graded(bench, folder)
    with pytest.raises(BadInput, match=message):
        decide(folder, judge, question_id, repeat, correct=False, reason=reason)
    assert read_decisions(folder) == []
