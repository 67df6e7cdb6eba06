"""The `http` kind, and through it what all hosted kinds share."""

import asyncio
import gzip
import json
import re
import socket
import ssl
import subprocess
import time
from itertools import repeat

import pytest
from mcp import Client

from benchouse_pipeline.agents import remote_service
from benchouse_pipeline.agents.interface import Venue
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support import hosted_stand_in
from tests.support.hosted_stand_in import HANGS_UP, KEY, KEY_VARIABLE, Reply, StandIn
from tests.support.toy_season import HANDBOOK

bench, toy_folder = hosted_stand_in.bench, hosted_stand_in.toy_folder

REVENUE = 'select sum(total_price) from shopify."order" where not test'


def replying(body, status=200, **headers):
    return StandIn(lambda request: Reply(body, status, headers))


async def run_sql(url, sql):
    async with Client(url) as client:
        return (await client.call_tool("run_sql", {"sql": sql})).content[0].text


@pytest.mark.integration
def test_a_service_queries_its_own_episodes_gateway_and_is_scored(bench):
    def service(request):
        sql = bench.question_in(request.body["question"]).reference_sql
        figure = re.findall(r"\d[\d.]*", asyncio.run(run_sql(request.body["mcp_url"], sql)))[-1]
        return Reply({"answer": f"It comes to {figure}.", "sql": sql})

    with StandIn(service) as server:
        spec = bench.first(2).agent(server, data="gateway")
        assert bench.scores(spec) == {"revenue": (True, True), "orders": (True, True)}
    assert [[call.reported for call in episode.trace] for episode in bench.episodes(spec)] == [[False], [False]]
    first, second = (request.body for request in server.requests())
    assert first["mcp_url"] != second["mcp_url"]
    assert (first["handbook"], first["dialect"]) == (HANDBOOK, "duckdb")
    assert set(first) == {"question", "handbook", "mcp_url", "dialect", "max_steps", "timeout_seconds"}


@pytest.mark.parametrize(("data", "verified"), [("gateway", False), ("own", None)])
def test_no_sql_is_held_against_it_only_where_we_would_have_seen_some(bench, data, verified):
    with replying(f"It is ${bench.proved.bank.questions[0].golden.value:,.2f}.".encode()) as server:
        assert bench.first(1).scores(bench.agent(server, data=data)) == {"revenue": (True, verified)}
    assert (server.requests()[0].body["mcp_url"] is None) == (data == "own")


def test_without_a_warehouse_there_is_no_address(bench, monkeypatch):
    with replying(b"Nine.") as server:
        kind = type(bench.agent(server))
        start = kind.start
        monkeypatch.setattr(kind, "start", lambda spec, venue: start(spec, Venue(venue.home, None, 1)))
        assert bench.ask(server, data="gateway").unreported == ["sql", "trace"]
    assert server.requests()[0].body["mcp_url"] is None


def test_sql_that_a_service_reports_is_audited_in_its_dialect(bench):
    reply = {"answer": "It is $1.", "sql": REVENUE.replace("shopify", "shop.shopify"), "dialect": "PostgreSQL"}
    with replying(reply) as server:
        assert bench.first(1).scores(bench.agent(server)) == {"revenue": (False, True)}


FAILURES = {
    "outage": [
        HANGS_UP,
        Reply(b"{", headers={"Content-Length": "99"}),
        *(Reply(b"", s) for s in (408, 429, 502, 503, 504)),
    ],
    "error": [Reply(b""), Reply({"error": "no idea"}), *(Reply(b"", status) for status in (400, 413, 422, 500))],
    "stops": [Reply(b"", status) for status in (301, 401, 402, 403, 404, 405)],
    "clarification": [Reply({"clarification": "Gross or net?"})],
}


@pytest.mark.parametrize(("fate", "fault"), [(fate, fault) for fate in FAILURES for fault in FAILURES[fate]])
def test_whose_fault_each_failure_is(bench, fate, fault):
    with replying(b"Nine.") as server:
        server.fail_once("POST", fault)
        assert bench.fate(server) == fate
    assert len(server.requests()) == (2 if fate == "outage" else 1)


