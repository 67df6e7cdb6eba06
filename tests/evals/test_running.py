import json
from itertools import count
from xml.etree import ElementTree

import duckdb
import pytest
from starlette.testclient import TestClient

from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.home import Home
from benchouse_pipeline.pages.viewer import server
from benchouse_pipeline.pages.viewer.access import Access
from benchouse_pipeline.pages.viewer.app import viewer_app
from tests.board.made_runs import write_run
from tests.support.evals import JUNE, MARKS, RIGHT, stored_text
from tests.support.hosted_stand_in import Reply


def problems(desk):
    cases = ElementTree.parse(desk.folder / "out.xml").iter("testcase")
    return {case.get("name"): [(each.tag, each.get("type")) for each in case if each.get("type")] for case in cases}


@pytest.mark.parametrize(
    ("change", "criteria"),
    [
        ({}, [True, True, True]),
        ({"answer": "Revenue was $1.32M. See https://bi.example.com/revenue."}, [False, True, True]),
        ({"sql": "select sum(usd) from orders -- not revenue_certified"}, [True, False, True]),
        ({"answer": "Revenue was $1.26M."}, [True, True, False]),
        ({"sql": None}, [True, None, True]),
    ],
)
def test_each_criterion_of_the_first_example_fails_when_it_should(desk, change, criteria):
    desk.write("evals/june.yml", JUNE)
    desk.script = lambda question: RIGHT | change
    outcome = desk.run("--json")
    [result] = outcome.json
    assert [each["passed"] for each in result["criteria"]] == criteria
    assert (result["id"], result["passed"], result["sql_verified"]) == ("shop-revenue-001", all(criteria), None)
    assert outcome.status == (0 if all(criteria) else 1)
    assert len(desk.asked) == 3
    assert "1.25M" not in json.dumps(desk.asked)


def test_it_asks_afresh_unless_told_to_resume_and_then_grades_by_the_present_rubric(desk):
    desk.values("a")
    desk.script = lambda question: "$6"
    assert [desk.run("--repeats 1").status for _ in range(2)] == [1, 1]
    desk.write("evals/a.yml", {"query": "a", "rubric": ["The answer is $6."]})
    assert desk.run("--repeats 1 --resume").status == 0
    assert len(desk.asked) == 2
    desk.write("evals/a.yml", {"query": "another", "rubric": ["The answer is $6."]})
    desk.run("--repeats 1 --resume")
    assert len(desk.asked) == 3


def test_wrong_undecided_and_outage_are_told_apart_and_only_the_first_is_forgiven(desk):
    desk.values("a", "b", "z")
    desk.write("evals/c.yml", {"query": "c", "rubric": ["The answer is polite."]})
    desk.script = lambda question: {"b": "$6", "z": Reply({}, 503)}.get(question, "$5")
    options = "--repeats 1 --concurrency 1 --junit out.xml --json --threshold 50%"
    outcome = desk.run(f"{options} --save-baseline base.json")
    assert outcome.statuses == {"a": "passed", "b": "wrong", "c": "undecided", "z": "incomplete"}
    assert (outcome.status, "1 incomplete (z); 1 undecided (c); the run stopped" in outcome.err) == (1, True)
    assert not (desk.folder / "base.json").exists()
    assert problems(desk) == {
        "a": [],
        "b": [("failure", "wrong")],
        "c": [("error", "undecided")],
        "z": [("error", "incomplete")],
    }
    desk.script, before = lambda question: "$5", len(desk.asked)
    outcome = desk.run(f"{options} --resume")
    assert [body["question"] for body in desk.asked[before:]] == ["z"]
    assert (outcome.status, outcome.err.splitlines()[-1]) == (1, "benchouse: 1 undecided (c)")
    desk.values("c")
    assert [desk.run(f"{options} --resume --threshold {share}").status for share in (0.75, 0.76, 75)] == [0, 1, 2]


def test_an_agents_error_is_a_wrong_answer(desk):
    desk.values("a")
    desk.script = lambda question: {"error": "It broke."}
    assert desk.run("--json").statuses == {"a": "wrong"}


def test_the_report_is_by_eval_criterion_and_dashboard_and_singles_out_the_inconsistent(desk):
    desk.values("x-sales-1", "x-sales-2", "x-support-1")
    turns = count()
    desk.script = lambda question: "$6" if "support" in question or (question[-1] == "2" and not next(turns)) else "$5"
    lines = [" ".join(line.split()) for line in desk.run().out.splitlines()]
    assert lines[2:4] == ["passed x-sales-2 2/3 inconsistent", "2/3 The answer is $5."]
    # Clopper and Pearson's intervals, rounded outwards.
    assert {"sales 2 of 2 100% 15–100%", "support 0 of 1 0% 0–98%", "All 2 of 3 67% 9–100%"} <= set(lines)
    assert "Inconsistent, so the fault may be the eval's: x-sales-2" in lines


