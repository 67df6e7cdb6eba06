"""The files of hosted agents. No address here is looked up or reached."""

import ipaddress
import json
import socket
from pathlib import Path

import pytest

from benchouse_pipeline.agents import remote
from benchouse_pipeline.agents.registry import check_agent, read_agent
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.seasons import Season

EXAMPLES = Path(__file__).parents[2] / "examples" / "agents"
HOSTS = {"vendor.test": "2001:db8::7", "alias.test": "127.0.0.2", "mapped.test": "::ffff:127.0.0.1"}


@pytest.fixture(autouse=True)
def names(monkeypatch):
    def look_up(host, *arguments, **options):
        if host not in HOSTS:
            raise socket.gaierror
        return [(None, None, None, "", (HOSTS[host], 0))]

    remote._addresses.cache_clear()
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    yield
    remote._addresses.cache_clear()


@pytest.fixture
def agent(tmp_path):
    def read(**fields):
        usual = {"name": "vendor", "kind": "http", "url": "https://vendor.test/ask", "build": "1"}
        (tmp_path / "vendor.yml").write_text(json.dumps(usual | fields))
        return read_agent(tmp_path / "vendor.yml")

    return read


@pytest.mark.parametrize("kind", ["http", "cortex", "lightdash", "graphjin"])
def test_each_kind_has_an_example(kind):
    assert read_agent(EXAMPLES / f"{kind}.yml").kind == kind


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"build": None}, "build: is missing"),
        ({"url": "vendor.test"}, "url: write an address"),
        ({"url": "https://vendor..test"}, "url: its host is no valid"),
        ({"url": "https://127.0.0.999"}, "url: its host is no valid"),
        ({"url": "https://vendor.test:port"}, "url: Port"),
        ({"url": "https://vendor.test/?k=hunter2"}, "url: leave out"),
        ({"url": "https://me:hunter2@vendor.test"}, "url: keys come from the environment"),
        ({"key_variable": "hunter2"}, "key_variable: give the name"),
        ({"key_variable": "UNSET_VARIABLE"}, "needs a key in the environment variable UNSET_VARIABLE"),
        ({}, "mcp_url: is missing"),
        ({"mcp_url": "https://tunnel.test"}, "mcp_port: is missing"),
        ({"kind": "cortex"}, "give exactly one of"),
        ({"kind": "cortex", "semantic_model": "absent.yaml"}, "semantic_model: there is no file"),
        ({"kind": "cortex", "semantic_model_file": "model.yaml"}, "a file here is semantic_model"),
        ({"kind": "lightdash", "project": "../admin"}, "project: Input should be a valid UUID"),
        ({"kind": "graphjin", "user_id": "é"}, "user_id: "),
    ],
)
def test_a_bad_file_is_refused_in_one_line_that_repeats_no_key(agent, fields, message):
    with pytest.raises(BadInput, match=message) as refusal:
        agent(**fields).check()
    assert "hunter2" not in str(refusal.value)


def test_a_key_is_not_sent_over_the_internet_in_clear(agent, monkeypatch):
    monkeypatch.setenv("MY_PAT", "0123456789")
    spec = agent(url="http://vendor.test", key_variable="$MY_PAT", data="own")
    spec.check()
    monkeypatch.setattr(ipaddress.IPv6Address, "is_global", True)
    with pytest.raises(BadInput, match="use https"):
        spec.check()


@pytest.mark.parametrize("host", ["alias.test", "mapped.test"])
def test_a_service_on_this_machine_has_no_isolation_so_a_sealed_season_refuses_it(agent, host):
    sealed = Season(id="sealed", commitment="a" * 64)
    assert agent().isolation == "remote"
    check_agent(agent(data="own"), sealed)
    with pytest.raises(BadInput, match="no isolation"):
        check_agent(agent(url=f"https://{host}", data="own"), sealed)


def test_another_build_or_address_is_another_run_but_more_patience_is_not(agent):
    same = [agent(), agent(retries=1, key_variable="OTHER", mcp_port=9000, mcp_url="https://tunnel.test")]
    others = [agent(build="2"), agent(url="https://vendor.test/v2"), agent(data="own")]
    assert len({spec.fingerprint() for spec in same}) == 1
    assert len({spec.fingerprint() for spec in same + others}) == 4


def test_a_semantic_model_counts_by_its_text(agent, tmp_path):
    def fingerprint(name, content):
        (tmp_path / name).write_bytes(content)
        return agent(kind="cortex", semantic_model=name).fingerprint()

    assert fingerprint("a.yaml", b"name: a\n") == fingerprint("b.yaml", b"\xef\xbb\xbfname: a\r\n")
    assert fingerprint("a.yaml", b"name: a\n") != fingerprint("a.yaml", b"name: b\n")
    with pytest.raises(BadInput, match="save it as UTF-8"):
        fingerprint("a.yaml", "name: a".encode("utf-16"))


@pytest.mark.parametrize("ending", ["", "/", "/api/v1", "/api/v1/agent/"])
def test_an_address_may_be_pasted_with_the_products_own_path(agent, ending):
    assert agent(url=f"https://vendor.test/gj{ending}").origin("/api/v1/agent") == "https://vendor.test/gj"
    assert agent(url="https://api").origin("/api/v1/agent") == "https://api"