def test_a_retry_after_the_question_was_delivered_is_counted_and_waits_as_asked(bench):
    with replying(b"Nine.") as server:
        server.fail_once("POST", Reply(b"", 429, {"Retry-After": "0.01"}))
        assert bench.ask(server).retries == 1
    assert [outage.retry_after for outage in bench.waits] == [0.01]


def test_a_service_that_is_down_stops_the_run_and_has_seen_nothing(bench):
    with replying(b"Nine.") as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RunIncomplete, match="cannot reach agent vendor"):
            bench.ask(server, url=f"http://127.0.0.1:{closed.getsockname()[1]}", retries=2)
    assert [outage.seen for outage in bench.waits] == [False] * 3


def test_a_redirect_is_not_followed(bench):
    with replying(b"Nine.") as elsewhere, replying(b"", 307, Location=elsewhere.url) as server:
        with pytest.raises(RunIncomplete, match="redirects"):
            bench.ask(server)
        assert elsewhere.requests() == []


@pytest.mark.integration
def test_an_untrusted_certificate_stops_the_run_at_once(bench, tmp_path):
    pem = tmp_path / "own.pem"
    making = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*making, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), replying(b"Nine.")
    tls.load_cert_chain(pem)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    with server, pytest.raises(RunIncomplete, match="CERTIFICATE_VERIFY_FAILED"):
        bench.ask(server, url=server.url.replace("http", "https"))
    assert (bench.waits, server.requests()) == ([], [])


def test_a_service_that_keeps_failing_on_one_question_gets_five_retries(bench):
    def service(request):
        return Reply(b"Nine.", 503 if "revenue" in request.body["question"] else 200)

    with StandIn(service) as server:
        # The other question comes second, and its answer shows that the service is up for the last try.
        failing, other = bench.first(2).episodes(bench.agent(server), concurrency=1)
    assert (failing.outcome, failing.retries, other.outcome, len(server.requests())) == ("error", 5, "answered", 7)


def test_a_bad_key_stops_the_run_at_once_and_is_not_repeated(bench, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a-wrong-key-0123456789")
    with replying(b"Nine.") as server, pytest.raises(RunIncomplete, match=r"key was refused.*Bearer \[key\]"):
        bench.run(bench.agent(server), concurrency=1)
    assert len(server.requests()) == 1


def test_an_echoed_key_is_stored_nowhere_however_it_is_spelt_or_cut(bench):
    everywhere = {"answer": KEY, "sql": KEY, "trace": [{"tool": KEY, "output": "x" * 9985 + KEY}]}
    with replying(json.dumps(everywhere).replace("/", "\\/").encode()) as server:
        server.fail_once("POST", Reply(("x" * 485 + KEY).encode(), 500))
        episodes = bench.first(2).episodes(bench.agent(server))
    assert sorted(episode.answer for episode in episodes) == ["", "[key]"]
    assert KEY[:12] not in bench.stored_text()


def test_repeats_are_asked_again_and_share_no_cookie(bench):
    with replying(b"Nine.", **{"Set-Cookie": "chat=1"}) as server:
        bench.first(1).run(bench.agent(server), repeats=3, concurrency=1)
    assert [request.headers["Cookie"] for request in server.requests()] == [None] * 3


def test_a_reply_that_never_ends_is_a_timeout(bench):
    with replying(time.sleep(0.02) or b" " for _ in repeat(None)) as server:
        assert bench.season(timeout_seconds=0.3).ask(server).outcome == "timeout"


def test_a_reply_is_limited_by_its_size_after_decompression(bench, monkeypatch):
    monkeypatch.setattr(remote_service, "MAX_REPLY_BYTES", 2**20)
    with replying(gzip.compress(b" " * 2**21), **{"Content-Encoding": "gzip"}) as server:
        assert bench.ask(server).error == "the reply is larger than the limit of 1 MB"


def test_a_service_on_this_machine_is_not_reached_through_a_proxy(bench, monkeypatch):
    with replying(b"Proxy.") as proxy, replying(b"Nine.") as server:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        assert bench.ask(server).answer == "Nine."