def test_a_baseline_is_stable_fails_on_a_loss_and_forgives_what_was_wrong(desk):
    desk.values("kept", "known", "lost", "edited", "gone")
    desk.script = lambda question: "$6" if question == "known" else "$5"
    desk.run("--repeats 1 --save-baseline evals/base.yml")
    saved = (desk.folder / "evals/base.yml").read_text()
    assert desk.run("--repeats 2 --baseline evals/base.yml --save-baseline evals/base.yml").status == 0
    assert (desk.folder / "evals/base.yml").read_text() == saved
    (desk.folder / "evals/gone.yml").rename(desk.folder / "evals/new.yml")
    desk.write("evals/edited.yml", {"query": "edited!", "rubric": ["The answer is $5."]})
    desk.script = lambda question: "$6" if question in ("known", "lost") else "$5"
    outcome = desk.run("--repeats 1 --baseline evals/base.yml --threshold 0")
    assert (outcome.status, outcome.err.splitlines()[-1]) == (1, "benchouse: 1 lost since the baseline (lost)")
    assert "67% to 33% on 3 evals, -33 points" in outcome.out
    assert "  lost: lost\n  edited: edited\n  new: new\n  removed: gone\n" in outcome.out
    desk.write("evals/base.yml", saved.replace("offline", "claude-opus-4-8"))
    assert "only under one judge" in desk.run("--baseline evals/base.yml").err


def test_a_handbook_and_skills_reach_the_agent_and_a_gain_is_measured(desk):
    desk.values(*(f"e{n}" for n in range(12)))
    desk.write("evals/handbook.md", "Money is in dollars.")
    desk.write("skill.md", "Say $5.")
    desk.server.script = lambda request: Reply({"answer": "$5" if "Say $5." in request.body["handbook"] else "$6"})
    desk.run("--repeats 1 --save-baseline base.json")
    outcome = desk.run("--repeats 1 --resume --baseline base.json --skill skill.md")
    assert desk.asked[-1]["handbook"].endswith("Money is in dollars.\n\nSay $5.")
    assert (outcome.status, "+100 points" in outcome.out, "): better" in outcome.out) == (0, True, True)


def test_every_fault_is_told_before_the_agent_is_asked(desk):
    desk.values("fine")
    desk.write("evals/a.yml", "query: Why?\nrubrik: [x]\n")
    desk.write("evals/b.yml", "id: fine\nquery: Why?\nsql: select absent from customers\n")
    desk.write("evals/c.yml", "query: Why?\n")
    outcome = desk.run("--warehouse shop.db --skill none.md --baseline none.json --judge ofline --junit out.xml")
    for fault in (
        "evals/a.yml: line 2: unknown field 'rubrik'; did you mean 'rubric'?",
        "evals/c.yml: line 1: there is nothing to check",
        "evals/fine.yml: line 1: id: 'fine' is also the id of evals/b.yml",
        "evals/b.yml: line 3: sql: the reference query fails: no such column: absent",
        "none.md: No such file",
        "none.json: No such file",
        "did you mean 'offline'",
    ):
        assert fault in outcome.err
    assert (outcome.status, desk.asked, desk.home.exists(), len(problems(desk))) == (2, [], False, 7)


def test_an_empty_folder_fails(desk):
    (desk.folder / "evals").mkdir()
    assert desk.run("--junit out.xml --threshold 0").status == 2
    assert list(problems(desk).values()) == [[("error", "empty")]]
    assert desk.call("evals list evals").status == 2


def test_rows_reach_a_report_only_by_opt_in(desk):
    desk.write("evals/a.yml", {"query": "How much is owed?", "sql": "select owed from customers"})
    desk.write("evals/b.yml", {"query": "Who owes most?", "sql": "select name from customers"})
    desk.write("evals/c.yml", {"query": "Total?", "rubric": ["The answer is $5."]})
    desk.write("evals/d.yml", {"query": "Fail", "rubric": ["The answer is $5."]})
    replies = {"Total?": "$7,391,864", "Fail": {"error": "cannot convert Zanzibar"}}
    desk.script = lambda question: replies.get(question, "Smith owes $5.")

    def written(options):
        line = f"--warehouse shop.db --repeats 1 --resume --junit out.xml --save-baseline base.json {options}"
        outcomes = desk.run(line), desk.run(f"{line} --json")
        return [each.out + each.err for each in outcomes] + [(desk.folder / "out.xml").read_text()]

    assert not [mark for text in written("") for mark in MARKS if mark in text]
    assert all("Zanzibar" in text and "7,391,864" in text for text in written("--rows-in-reports"))
    assert "Zanzibar" not in (desk.folder / "base.json").read_text()


