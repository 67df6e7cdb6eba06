"""What must stay as it is, or a paid run would not resume."""

from types import SimpleNamespace

import pytest

from benchouse_pipeline.agents.analyst import system_prompt
from benchouse_pipeline.agents.anthropic_agent import AnthropicSpec
from benchouse_pipeline.agents.models import canonical_model
from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.home import SHIPPED
from benchouse_pipeline.runs.identity import Series
from tests.support.toy_runs import Bench


def test_released_fingerprints_and_run_names_stand(tmp_path):
    bench = Bench(tmp_path)
    sonnet = AnthropicSpec(name="sonnet", kind="anthropic", model="claude-sonnet-4-6", max_episodes=5, entrant="us")
    mine = bench.python_agent("def answer(question, tools): return ''\n")
    found = [(spec.fingerprint()[:12], Series.of(bench.home, bench.proved, spec, None).name) for spec in (sonnet, mine)]
    assert found == [("bbf4d76b3500", "toy-sonnet-03ac84a33d"), ("02c2eab72ca2", "toy-mine-9f3f34923a")]
    assert (sonnet.model_provider(), sonnet.version()) == ("anthropic", "reference analyst 1")


@pytest.mark.parametrize(("engine", "name"), [("duckdb", "DuckDB"), ("sqlite", "SQLite"), ("postgres", "PostgreSQL")])
def test_the_prompt_names_the_engine(engine, name):
    prompt = system_prompt(SimpleNamespace(engine=engine, max_steps=9, handbook="Made with DuckDB."))
    assert f"the company's {name} warehouse" in prompt and "Made with DuckDB." in prompt


@pytest.mark.parametrize(
    ("canonical", "spellings"),
    [
        ("claude-haiku-4-5", "Claude-Haiku-4-5-20251001 anthropic/claude-haiku-4.5 claude-haiku-4-5@20251001"),
        ("claude-haiku-4-5", "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0 anthropic:claude-haiku-4-5-latest"),
        ("claude-sonnet-4", "claude-sonnet-4-0 claude-sonnet-4-20250514"),
        ("gpt-5.2", "gpt-5.2-2025-12-11 openrouter/openai/gpt-5.2 gpt-5.2-20251211"),
        ("gpt-5-codex", "gpt-5-codex"),
        ("deepseek-v3", "deepseek/deepseek-v3"),
        ("mistral:7b", "mistral:7b ollama/mistral:7b"),
        ("smollm2-135m-instruct", r"HuggingFaceTB/SmolLM2-135M-Instruct C:\models\SmolLM2-135M-Instruct.gguf"),
    ],
)
def test_a_models_spellings_fold_together(canonical, spellings):
    assert set(map(canonical_model, spellings.split())) == {canonical}


@pytest.mark.parametrize("name", ["anthropic", "openai", "local", "python"])
def test_the_example_files_read(name):
    assert read_agent(SHIPPED / "examples" / "agents" / f"{name}.yml").fingerprint()


def test_the_example_python_agent_answers(tmp_path):
    [*_, orders] = Bench(tmp_path).first(2).episodes(read_agent(SHIPPED / "examples/agents/python.yml"), concurrency=1)
    assert orders.answer == "There were 103 orders."
