"""What is drafted, what is kept, and that the drafts tell a right agent from a wrong one."""

import re
import runpy
from dataclasses import replace
from datetime import date

import pytest
from markdown_it import MarkdownIt

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting import chart_list
from benchouse_pipeline.evals.drafting.draft import draft
from benchouse_pipeline.evals.files import BadFiles
from tests.support.command import ROOT, code_blocks
from tests.support.drafting import OPTIONS, drafted, evals_in, total

PAGE = "docs/drafting-evals.md"
MAY = "day between '2026-05-01' and '2026-05-31'"
MONTHLY = {
    "title": "Monthly revenue (excl. tests)",
    "unit": "usd",
    "sql": "select date_trunc('month', day) as month, sum(amount) as revenue from sales where not is_test group by 1",
}
CHANNELS = {
    "title": "Units by channel",
    "sql": f"select channel, sum(units) as units from sales where channel is not null and {MAY} group by 1",
}
SHARE = {
    "title": "Test rate",
    "unit": "fraction",
    "sql": f"select avg(is_test::int) as test_rate from sales where {MAY}",
}
CHARTS = [MONTHLY, CHANNELS, SHARE]

# It works each answer out from the question's words. OFF spoils it.
AGENT = """
import re
MONTHS = ["January", "February", "March", "April", "May"]

def answer(question, tools):
    month = next(name for name in MONTHS if name in question)
    rows = f"from sales where month(day) = {MONTHS.index(month) + 1}"
    if question.startswith("Which"):
        order = "desc" if ("most" in question) != OFF else "asc"
        sql = f"select channel {rows} and channel is not null group by 1 order by sum(units) {order} limit 1"
        return f"It was {tools.run_sql(sql).rows[0][0]}."
    if "units" in question:
        channel = re.search('"(.+)"', question)[1]
        return f"We sold {tools.run_sql(f'select sum(units) {rows} and channel = {channel!r}').rows[0][0] + OFF} units."
    if "rate" in question:
        return f"It was {tools.run_sql(f'select avg(is_test::int) {rows}').rows[0][0] * (1 + OFF):.2%}."
    revenue = tools.run_sql(f"select sum(amount) {rows} and (not is_test or {OFF})").rows[0][0]
    return f"Revenue in {month} 2026 was ${revenue:,.2f}."
"""


def real(month):
    return total(month, keep=lambda sale: not sale.is_test)


@pytest.mark.integration
def test_drafts_list_cleanly_pass_a_right_agent_and_fail_a_wrong_one(desk, database, shop_file):
    drafted(desk.folder, CHARTS, database)
    listed = desk.call(f"evals list evals --warehouse {shop_file} --json").json
    assert [[flag["kind"] for flag in each["flags"]] for each in listed] == [["draft"]] * 10
    for name, is_off in (("right", False), ("wrong", True)):
        desk.write(f"{name}.py", f"OFF = {is_off}\n{AGENT}")
        desk.write(f"{name}.yml", {"name": name, "kind": "python", "entry": f"{name}.py:answer"})
        options = f"--warehouse {shop_file} --skill evals/trading/skill.md --repeats 1 --json"
        outcome = desk.call(f"evals run evals --agent {name}.yml {options}")
        assert outcome.status == is_off
        assert set(outcome.statuses.values()) == {"wrong" if is_off else "passed"}
        assert is_off or all(each["sql_verified"] for each in outcome.json)


def test_the_docs_example(desk, monkeypatch):
    (desk.folder / "examples").symlink_to(ROOT / "examples")
    make, *commands = code_blocks(PAGE, "sh")[0].splitlines()
    monkeypatch.setattr("sys.argv", make.split()[1:])
    runpy.run_path(make.split()[1])
    assert [desk.call(command.removeprefix("benchouse")).status for command in commands] == [0, 0]
    shown_draft, shown_source = code_blocks(PAGE, "yaml")
    assert (desk.folder / "shop/revenue/shop-revenue-001.yml").read_text() == shown_draft
    assert chart_list.read(desk.write("shown.yml", shown_source), OPTIONS)[0].charts


