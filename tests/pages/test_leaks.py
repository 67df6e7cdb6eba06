"""Markers are planted in a home by really running, auditing and grading an agent, and sought in all of its site."""

import shutil
from contextlib import nullcontext
from datetime import UTC, datetime

import duckdb
import pytest

from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.withdrawals import invalidate
from benchouse_pipeline.builds.sealing import seal_new_seed, seed_of
from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.grading.sql_audit.audit import audit_run
from benchouse_pipeline.home import Home
from benchouse_pipeline.pages.site.allowed import ALLOWED, Allowed
from benchouse_pipeline.pages.site.build import build_site, site_files
from benchouse_pipeline.pages.site.public import read_public
from benchouse_pipeline.pages.site.redaction import redacted, redacted_reason
from benchouse_pipeline.season_state import SeasonState
from tests.board.made_runs import write_run
from tests.support.toy_runs import Bench
from tests.support.toy_season import TRAP

TYPED = "/marked_path/x, postgresql://me:marked_password@marked_host/db and sk-ant-marked_key_0123456789"


class Scripted(AgentSpec):
    """Falls for the trap."""

    @property
    def isolation(self):
        return "tools"

    def fingerprint(self):
        return "scripted"

    def start(self, venue):
        def answer(task):
            task.tools.run_sql("select 'marked_' || 'cell' as marked_sql")
            (total,) = task.tools.run_sql('select sum(total_price) from shopify."order"').rows[0]
            return f"Our revenue was ${total:,.2f}. Marked_answer."

        return nullcontext(answer)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The same runs in an open and a sealed season, both active, and the markers by what they stand for."""
    bench = Bench(tmp_path_factory.mktemp("marked_folder"))
    question = bench.proved.bank.questions[0]
    marked = {"id": "marked_id", "template": "marked_template", "cluster": "marked_cluster"}
    bench.bank(questions=[question.model_copy(update=marked | {"text": f"{question.text} Marked_question."})])
    spec = Scripted(name="scripted", kind="scripted", model=TYPED[16:], build=f"from {TYPED}")
    commitment = seal_new_seed(bench.home)
    for season in ({}, {"id": "sealed", "seed": None, "commitment": commitment}):
        folder = bench.season(**season).run(spec, command=f"benchouse run toy --agent {bench.folder}/mine.yml")
        audit_run(bench.proved, folder)
        assert grade_run(bench.home, bench.proved, folder, "offline").verdicts[0].fell_for == [TRAP]
        bench.proved.bank.save(bench.home.season(bench.proved.season.id) / "private/a/b/bank.json")
    seed = str(seed_of(bench.home, bench.proved.season))
    invalidate(folder, f"It knew of {TRAP} and seed {seed}, from {TYPED}")
    write_run(bench.home, "R", season="sealed", receipt={"seed": seed, "libraries": {"mine": TYPED}})
    names = "question id template cluster sql cell answer path folder password host key"
    markers = {name: f"marked_{name}" for name in names.split()}
    markers |= {"golden": f"{question.golden.value:.2f}", "reference": "where not test", "seed": seed, "trap": TRAP}
    return bench.home, markers


def found(markers, contents):
    """Also as a page would word or format them."""
    text = b"\n".join(contents).lower().replace(b" ", b"_").replace(b",", b"")
    return {name for name, marker in markers.items() if marker.replace(" ", "_").encode() in text}


def files_in(folder):
    return [bytes(path.relative_to(folder)) + path.read_bytes() for path in folder.rglob("*") if path.is_file()]


def test_every_marker_is_in_the_home_and_none_in_the_site(planted, tmp_path):
    home, markers = planted
    build_site(home, tmp_path)
    assert found(markers, files_in(home.root)) == set(markers)
    assert found(markers, files_in(tmp_path)) == set()


def test_a_looser_allow_list_would_be_caught(planted, monkeypatch):
    home, markers = planted
    monkeypatch.setitem(ALLOWED, "episodes", Allowed("episode", ("question_id",)))
    monkeypatch.setitem(ALLOWED, "trap_scores", ALLOWED["trap_scores"]._replace(where="true"))
    assert found(markers, dict(site_files(read_public(publish(home)))).values()) == {"id", "trap"}


def test_closing_reveals_only_traps_and_seed_and_a_new_column_stays_private(planted, tmp_path):
    home, markers = Home(shutil.copytree(planted[0].root, tmp_path / "home")), planted[1]
    SeasonState(closed_at=datetime.now(UTC)).save(SeasonState.path(home, "sealed"))
    with duckdb.connect(publish(home)) as board:
        for table in ALLOWED:
            board.execute(f"alter table {table} add column added varchar default 'marked_question'")
    assert found(markers, dict(site_files(read_public(home.leaderboard))).values()) == {"trap", "seed"}


@pytest.mark.parametrize(
    "private",
    [
        *("/home/me/x", "~/x", "../x", r"C:\Users\me", r"\\server\share", "layers/mine/orders.yml"),
        *("https://host/x?key=1", "jdbc:postgresql://host/db", "password=hunter2", "sk-ant-0123456789abcdef"),
    ],
)
def test_what_has_a_private_form_is_hidden(private):
    assert redacted(f"see {private} now") == "see [hidden] now"


@pytest.mark.parametrize(
    "name", ["maker/model-3.1", "accounts/maker/models/x", "a / b", "and/or", "</b>", "task-specific-model-name-v2"]
)
def test_an_ordinary_name_is_kept(name):
    assert redacted(name) == name


def test_a_trap_is_hidden_however_it_is_spelt():
    assert redacted_reason("Test orders, test-orders", [TRAP]) == "[hidden], [hidden]"
