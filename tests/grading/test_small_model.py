"""A real, small model as a judge, served by llama.cpp and asked through the real SDK. It needs micromamba."""

from types import SimpleNamespace

import anthropic
import pytest

from benchouse_pipeline.grading.calibration import calibrate
from benchouse_pipeline.grading.cases.built_in import built_in_questions
from benchouse_pipeline.grading.cases.perturb import perturbed_cases
from benchouse_pipeline.grading.judges import find_judge
from benchouse_pipeline.grading.llm import calls, prompt
from benchouse_pipeline.grading.llm import judge as llm
from benchouse_pipeline.home import Home
from tests.support.local_model import MODEL, local_model

pytestmark = pytest.mark.integration

KEY = "none"


@pytest.fixture(scope="module")
def url():
    with local_model() as address:
        yield address


def first_words(url, text):
    with anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0) as client:
        reply = client.messages.create(model=MODEL, max_tokens=10, messages=[{"role": "user", "content": text}])
    return reply.content[0].text


def test_a_small_model_is_measured_and_refused(url, tmp_path, monkeypatch):
    # So that the refusal is the model's doing, and not that of a broken conversion.
    assert "Paris" in first_words(url, "What is the capital of France?")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(calls, "CONCURRENCY", 1)
    monkeypatch.setattr(prompt, "MAX_TOKENS", 60)
    # At temperature 0 another attempt would only repeat the first, and a model on two cores is slow.
    monkeypatch.setattr(llm, "ATTEMPTS", 1)
    monkeypatch.setattr(llm, "REQUEST_SECONDS", 900)
    labels = [case for case in perturbed_cases(built_in_questions()) if case.golden.kind == "label" and case.answer]
    cases = [case for correct in (True, False) for case in [each for each in labels if each.correct is correct][:4]]
    judge = find_judge(MODEL, Home(tmp_path), base_url=url)
    judgements = judge.judge(cases)
    measured = calibrate(SimpleNamespace(name=MODEL, judge=lambda *_: judgements), cases)
    print(measured.model_dump_json(indent=1), *(judgement.reason for judgement in judgements), sep="\n")
    assert measured.overall.n == 8 and measured.refused
    assert not any("provider" in judgement.reason or "no reply" in judgement.reason for judgement in judgements)
