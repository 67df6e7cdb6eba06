"""Both model kinds on a real model, behind a server that is not ours. The model is far too small to be right."""

from types import SimpleNamespace

import pytest

from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.grading.sql_audit.audit import audit_run
from benchouse_pipeline.runs.exam import Sample
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.local_model import MODEL, local_model
from tests.support.toy_runs import Bench

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def server():
    with local_model() as url:
        yield SimpleNamespace(url=url)


@pytest.fixture(params=[Bench.anthropic_agent, Bench.openai_agent], ids=["anthropic", "openai"])
def agent(request, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    return lambda bench: request.param(bench, server, model=MODEL, max_tokens=48)


def test_a_trial_is_completed_graded_and_audited(agent, tmp_path):
    bench = Bench(tmp_path)
    folder = bench.run(agent(bench), sample=Sample(2), concurrency=1)
    episodes = list(folder.episodes())
    print(*episodes, sep="\n")
    assert (len(episodes), folder.run().provider) == (2, "local")
    for episode in episodes:
        assert episode.answer or episode.error == "the reply was cut off at max_tokens"
        assert episode.usage.input_tokens > 300 and episode.usage.output_tokens > 0 and episode.usage.cost_usd is None
    assert len(grade_run(bench.home, bench.proved, folder, "offline").verdicts) == 2
    assert len(audit_run(bench.proved, folder).audits) == 2


def test_a_context_too_small_for_the_prompt_is_no_wrong_answer(agent, tmp_path):
    bench = Bench(tmp_path).bank(handbook="Revenue is in dollars. " * 1000)
    with pytest.raises(RunIncomplete, match=r"after 0 of 6 episodes.*do not fit the model"):
        bench.run(agent(bench), concurrency=1)