def test_values_copied_into_later_sql_stay_out_of_reports(desk):
    rubric = ["The agent queries the table orders.", "The agent does not query customers.", "The answer is $5."]
    desk.write("evals/a.yml", {"query": "Who?", "rubric": rubric, "sql": "select 5"})
    copied = "select json_extract('{}', name) from customers where owed = 7391864 and name = 'Zanzibar'"
    desk.script = lambda question: {"answer": copied, "sql": ["select * from customers", copied, f"{copied} (("]}
    line = "--warehouse shop.db --repeats 1 --junit out.xml --save-baseline base.json"
    texts = [each.out + each.err for each in (desk.run(line), desk.run(f"{line} --json"))]
    texts += [(desk.folder / name).read_text() for name in ("out.xml", "base.json")]
    assert "no query reads orders" in texts[0]
    assert not [mark for text in texts for mark in MARKS if mark in text]


def test_the_silent_agent_says_that_it_needs_a_warehouse(desk):
    desk.values("a")
    outcome = desk.call("evals run evals --agent silent")
    assert (outcome.status, "give --warehouse" in outcome.err) == (2, True)


def test_a_databases_error_stays_out_of_the_report(desk):
    desk.write("evals/a.yml", {"query": "Who?", "sql": "select json_extract('{}', name) from customers"})
    assert "Zanzibar" in desk.run("--warehouse shop.db --junit out.xml").err
    assert "Zanzibar" not in (desk.folder / "out.xml").read_text()
    assert list(problems(desk).values()) == [[("error", "broken_reference")]]


def test_text_stays_text_in_the_terminal_and_the_xml(desk):
    desk.write("evals/a.yml", {"id": "<a&'\">", "query": "a", "rubric": ["The answer is $5."]})
    desk.script = lambda question: {"error": "\x1b[2J]]></failure>\x00"}
    assert "\x1b" not in desk.run("--junit out.xml --rows-in-reports").out
    assert problems(desk) == {"<a&'\">": [("failure", "wrong")]}


def test_evals_are_in_the_viewer_and_never_on_the_board_or_the_site(desk, monkeypatch):
    desk.write("evals/june.yml", JUNE)
    desk.write("evals/suite.yml", "name: toy")
    write_run(Home(desk.home), "RRR WWW")
    run_id = desk.run("--json").json[0]["run_id"]
    with duckdb.connect(publish(Home(desk.home)), read_only=True) as board:
        assert board.execute("select count(*), count(*) filter (agent = 'own') from runs").fetchall() == [(1, 0)]
    assert desk.call("site --out site").status == 0
    assert not [word for word in ("evals@", "shop-revenue") if word in stored_text(desk.folder / "site")]
    served = []
    monkeypatch.setattr(server, "serve", lambda sources, port, announce: served.extend(sources))
    desk.call("view")
    browser = TestClient(viewer_app(served, access := Access()), base_url="http://127.0.0.1")
    assert "evals@toy" in browser.get("/", params={"token": access.token}).text
    page = browser.get(f"{access.root}/question", params={"run": f"evals:{run_id}", "id": "shop-revenue-001"}).text
    assert all(part in page for part in ("with 5% tolerance", "Revenue was $1.26M", "2 holds: a query reads"))


def test_an_agent_that_needs_a_warehouse_or_could_read_the_evals_is_refused(desk, monkeypatch):
    desk.values("a")
    desk.write("agent.yml", {"name": "model", "kind": "anthropic", "model": "claude-sonnet-4-6"})
    assert "needs a warehouse" in desk.run().err
    desk.write("agent.yml", {"name": "program", "kind": "command", "command": "cat", "files": ["evals"]})
    assert "holds the evals" in desk.run().err
    assert "give an agent's YAML file" in desk.call("evals run evals --agent oracle").err
    assert desk.call("evals run evals --agent silent --warehouse shop.db --json").statuses == {"a": "wrong"}


def test_an_assertion_does_not_pass_an_agent_that_broke(desk):
    desk.write("evals/a.yml", {"prompt": "a", "assertions": [{"type": "tool_call", "tool": "execute_sql"}]})
    assert desk.run("--json --repeats 1").statuses == {"a": "passed"}
    desk.script = lambda question: {"error": "It broke.", "sql": "select 1"}
    assert desk.run("--json --repeats 1").statuses == {"a": "wrong"}