def test_questions_are_varied_and_dated_and_name_no_dashboard_or_filter(tmp_path, database):
    _, evals = drafted(tmp_path, CHARTS, database)
    questions = [each.query for each in evals]
    assert len(set(questions)) == 10
    assert len({" ".join(question.split()[:2]) for question in questions}) >= 3
    assert all(re.search(r"(January|February|March|April|May) 2026", question) for question in questions)
    assert not any(re.search(r"June|Trading|tests|excl|dashboard|null", question) for question in questions)
    assert evals[0].rubric == (
        f"The answer reports revenue for May 2026 as USD {real(5):,}.00, with 0.5% tolerance.",
        "The tool-calling trace contains SQL queries to the table sales.",
    )
    assert [each.id for each in evals] == [f"evals-trading-{n:03}" for n in range(1, 11)]


def test_a_title_names_a_measure_whose_column_does_not(tmp_path, database):
    chart = {"title": "Trading: Total takings by day", "sql": f"select sum(amount) as value from sales where {MAY}"}
    assert drafted(tmp_path, [chart], database)[1][0].title == "Takings, May 2026"


def test_a_limit_gives_no_lowest_and_no_false_highest(tmp_path, database):
    top, bottom = ({**CHANNELS, "sql": f"{CHANNELS['sql']} order by units {way} limit 2"} for way in ("desc", "asc"))
    _, evals = drafted(tmp_path, [top], database)
    assert [each.rubric[0] for each in evals if "Which" in each.query] == ['The answer names "web" as the top channel.']
    (other := tmp_path / "other").mkdir()
    assert [each.query for each in drafted(other, [bottom], database)[1] if "Which" in each.query] == []


def test_one_question_with_two_answers_is_not_asked(tmp_path, database):
    with_tests = {"title": "All of it", "sql": MONTHLY["sql"].replace("where not is_test", "")}
    result, evals = drafted(tmp_path, [MONTHLY, with_tests], database)
    assert evals == []
    assert "different answers for revenue" in result.skipped[0][1]


def test_drafting_again_refreshes_only_untouched_drafts_and_keeps_ids(tmp_path, database):
    earlier = replace(OPTIONS, as_of=date(2026, 5, 2))
    result, before = drafted(tmp_path, [MONTHLY], database, earlier)
    edited, deleted, checked_out, _ = sorted(result.folder.glob("*.yml"))
    edited.write_text(text := edited.read_text().replace("\ndraft: true", ""))
    deleted.unlink()
    checked_out.write_bytes(checked_out.read_bytes().replace(b"\n", b"\r\n"))
    (result.folder / "skill.md").write_text("Ours.")
    doubled = MONTHLY | {"sql": MONTHLY["sql"].replace("sum(", "2 * sum(")}
    result, after = drafted(tmp_path, [doubled], database)
    assert {name[-1]: outcome for name, outcome in result.evals.items()} == {
        "1": "edited",
        "3": "refreshed",
        "4": "refreshed",
        "5": "written",
    }
    assert (edited.read_text(), (result.folder / "skill.md").read_text()) == (text, "Ours.")
    assert (after[1].id, after[1].query) == (before[2].id, before[2].query)
    assert f"{2 * real(2):,}" in after[1].rubric[0]
    result, _ = drafted(tmp_path, [SHARE], database)
    assert list(result.evals.values()) == ["no longer in the source"] * 4 + ["written"]


def test_without_its_ledger_nothing_is_overwritten_or_asked_twice(tmp_path, database):
    result, before = drafted(tmp_path, [MONTHLY], database)
    (result.folder / ".drafts.json").unlink()
    _, after = drafted(tmp_path, [MONTHLY | {"sql": MONTHLY["sql"].replace("sum(", "2 * sum(")}], database)
    assert after == before


def test_the_skill_has_tables_metrics_and_filters_and_no_answer(tmp_path, database):
    monthly = MONTHLY | {"description": f"Net of tests. May came to about {real(5) / 1000:.0f}K."}
    channels = CHANNELS | {"title": "Web leads in units", "description": "Counts items. Most are from the web."}
    result, evals = drafted(tmp_path, [monthly, channels], database)
    skill = (result.folder / "skill.md").read_text()
    assert any('"web" as the top' in each.rubric[0] for each in evals)
    for part in ("`sales`", "`revenue` is `SUM(amount)`, in USD", "Filter: `NOT is_test`", "Net of tests.", "items."):
        assert part in skill
    assert not re.search(r"(?i)web|came to|\d\d", skill)


def test_a_name_that_the_skill_must_hold_is_no_answer(tmp_path, database):
    result, evals = drafted(
        tmp_path, [CHANNELS | {"sql": CHANNELS["sql"].replace("is not null", "<> 'app' and 'web' <> ''")}], database
    )
    assert evals
    assert not any("Which" in each.query for each in evals)
    assert "give its answer away" in result.skipped[0][1]


