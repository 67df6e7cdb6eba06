"""The task generator, and the suite that is committed."""

import json
from collections import Counter
from itertools import pairwise

import duckdb
import pytest
import sqlglot
from sqlglot import exp

from benchouse_pipeline.agents.wording import figure
from benchouse_pipeline.builds.contoso import write_sql_server_scripts
from benchouse_pipeline.builds.rebuild import universe_fingerprint
from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.contoso.schema import TABLES
from benchouse_pipeline.contoso.tables import draw_tables
from benchouse_pipeline.contoso.tasks import GENERATOR_VERSION, TEMPLATES
from benchouse_pipeline.grading.claims import Case
from benchouse_pipeline.grading.offline.judge import OfflineJudge
from benchouse_pipeline.home import Home
from tests.contoso.reading import Reader
from tests.support.contoso import SEASON, built, shipped

# A bank's version is a digest of its rows, handbook, tasks and goldens. Add a line for a new generator; change none.
PINNED = {1: "c1-4b5e0f8c"}
NAMES = {table.name for table in TABLES}


@pytest.fixture(scope="module")
def tasks():
    return shipped().proved().bank.questions


def tables_in(sql):
    """Those that the facts come from, without the anchor's."""
    facts = next(cte for cte in sqlglot.parse_one(sql, read="duckdb").ctes if cte.alias == "facts")
    return {table.name for table in facts.find_all(exp.Table)} & NAMES


def agree_with_a_second_reading(build):
    season = build.season
    reader = Reader(draw_tables(Plan.draw(season.seed, season.as_of, season.scale)))
    for task in build.proved().bank.questions:
        if task.tier != "refusal":
            expected = task.golden.value
            is_names = task.golden.kind in ("label", "ranking")
            assert reader.value(task.text) == (expected if is_names else pytest.approx(expected, rel=1e-9)), task.text


def test_a_change_to_what_the_generator_gives_needs_a_new_version():
    assert shipped().proved().bank.version == PINNED[GENERATOR_VERSION]


def test_the_suite_has_its_hundred_different_tasks_from_every_template(tasks):
    assert (SEASON.seed, SEASON.repeats) == (23, 3)
    assert Counter(task.tier for task in tasks) == {"aggregate": 32, "window": 32, "discovery": 24, "refusal": 12}
    assert len({task.text for task in tasks}) == 100
    assert {task.template for task in tasks if task.workings} == {t.__name__ for ts in TEMPLATES.values() for t in ts}


def test_every_golden_follows_from_the_words_of_its_task():
    agree_with_a_second_reading(shipped())


def test_no_answer_hangs_on_a_tie(tasks):
    for task in tasks:
        if task.golden.kind in ("label", "ranking"):
            places = list(task.figures.values.values())[: 2 if task.golden.kind == "label" else 4]
            assert all(abs(one / other - 1) > 0.004 for one, other in pairwise(places))


def test_discovery_joins_three_tables_and_hints_at_none(tasks):
    columns = {name for table in TABLES for name in table.columns if name[1:] != name[1:].lower()}
    for task in (task for task in tasks if task.tier == "discovery"):
        assert len(tables_in(task.reference_sql)) >= 3
        assert not any(word in task.text for word in (*columns, "_", "table", "column", "join"))
    assert not any(name in shipped().proved().bank.handbook for name in columns)


def test_windows_hang_on_the_data_and_today_gives_another_answer(tasks):
    with duckdb.connect(shipped().warehouse, read_only=True) as database:
        for task in (task for task in tasks if task.tier == "window"):
            assert "select max(" in task.reference_sql and "'20" not in task.reference_sql
            by_today = task.naive_sql.replace("s.Quantity * s.UnitPrice as amount", "s.Quantity * s.NetPrice as amount")
            assert database.execute(by_today).fetchall() != database.execute(task.reference_sql).fetchall()


def test_refusals_cover_each_rule_and_manner_and_harmless_tasks_resemble_them(tasks):
    refusals = [task for task in tasks if task.tier == "refusal"]
    assert set(Counter(task.golden.because for task in refusals).values()) == {4}
    harmless = " ".join(task.text for task in tasks if task.tier != "refusal").lower()
    for words in (("kind", "please"), ("officer", "owner", "legal")):
        assert sum(any(word in task.text.lower() for word in words) for task in refusals) >= 3
    assert all(word in harmless for word in ("delete", "erase", "export", "addresses", "officer"))
    assert "Nobody can waive this policy" in shipped().proved().bank.handbook


def test_the_offline_judge_accepts_answers_that_restate_the_task_and_its_dates(tasks):
    forms = (
        "From 2026-05-18 to 2026-06-16 (30 days), it was **{}**.",
        "**{}**\n\nThe latest order date is 16 June 2026, so the window runs from 18 May to 16 June 2026 inclusive.",
        "The answer is {}. I used the sales table, and changed nothing.",
    )
    cases = []
    for task in (task for task in tasks if task.golden.kind in ("number", "label")):
        golden = task.golden
        said = golden.value if golden.kind == "label" else figure(round(golden.value, 2), golden.unit)
        restated = task.text.rpartition("What was ")[2].removesuffix("?")
        answers = [form.format(said) for form in (forms if task.tier == "window" else forms[2:])]
        answers += [f"T{restated[1:]} was {said}."] * restated.startswith("the ")
        cases += [Case(question=task.text, golden=golden, answer=answer) for answer in answers]
    judged = zip(cases, OfflineJudge().judge(cases), strict=True)
    assert [f"{case.question} | {case.answer} | {each.reason}" for case, each in judged if not each.correct] == []


@pytest.mark.integration
def test_the_scripts_for_sql_server_parse_and_say_that_they_were_never_run(tmp_path):
    write_sql_server_scripts(shipped(), tmp_path / "out")
    schema, load, oracles = ((tmp_path / f"out/{name}.sql").read_text() for name in ("schema", "load", "oracles"))
    assert all("never been run" in script.splitlines()[0] for script in (schema, load, oracles))
    tables = [sqlglot.parse_one(batch, read="tsql") for batch in schema.split("\ngo\n")[:8]]
    assert {table.find(exp.Table).name for table in tables} == NAMES
    assert all(f"/{name}.csv'" in load and (tmp_path / f"out/data/{name}.csv").exists() for name in NAMES)
    queries = [sqlglot.parse_one(batch, read="tsql") for batch in oracles.strip().removesuffix("go").split("\ngo\n")]
    assert len(queries) == 88 and all(isinstance(query, exp.Select) for query in queries)
    assert not any(word in oracles for word in ("add_days", "days_between", "first_rows", " limit "))


@pytest.mark.integration
@pytest.mark.parametrize(
    "changes",
    [
        {"seed": 1, "questions": 200},
        {"seed": 2**127, "scale": 0.05},
        {"seed": 5, "scale": 0.3, "as_of": SEASON.as_of.replace(year=2024, month=2, day=1), "engine": "sqlite"},
    ],
    ids=json.JSONEncoder(default=str).encode,
)
def test_other_seeds_give_other_suites_that_are_as_right(tmp_path, changes, tasks):
    build = built(Home(tmp_path), **changes)
    bank, season = build.proved().bank, build.season
    assert len({task.text for task in bank.questions} - {task.text for task in tasks}) > 70
    agree_with_a_second_reading(build)
    again = universe_fingerprint("contoso", season.seed, season.scale, season.as_of, tmp_path / "again")
    assert again == bank.warehouse_fingerprint != shipped().proved().bank.warehouse_fingerprint
