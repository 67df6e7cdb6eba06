import pytest

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals import files
from benchouse_pipeline.evals.files import read_eval, read_folder
from benchouse_pipeline.evals.lints import is_compound, relative_dates
from tests.support.evals import JUNE


def read(tmp_path, content, name="one.yml"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_folder(tmp_path)


@pytest.mark.parametrize(
    "saved",
    [
        JUNE.replace("\n", "\r\n"),
        JUNE.encode("utf-8-sig"),
        JUNE.encode("utf-16"),
        "---\n" + JUNE.replace("\n", "  \n\n") + "...\n",
        JUNE.replace("rubric:", "Rubric:").replace("  - ", "- "),
        JUNE.replace("references:\n  -", "  -\nsql:\nreferences:"),
        JUNE.replace("as USD", "as\n    USD").replace("dashboard.", "dashboard. # checked."),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    clean = read(tmp_path, JUNE).files[0].eval
    assert [file.eval for file in read(tmp_path, saved).files] == [clean]
    assert (clean.group, len(clean.rubric)) == ("revenue", 3)


def test_values_stay_as_typed(tmp_path):
    [file] = read(tmp_path, "id: 007\ntitle: 👩\u200d💻\nquery: no\nrubric:\n  - The answer says: 5\n", "A.YAML").files
    assert (file.eval.id, file.eval.query, file.eval.rubric) == ("007", "no", ("The answer says: 5",))


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("id: a\nquery: What is the # of orders?\nsql: x", "line 2: query: YAML takes all from the # for a comment"),
        ("query: a\nrubric:\n- It is fine.\n- It ranks Tents #1", "line 4: rubric: YAML takes all from the #"),
        ("query: a\nrubric:\n- {text: a, weight: 2}", "line 3: rubric.0: write one plain sentence"),
        ("query: a\nrubric:\n\t- b", "line 3: found character"),
        ("id:\xa0a\nquery: a", "line 2: mapping values are not allowed here; line 1 has a no-break space"),
        ('id: "\\e"\nquery: a\nsql: x', "line 1: id: holds a control character"),
        ("query: a\nquery: b", "line 2: query is given twice"),
        ("query: a\nsql: x\n---\nquery: b", "line 3: holds a second document"),
        ("query: a\nrubric: []", "line 1: there is nothing to check"),
        ("query: a\nsql: ' '", "line 2: sql: is empty"),
        ("prompt: a\nsql: x\nasertions: []", "line 3: unknown field 'asertions'"),
        ("prompt: a\nassertions:\n- {type: tool_call, tool: a}\n- {type: text}", "line 4: assertions.1.type"),
        ("id: a\nquery: café\nsql: x".encode("cp1252"), "line 2: not UTF-8"),
        ("id: a\nquery: \x07\nsql: x", "line 2: holds a control character"),
        ("", "expected fields"),
        ("query: &a [a]\nrubric: [*a, *a]", "line 2: aliases"),
        ("query: " + "[" * 100_000, "line 1: aliases, and nesting past 20 levels"),
        ("#" * 300_000, "larger than the limit of 256 KB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_has_its_file_line_and_cause(tmp_path, content, fault):
    assert read(tmp_path, content).faults[0].startswith(f"{tmp_path / 'one.yml'}: {fault}")


def test_naos_files_are_read_as_they_are(tmp_path):
    (tmp_path / "outputs").mkdir()
    (tmp_path / "outputs" / "results.yml").write_text("- 1")
    text = (
        "prompt: What is 1+1?\ndatabase: main\nsql: |\n  SELECT 2\nassertions:\n  - type: tool_call\n    tool: search\n"
    )
    folder = read(tmp_path, text, "test_sum.yml")
    [eval] = [file.eval for file in folder.files]
    assert (folder.faults, eval.id, eval.query, eval.sql) == ([], "test_sum", "What is 1+1?", "SELECT 2")
    assert eval.assertions[0].tool == "search"
    assert read(tmp_path, f"name: sum\n{text}", "test_sum.yml").files[0].eval.id == "sum"


def test_only_what_is_plainly_no_eval_is_passed_over(tmp_path):
    (path := tmp_path / "a.yml").write_text("name: mine\nkind: python")
    assert read_eval(path) is None
    path.write_text("kind: value\nquery: Why?")
    with pytest.raises(BadInput, match="unknown field 'kind'"):
        read_eval(path)


def test_too_many_files_and_endless_folders_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_EVALS", 1)
    read(tmp_path, JUNE)
    with pytest.raises(BadInput, match="more than the limit"):
        read(tmp_path, JUNE, "two.yml")
    (tmp_path / "loop").mkdir()
    (tmp_path / "loop" / "again").symlink_to(tmp_path / "loop")
    with pytest.raises(BadInput, match="nested past the limit"):
        read_folder(tmp_path / "loop")


def test_relative_dates():
    moving = ["last month", "in the past 30 days", "YTD", "yesterday", "two weeks ago", "this fiscal year", "last June"]
    fixed = ["in June 2026", "in the last week of June 2026", "by last click", "in the 30 days to 1 May 2026"]
    assert [words for words in moving + fixed if relative_dates(f"What was revenue {words}?")] == moving


def test_compound_criteria():
    compound = [
        "The answer reports revenue as $5 and mentions the dashboard.",
        "The answer reports revenue as $5 and orders as 12.",
        "Revenue is $5; orders are 12.",
        "The answer is short. It has a chart.",
        "The answer gives revenue, and the trace contains a query.",
    ]
    single = [
        *(line[4:] for line in JUNE.splitlines()[4:7]),
        "The answer reports revenue between $4 and $6.",
        "The answer reports revenue for Food and Drink as $5.",
        "The answer reports revenue between 1 May and 30 June 2026 as $5.",
        'The answer says "stop and is done".',
    ]
    assert list(filter(is_compound, compound + single)) == compound


def test_list_flags_what_needs_mending_and_asks_nobody(desk):
    by_category = "select category, usd from revenue_certified"
    evals = {
        "sound": {"rubric": ["The answer reports Boots revenue as $0.4M."], "sql": by_category},
        "share": {"rubric": ["The answer reports the share as 25%."], "sql": "select 0.25"},
        "stale": {"rubric": ["The answer reports debts as $5."], "sql": "select owed from customers"},
        "other-row": {"rubric": ["The answer reports Tents revenue as $0.4M."], "sql": by_category},
        "name": {
            "rubric": ["The answer names Boots as the top kind."],
            "sql": f"{by_category} order by 2 desc limit 2",
        },
        "moving": {"query": "Revenue last month?", "sql": "select date('now')"},
        "compound": {"rubric": ["The answer reports $5 and cites Finance."]},
        "draft": {"rubric": ["The answer is polite."], "draft": True},
    }
    for id, fields in evals.items():
        desk.write(f"evals/{id}.yml", {"query": "What?"} | fields)
    outcome = desk.call("evals list evals --warehouse shop.db --json")
    assert {each["id"]: [flag["kind"] for flag in each["flags"]] for each in outcome.json} == {
        "sound": [],
        "share": [],
        "stale": ["stale_value"],
        "other-row": ["stale_value"],
        "name": ["stale_value"],
        "moving": ["relative_date", "relative_date"],
        "compound": ["compound"],
        "draft": ["needs_model", "draft"],
    }
    assert (outcome.status, "7,391,864" in outcome.out, desk.home.exists()) == (0, False, False)
    assert desk.call("evals list evals --strict").status == 1
    desk.write("evals/again.yml", {"id": "sound", "query": "What?", "sql": "select 1"})
    outcome = desk.call("evals list evals")
    assert (outcome.status, outcome.out.count("duplicate id")) == (2, 2)
