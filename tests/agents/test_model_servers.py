"""A server that only an agent's file names is trusted with neither a provider's key nor endless retries."""

import pytest

from benchouse_pipeline.agents import analyst_spec, outages
from benchouse_pipeline.agents.anthropic_agent import AnthropicSpec
from benchouse_pipeline.agents.models import provider_at
from benchouse_pipeline.agents.nao_agent import NaoSpec
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.anthropic_stand_in import hangs_up, in_order
from tests.support.openai_stand_in import OpenAIStandIn, fails
from tests.support.toy_runs import Bench

PROVIDERS = {
    "https://api.anthropic.com": "anthropic",
    "https://api.openai.com:443/v1": "openai",
    "https://mine.openai.azure.com/openai/v1": "azure",
    "http://localhost:8080/v1": "local",
    "https://vendor.example/v1": None,
    "https://api.openai.com.vendor.example/v1": None,
    "https://api.anthropic.com:1@vendor.example": None,
    "https://vendor/a.openai.azure.com": None,
}


def test_a_provider_is_told_by_its_whole_host():
    assert {url: provider_at(url) for url in PROVIDERS} == PROVIDERS


@pytest.mark.parametrize(("shape", "kind"), [(AnthropicSpec, "anthropic"), (NaoSpec, "nao")])
def test_anthropics_key_goes_to_no_other_server_unless_the_file_names_it(shape, kind, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "ours")
    monkeypatch.setenv("VENDOR_KEY", "theirs")

    def model(**fields):
        spec = shape(name="a", kind=kind, model="claude-sonnet-4-6", **fields)
        return spec.retries_allowed(), (spec.model_spec() if kind == "nao" else spec).key()

    with pytest.raises(BadInput, match="key_variable: is missing"):
        model(base_url="https://vendor.example", provider="anthropic")
    assert model(base_url="https://vendor.example", provider="anthropic", key_variable="VENDOR_KEY") == (5, "theirs")
    assert model() == model(base_url="https://api.anthropic.com") == (None, "ours")


def test_a_vendors_own_server_sees_a_question_six_times_at_most(tmp_path, monkeypatch):
    monkeypatch.setattr(outages, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr(analyst_spec, "provider_at", lambda url: None)
    bench = Bench(tmp_path).first(1)
    with OpenAIStandIn(in_order(*[fails(503), hangs_up] * 10)) as server:
        spec = bench.openai_agent(server, retries=20)
        with pytest.raises(RunIncomplete, match="one try is left"):
            bench.run(spec)
        [episode] = bench.episodes(spec)
    assert (episode.outcome, episode.retries, len(server.requests)) == ("error", 5, 6)