def test_a_dashboards_text_stays_text(tmp_path, database):
    label = "O'Neil: #1 -- <b>"
    sql = f"""select '{label.replace("'", "''")}' as "sh""op", sum(amount) as revenue from sales
        where {MAY} and channel <> '`\n# x <i>' group by 1"""
    chart = {"title": "[x](//y) <script>: yes", "description": "# One\n\n![i](//y)\x1b[2J", "sql": sql}
    result, [found] = drafted(tmp_path, [chart], database, name="../../Q: 'a' #b")
    assert result.folder == tmp_path / "evals" / "q-a-b"
    assert found.dashboard == "../../Q: 'a' #b"
    assert f'"{label}"' in found.query
    assert database.run(found.sql).rows == [[total(5, keep=lambda sale: sale.channel)]]
    skill = (result.folder / "skill.md").read_text()
    tags = re.findall(r"<(\w+)", MarkdownIt().render(skill))
    assert set(tags) == {"h1", "h2", "h3", "p", "ul", "li", "code"}
    assert tags.count("h1") == 1
    assert "\x1b" not in skill


def test_dashboards_whose_names_look_alike_get_their_own_folders(tmp_path, database):
    folders = {drafted(tmp_path, [SHARE], database, name=name)[0].folder for name in ("A/B", "a b", "💰", "Outputs")}
    assert len(folders) == len(evals_in(tmp_path / "evals")) == 4


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffDashboard: D\r\n\r\nCharts:\r\n"
        "- Title: Test rate\r\n  SQL: {sql}\r\n  Unit: Fraction\r\n  description:\r\n",
        "---\n- title: Test rate  # a bare list\n  units: {{test_rate: fraction}}\n  sql: >\n    {sql};\n",
    ],
)
def test_yaml_as_people_save_it(tmp_path, database, saved):
    (source := tmp_path / "D.YAML").write_bytes(saved.format(sql=SHARE["sql"]).encode())
    draft([source], tmp_path / "saved", OPTIONS, database)
    _, [clean] = drafted(tmp_path, [SHARE], database, name="D")
    assert [(each.query, each.rubric, each.sql) for each in evals_in(tmp_path / "saved")] == [
        (clean.query, clean.rubric, clean.sql)
    ]


def test_every_fault_of_every_file_is_told_before_anything_is_written(tmp_path, database):
    files = {
        "a.yml": "charts:\n- title: A\n  sql: select 1\n  unit: furlongs\n- title: B\n",
        "b.csv": "month,revenue\n2026-01,12\n2026-02,13\n2026-03,twelve\n",
        "c.yml": "charts: " + "[" * 5000,
        "d.yml": "a: &a [1]\ncharts: *a",
        "e.yml": "#" * 300_000,
        "f.pbix": "",
        "good.csv": "month,revenue\n2026-01,12\n2026-02,13\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(BadFiles) as error:
        draft([tmp_path / name for name in files], tmp_path / "evals", OPTIONS, database)
    starts = ["a.yml: line 4: charts.0.unit", "a.yml: line 5: charts.1.sql: is missing", "b.csv: line 4: 'twelve'"]
    starts += ["c.yml: line 1: aliases, and nesting", "d.yml: line 2: aliases", "e.yml: larger", "f.pbix: not a kind"]
    for fault, start in zip(error.value.faults, starts, strict=True):
        assert fault.startswith(f"{tmp_path}/{start}")
    assert not (tmp_path / "evals").exists()
    with pytest.raises(BadInput, match="give --warehouse"):
        draft([tmp_path / "a.yml"], tmp_path / "evals", OPTIONS, None)


def test_the_command_says_when_a_dashboard_gives_fewer_than_three(desk):
    desk.write("Revenue.csv", "month,revenue\n2026-01,12\n2026-02,13\n2026-03,14\n")
    short = desk.call("evals draft Revenue.csv --json")
    assert (short.status, len(short.json[0]["evals"])) == (1, 2)
    assert "fewer than 3 evals could be drafted for: Revenue" in short.err
    assert desk.call("evals draft Revenue.csv --as-of 2026-04-01").status == 0


@pytest.mark.parametrize(
    "option", ["--as-of 2999-01-01", "--as-of May", "--period 1/2/2026", "--locale xx", "--encoding rot13"]
)
def test_bad_options_are_named(desk, option):
    outcome = desk.call(f"evals draft a.csv {option}")
    assert (outcome.status, outcome.err.split(":")[1].strip()) == (2, option.split()[0])
