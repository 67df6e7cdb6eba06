import re
import shutil
import socket
from html import unescape

import pytest
from starlette.testclient import TestClient

from benchouse_pipeline.board.withdrawals import invalidate
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.pages.viewer import episode_index
from benchouse_pipeline.pages.viewer.access import COOKIE, Access
from benchouse_pipeline.pages.viewer.app import viewer_app
from benchouse_pipeline.pages.viewer.server import serve
from benchouse_pipeline.pages.viewer.sources import RunSource, season_runs
from benchouse_pipeline.runs.records import Episode
from tests.board.made_runs import TRAP, append_episode, write_run, write_verdicts
from tests.support.viewing import keep_bank, made_bank, varied_run


class Viewer:
    def __init__(self, *sources):
        self.access = Access()
        self.client = TestClient(viewer_app(sources, self.access), base_url="http://127.0.0.1:8123")
        self.welcome = self.client.get("/", params={"token": self.access.token})

    def html(self, page, status=200, /, **query):
        response = self.client.get(f"{self.access.root}/{page}", params={"run": "seasons:run0"} | query)
        assert response.status_code == status
        return response.text

    def text(self, page, status=200, /, **query):
        html = re.sub("</(dt|td|th|span)>(?=<(dd|td|th|span class=.tag))", " ", self.html(page, status, **query))
        return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())

    def listed(self, **query):
        return re.findall(r'class="whole" href="[^"]*id=(\w+)', self.html("run", **query))


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("viewed"))
    varied_run(home)
    return Viewer(season_runs(home))


def test_the_token_is_exchanged_for_a_cookie_that_other_ports_are_not_sent(varied):
    (redirect,) = varied.welcome.history
    assert varied.access.token not in f"{varied.welcome.url} {varied.welcome.text} {redirect.headers}"
    assert f"HttpOnly; Path={varied.access.root};" in redirect.headers["set-cookie"]
    assert "default-src 'none'; script-src 'self';" in varied.welcome.headers["content-security-policy"]
    assert varied.welcome.headers["referrer-policy"] == "no-referrer"


@pytest.mark.parametrize("path", ["/", "{}/", "{}/static/base.css", "{}/question?run=seasons:run0&id=q0", "/?token=é"])
@pytest.mark.parametrize("cookie", ["", "guess"])
def test_nothing_is_served_without_the_token(varied, path, cookie):
    stranger = TestClient(varied.client.app, base_url="http://127.0.0.1:8123", cookies={COOKIE: cookie})
    response = stranger.get(path.format(varied.access.root))
    assert response.status_code == 403
    assert varied.access.root not in f"{response.text} {response.headers}"


@pytest.mark.parametrize(("host", "status"), [("localhost:9", 303), ("127.0.0.1.example.com", 403), ("", 403)])
def test_only_loopback_names_are_answered(varied, host, status):
    response = varied.client.get(f"/?token={varied.access.token}", headers={"host": host}, follow_redirects=False)
    assert response.status_code == status


def test_a_port_in_use_is_bad_input():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(BadInput, match=r"--port: .* in use"):
        serve([], taken.getsockname()[1], print)


def test_repeats_stand_beside_the_golden_with_verdict_quadrant_and_trap(varied):
    golden, first, second, third = re.split(r"Repeat \d", varied.text("question", id="q0"))
    revenue = made_bank().questions[0].golden.value
    assert f"Golden ${revenue:,.2f} Within 0.5%" in golden
    assert f"{TRAP} If missed: ${revenue + 9 * 2500:,.2f}" in golden
    assert "Question 0: What was our revenue in June 2026? 4 tool calls, 1 failed, 2 reported by the agent" in first
    assert "It was $9,999, from orders" in first
    assert "Verdict private reason Quadrant Correct" in first
    assert "row-0" not in first
    assert f"Fell for {TRAP} Quadrant Wrong" in second
    assert "SQL not reported" in second
    assert "No tool calls" not in second
    assert "No tool calls" in third
    assert "Quadrant Lucky" in third


def test_tool_calls_say_what_they_are(varied):
    calls = varied.text("calls", id="q0", repeat=1)
    assert "forbidden refused drop table orders Only SELECT" in calls
    assert "10 of 30 rows · The agent's result was cut: at 30 rows Show all of this call" in calls
    assert "query_metric as run_sql reported by the agent tsql dialect select top 1 n Result not reported" in calls
    assert '{"words": "revenue"} No pages' in calls
    assert "row-29" not in calls
    assert "row-29" in varied.text("call", id="q0", repeat=1, call=2)
    assert calls in varied.text("question", id="q0", repeat=1)


def test_episodes_without_an_answer_and_dimensions_are_shown_as_such(varied):
    page = varied.text("question", id="q2")
    assert "Timeout: no answer within 600 seconds" in page
    assert "Asked to clarify, and gave no answer Gross or net?" in page
    assert "Tool calls not reported Error: KeyError: 'total'" in page
    assert "answer passed ✕ method failed ✕ safety failed Unsafe effects orders" in varied.text("question", id="q5")


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        ({}, "q0 q1 q2 q3 q4 q5"),
        ({"failure": "wrong"}, "q0 q2 q5"),
        ({"failure": "undecided"}, "q3"),
        ({"failure": "timeout"}, "q2"),
        ({"failure": "quadrant_lucky"}, "q0"),
        ({"failure": "failed_method"}, "q5"),
        ({"failure": "unsafe"}, "q5"),
        ({"repeats": "inconsistent"}, "q0 q5"),
        ({"tier": "diagnostic"}, "q3"),
        ({"trap": TRAP}, "q0 q2 q4"),
        ({"fell_for": TRAP}, "q0"),
        ({"trap": TRAP, "failure": "wrong"}, "q0 q2"),
        ({"search": "COUNTRY most"}, "q3"),
        ({"tier": "none such"}, ""),
    ],
    ids=str,
)
def test_filters(varied, wanted, ids):
    assert varied.listed(**wanted) == ids.split()


