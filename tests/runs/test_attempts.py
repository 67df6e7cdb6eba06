from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from benchouse_pipeline.agents.controls import ControlSpec
from benchouse_pipeline.agents.outages import Outage, with_retries
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.runs import runner
from benchouse_pipeline.runs.attempts import attempt_numbers, attempts_made, new_attempt
from benchouse_pipeline.runs.exam import Sample
from benchouse_pipeline.runs.runner import RunIncomplete
from benchouse_pipeline.runs.store import run_folders
from tests.support.toy_runs import scripted


@pytest.fixture
def sealed(bench):
    return bench.season(seed=None, commitment="c" * 64)


def answers(task):
    return "Five."


def never(task):
    raise AssertionError("a refused agent was asked")


def raises(error):
    def call(*task):
        raise error

    return call


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        (scripted(never), {"fresh": True}),
        (scripted(never, build="2"), {}),
        (scripted(never, name="VENDOR"), {}),
        (scripted(never, name="other", entrant="Vendor"), {}),
        (scripted(never), {"sample": Sample(1)}),
    ],
)
def test_a_sealed_season_allows_an_entrant_one_run(sealed, spec, options):
    first = sealed.run(scripted(answers))
    with pytest.raises(BadInput, match=f"attempts: allows 1 .*{first.path.name}"):
        sealed.run(spec, **options)
    assert run_folders(sealed.home) == [first] == [sealed.run(scripted(never))]
    sealed.run(scripted(answers, name="rival"))


def test_trials_and_abandoned_runs_count_and_resuming_does_not(sealed):
    sealed.season(attempts=2)
    trial = sealed.run(scripted(answers), sample=Sample(1))
    with pytest.raises(RunIncomplete):
        sealed.run(scripted(answers), max_episodes=1)
    with pytest.raises(BadInput, match="has made 2"):
        sealed.run(scripted(never, build="2"))
    entry = sealed.run(scripted(answers))
    assert attempt_numbers([entry.run(), trial.run()]) == {trial.path.name: 1, entry.path.name: 2}


def test_controls_drift_runs_and_open_seasons_have_no_cap(sealed):
    entry = sealed.run(scripted(answers))
    for _ in range(2):
        sealed.run(ControlSpec(name="silent"), fresh=True)
        drift = sealed.run(scripted(answers), purpose="drift", fresh=True)
    assert (drift.run().purpose, sealed.run(scripted(never))) == ("drift", entry)
    assert attempts_made(sealed.home, "toy", "vendor") == [entry.path.name]
    assert sealed.season(seed=7, commitment=None).run(scripted(answers), fresh=True) != entry


@pytest.mark.parametrize(
    ("answer", "attempts"),
    [
        (raises(CheckFailed("the key was refused")), 0),
        (lambda task: with_retries(raises(Outage("no connection")), task, 2), 0),
        (lambda task: with_retries(raises(Outage("it hung up", seen=True)), task, 0), 1),
        (lambda task: with_retries(str, task, 0) + raises(CheckFailed("the key has expired"))(), 1),
        (lambda task: task.meter.record(None, 1) or raises(CheckFailed("out of credit"))(), 1),
    ],
)
def test_only_a_question_that_may_have_been_seen_costs_the_attempt(sealed, answer, attempts):
    with pytest.raises(RunIncomplete):
        sealed.run(scripted(answer))
    assert len(attempts_made(sealed.home, "toy", "vendor")) == attempts


def test_a_run_that_was_never_asked_cannot_be_kept_as_a_spare(sealed):
    with pytest.raises(RunIncomplete):
        sealed.run(scripted(raises(CheckFailed("the key was refused"))))
    sealed.run(scripted(answers, build="2"))
    with pytest.raises(BadInput, match="attempts"):
        sealed.run(scripted(never))
    with pytest.raises(BadInput, match="attempts"), new_attempt(sealed.home, sealed.proved.season, "vendor"):
        raise AssertionError("an import was let in")


def test_of_runs_that_start_together_one_gets_the_attempt(sealed, monkeypatch):
    all_checked, check, asked = Barrier(4), runner.check_series, set()
    monkeypatch.setattr(runner, "check_series", lambda *a, **k: (check(*a, **k), all_checked.wait(60)))
    specs = [scripted(lambda task, n=n: asked.add(n) or "Five.", build=str(n)) for n in range(4)]
    with ThreadPoolExecutor(4) as threads:
        errors = [future.exception() for future in [threads.submit(sealed.run, spec) for spec in specs]]
    assert (len(asked), sum(isinstance(error, BadInput) for error in errors)) == (1, 3)


def test_a_trial_cannot_take_the_last_attempt(sealed):
    with pytest.raises(BadInput, match="a trial is never ranked, and would be the last attempt of 'vendor'"):
        sealed.run(scripted(never), sample=Sample(1))
    assert sealed.run(scripted(answers)).episode_count()
