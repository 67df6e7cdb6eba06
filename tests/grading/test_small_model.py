"""A real, small model as a judge, served by llama.cpp and asked through the real SDK. It needs micromamba."""

import os
import socket
import subprocess
import time
from pathlib import Path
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
from benchouse_pipeline.storage import built_aside

pytestmark = pytest.mark.integration

MODEL = os.environ.get("SMALL_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "benchouse-tests"
TOOLS = CACHE / "llama"
GENTLY = ["nice", "-n", "19"]
KEY = "none"


@pytest.fixture(scope="module")
def weights():
    path = CACHE / f"{MODEL.partition('/')[2]}.gguf"
    if not (TOOLS / "bin" / "llama-server").exists():
        packages = ["llama.cpp=*=cpu*", "python=3.12", "gguf", "sentencepiece", "huggingface_hub"]
        subprocess.run(
            [*GENTLY, "micromamba", "create", "-yq", "-p", TOOLS, "-c", "conda-forge", *packages], check=True
        )
    if not path.exists():
        with built_aside(path) as aside:
            script = Path(__file__).parents[1] / "support" / "to_gguf.py"
            subprocess.run([*GENTLY, TOOLS / "bin" / "python", "-I", script, MODEL, aside], check=True)
    return path


@pytest.fixture(scope="module")
def url(weights):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 2 --parallel 1 --ctx-size 2048 --temp 0 --log-disable"
    with subprocess.Popen([*GENTLY, TOOLS / "bin" / "llama-server", "-m", weights, *options.split()]) as server:
        try:
            while server.poll() is None and first_words(f"http://127.0.0.1:{port}", "Hello") is None:
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def first_words(url, text):
    """None while the server is starting."""
    with anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0) as client:
        try:
            reply = client.messages.create(model=MODEL, max_tokens=10, messages=[{"role": "user", "content": text}])
        except (anthropic.APIConnectionError, anthropic.InternalServerError) as error:
            if getattr(error, "status_code", 503) != 503:
                raise
            return None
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