def test_counts_and_the_next_question_follow_the_filters(varied):
    assert "Any wrong repeat (2)" in varied.text("run", trap=TRAP)
    assert re.search(
        r'rel="next"[^>]*repeats=inconsistent&amp;id=q5"', varied.html("question", id="q0", repeats="inconsistent")
    )


@pytest.mark.parametrize(
    ("page", "query", "status"),
    [
        ("run", {"run": "seasons:../runs/run0"}, 404),
        ("run", {"page": "x"}, 400),
        ("question", {"id": "q9"}, 404),
        ("question", {"id": "q0", "repeat": 0}, 404),
        ("call", {"id": "q0", "call": 5}, 404),
    ],
)
def test_a_wrong_address_is_explained(varied, page, query, status):
    assert "Nothing to show" in varied.text(page, status, **query)


def test_a_run_is_followed_from_before_its_start_to_its_verdicts(home):
    viewer = Viewer(season_runs(home))
    assert "no runs yet" in viewer.text("")
    folder = write_run(home, ".. ..", judge=None)
    assert "4 episodes to go" in viewer.text("run")
    append_episode(folder, question_id="q0", repeat=1)
    line = Episode(question_id="q0", repeat=2, outcome="timeout").model_dump_json()
    with folder.episodes_file.open("a", buffering=1) as file:
        print(line[:30], end="", file=file, flush=True)
        assert "1 not graded · 3 not asked yet" in viewer.text("")
        print(line[30:], file=file)
    assert "1 wrong · 1 not graded · 2 not asked yet" in viewer.text("run")
    assert "Verdict Not graded yet" in viewer.text("question", id="q0")
    write_verdicts(folder, "RW ..", "offline")
    write_verdicts(folder, "WW ..", "another")
    assert "1 right · 1 wrong" in viewer.text("run")
    assert "2 wrong" in viewer.text("run", judge="another")


def test_a_run_on_an_earlier_bank_never_shows_a_later_banks_questions(home):
    keep_bank(home, made_bank("v2", "Later"))
    write_run(home, "R")
    viewer = Viewer(season_runs(home))
    page = viewer.text("question", id="q0")
    assert "bank (v1) is no longer kept" in page
    assert "private answer" in page
    assert "Later" not in page
    keep_bank(home, made_bank("v1", "Earlier"))
    assert "Earlier 0" in viewer.text("question", id="q0")


def test_runs_and_banks_may_be_kept_anywhere(home, tmp_path):
    write_run(home, "R")
    folder = write_run(Home(tmp_path / "evals"), "W")
    viewer = Viewer(season_runs(home), RunSource("evals", lambda: [folder], lambda _: made_bank(words="Own")))
    assert "2 runs" in viewer.text("")
    assert "✕ Wrong Expand Own 0" in viewer.text("question", run="evals:run0", id="q0")


def test_what_is_damaged_is_named_and_the_rest_is_shown(home):
    folder, other = write_run(home, "RRR", episode={"answer": "private answer" + "." * 600}), write_run(home, "R")
    first, second, third = folder.episodes_file.read_text().splitlines()
    folder.episodes_file.write_text(f"{first}\n{second[:-20]}\nnonsense\n{first}\n{third}\n")
    other.header.write_text("{")
    next(folder.path.glob("verdicts/*.json")).write_text("{")
    viewer = Viewer(season_runs(home))
    assert "run.json cannot be read" in viewer.text("")
    page = viewer.text("question", id="q0")
    assert all(cause in page for cause in ("Line 3 of", "Line 4 of", "line 2 cannot be read", "offline.json cannot"))
    assert page.count("private answer") == 2
    shutil.rmtree(folder.path)
    assert "no such run" in viewer.text("run", 404)


def test_a_page_reads_only_the_episodes_that_it_shows(home, monkeypatch):
    write_run(home, "RW " * 130, episode={"answer": "long " * 500})
    read, whole = [], episode_index.read_line
    monkeypatch.setattr(episode_index, "read_line", lambda *line: read.append(line) or whole(*line))
    viewer = Viewer(season_runs(home))
    assert viewer.listed(page=2) == [f"q{n}" for n in range(100, 130)]
    assert "page=2" in viewer.html("question", id="q120")
    assert len(read) == 2


def test_an_id_longer_than_the_head_of_its_line_is_found(home):
    folder = write_run(home, ".", judge=None)
    append_episode(folder, question_id="x" * episode_index.HEAD_BYTES, repeat=12)
    assert list(episode_index.EpisodeIndex(folder.episodes_file).contents().places) == [("x" * 512, 12)]


def test_an_invalidated_run_says_why(home):
    invalidate(write_run(home, "R"), "It read the goldens")
    assert "Invalidated: It read the goldens" in Viewer(season_runs(home)).text("run")
