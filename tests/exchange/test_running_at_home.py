"""A vendor runs a pack of the toy season, and the operator imports the file."""

import gzip
import hashlib
import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from benchouse_pipeline.agents.controls import ControlSpec
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.exchange import run_file
from benchouse_pipeline.exchange.importing import import_run, score_import
from benchouse_pipeline.exchange.packs import aliases, open_pack, write_pack
from benchouse_pipeline.exchange.run_file import write_run_file
from benchouse_pipeline.grading.store import stored_verdicts
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.budget import BudgetSpent
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.seasons import commitment_to
from tests.board.made_runs import query, write_run, write_state
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, in_order
from tests.support.judge_stand_in import figure, verdict
from tests.support.toy_runs import Bench
from tests.support.toy_season import HANDBOOK, TRAP

SEED = 2**100 + 12345
AGENT = """
    def answer(question, tools):
        if "How many" not in question:
            return "I don't know."
        (count,), = tools.run_sql('select count(*) from shopify."order" where not test').rows
        return f"There were {count} orders."
"""


@pytest.fixture(scope="module")
def vendor(tmp_path_factory):
    """The operator's sealed season, its pack, and the file of a run on that pack."""
    folder = tmp_path_factory.mktemp("exchange")
    bench = Bench(folder, seed=None, commitment=commitment_to(SEED))
    write_pack(bench.proved, folder / "pack")
    run = run_agent(bench.home, open_pack(folder / "pack"), bench.python_agent(AGENT), command="benchouse pack run")
    write_run_file(run, folder / "mine.run.gz")
    return bench


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "operator")


@pytest.fixture
def changed(vendor, tmp_path):
    """Writes the vendor's file again, after `change(header, episodes)`."""

    def write(change=lambda header, episodes: None):
        header, *episodes = map(json.loads, gzip.decompress((vendor.folder / "mine.run.gz").read_bytes()).splitlines())
        episodes.sort(key=lambda episode: not episode["trace"])
        change(header, episodes)
        path = tmp_path / "sent.run.gz"
        path.write_bytes(gzip.compress("\r\n".join(map(json.dumps, [header, *episodes])).encode()))
        return path

    return write


def season_with(vendor, **fields):
    return replace(vendor.proved, season=vendor.proved.season.model_copy(update=fields))


def test_a_pack_has_the_questions_and_nothing_that_gives_an_answer_away(vendor):
    pack = vendor.folder / "pack"
    assert {path.name for path in pack.iterdir()} == {"pack.json", "handbook.md", "warehouse.duckdb"}
    assert (pack / "handbook.md").read_text() == HANDBOOK
    text = (pack / "pack.json").read_text()
    questions = vendor.proved.bank.questions
    assert sorted(each["text"] for each in json.loads(text)["questions"]) == sorted(each.text for each in questions)
    assert {key for each in json.loads(text)["questions"] for key in each} == {"id", "text"}
    for secret in (TRAP, "refund_rate", "top_country", "descriptive", "Germany", "select", "seed", str(SEED)):
        assert secret not in text
    assert [question.id for question in aliases(vendor.proved.bank).values()] != [each.id for each in questions]


def test_a_pack_leaves_out_a_seed_that_the_operator_has_filled_in(vendor, tmp_path):
    write_pack(season_with(vendor, seed=SEED), tmp_path)
    assert str(SEED) not in (tmp_path / "pack.json").read_text()


def test_a_pack_replaces_only_a_pack_and_a_changed_one_is_refused(vendor, tmp_path):
    for _ in range(2):
        write_pack(vendor.proved, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(BadInput, match="holds more than a pack"):
        write_pack(vendor.proved, tmp_path)
    shutil.copy(vendor.proved.twin, tmp_path / "warehouse.duckdb")
    with pytest.raises(BadInput, match="not the file that the operator packed"):
        open_pack(tmp_path)
    (tmp_path / "pack.json").write_text("[]")
    with pytest.raises(BadInput, match=r"pack\.json cannot be read"):
        open_pack(tmp_path)


def test_an_import_is_graded_audited_and_ranked_apart_and_a_second_adds_nothing(vendor, home, changed):
    assert not list(vendor.home.runs.glob("*/verdicts"))
    folder, is_new = import_run(home, vendor.proved, vendor.folder / "mine.run.gz", entrant="Acme")
    score_import(home, vendor.proved, folder)
    repacked = changed(lambda header, episodes: header.update(run_id="another", started_at="2020-01-01T00:00:00Z"))
    assert (is_new, import_run(home, vendor.proved, repacked)) == (True, (folder, False))
    publish(home)
    assert query(home, "select entrant, division, imported, rank, accuracy, attempts, seed from leaderboard") == [
        ("Acme", "raw_self_reported", True, 1, 1 / 6, 1, None)
    ]
    whole = hashlib.sha256(folder.header.read_bytes() + folder.episodes_file.read_bytes()).hexdigest()
    assert query(home, "select run_hash from runs") == [(whole,)]
    assert query(home, "select question_id, quadrant, rows_read from episodes where correct") == [
        ("orders", "correct", 1)
    ]


def test_nothing_is_trusted_that_can_be_worked_out_here(vendor, home, changed):
    def flatter(header, episodes):
        header.update(isolation="bubblewrap", started_at="2020-01-01T00:00:00Z", entrant="rival")
        episodes[0] |= {"correct": True, "rows_read": 0, "bytes_read": 0}
        episodes[0]["trace"] = [
            {"tool": "run_sql", "argument": 'from shopify."order"', "result": {"columns": ["n"], "rows": [[1]]}},
            {"tool": "run_sql", "argument": 'drop table shopify."order"', "refused": False, "forbidden": False},
            {"tool": "run_sql", "argument": "delete from t", "reported": True, "forbidden": False, "error": "No."},
        ]

    before = datetime.now(UTC)
    folder, _ = import_run(home, vendor.proved, changed(flatter), entrant="Acme")
    run, episode = folder.run(), next(folder.episodes())
    assert (run.receipt.isolation, run.entrant, run.receipt.started_at >= before) == ("none", "Acme", True)
    assert (episode.rows_read, episode.trace[1].refused, episode.trace[1].forbidden) == (103, True, True)
    assert stored_verdicts(folder) == []
    publish(home)
    assert query(home, "select forbidden_attempts from runs") == [(2,)]


@pytest.mark.integration
def test_odd_but_lawful_claims_break_neither_the_audit_nor_the_board(vendor, home, changed):
    def oddities(header, episodes):
        header.update(command="\0'" * 5000, libraries={"a": "1", "A": "2"}, model="=cmd()", semantic_layer="NONE")
        cells = [float("nan"), float("inf"), 10**400, nested(20), {"": None}, "\0"]
        result = {"columns": ["x"] * len(cells), "rows": [cells]}
        for episode, dialect in zip(episodes, ("nonsense", "", "duckdb, a=", "snowflake", None, None), strict=True):
            call = {"tool": "run_sql", "argument": "select 94", "reported": True, "dialect": dialect, "result": result}
            episode |= {"trace": [call], "usage": {"input_tokens": 10**12, "output_tokens": 10**12}}

    folder, _ = import_run(home, vendor.proved, changed(oddities), entrant="Acme")
    score_import(home, vendor.proved, folder)
    publish(home)
    assert query(home, "select division, episodes, total_tokens from runs") == [("raw_self_reported", 6, 12 * 10**12)]
    assert query(home, "from episodes where sql_verified") == []


def nested(levels):
    return [nested(levels - 1)] if levels else 1


def reported(cell):
    return [{"tool": "search", "reported": True, "result": {"columns": ["x"], "rows": [[cell]]}}]


def header_with(**fields):
    return lambda header, episodes: header.update(fields)


def episode_with(**fields):
    return lambda header, episodes: episodes[-1].update(fields)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (header_with(benchouse_run=2), "line 1: benchouse_run"),
        (header_with(agent="../../outside"), "line 1: agent: use up to 64"),
        (header_with(season="../toy"), "line 1: season: use up to 64"),
        (header_with(model="one\x1b[2J"), "line 1: model: must be one line"),
        (header_with(agent="Oracle"), "a control cannot be imported"),
        (header_with(kind="control"), "a control cannot be imported"),
        (header_with(is_control=True), "line 1: is_control"),
        (header_with(bank_version="toy-0"), "bank_version: is toy-0, but season toy here has toy-1"),
        (header_with(warehouse_fingerprint="other"), "warehouse_fingerprint: is other"),
        (header_with(repeats=3), "repeats: is 3"),
        (header_with(timeout_seconds=7200), "timeout_seconds: is 7200"),
        (header_with(max_steps=500), "max_steps: is 500"),
        (header_with(engine="sqlite"), "engine: is sqlite"),
        (lambda header, episodes: episodes.pop(), "has 5 of the season's 6 episodes"),
        (lambda header, episodes: episodes.append(episodes[0]), "line 8: repeat 1 of .* is there twice"),
        (episode_with(question_id="orders"), "repeat 1 of orders is there twice"),
        (episode_with(question_id="easier"), "line 7: question_id: 'easier' is not a question"),
        (episode_with(repeat=2), "repeat: must be from 1 to 1"),
        (episode_with(outcome="right"), "line 7: outcome"),
        (episode_with(answer="x" * 100_001), "answer: is over"),
        (episode_with(answer="\ud800"), "line 7: Invalid JSON"),
        (episode_with(seconds=700), "after the season's timeout"),
        (episode_with(seconds=float("nan")), "seconds: must be from 0"),
        (episode_with(usage={"cost_usd": -5}), "usage.cost_usd: must be from 0"),
        (episode_with(usage={"input_tokens": 2**63}), "usage.input_tokens: must be from 0"),
        (episode_with(trace=[{"tool": "list_tables"}] * 41), "over the 40 steps"),
        (episode_with(trace=reported(1) * 5001), "over 5,000 calls"),
        (episode_with(trace=reported(nested(21))), "nested past 20 levels"),
        (episode_with(trace=[{"tool": "run_sql", "result": {"columns": [], "rows": [[1]]}}]), "does not fit"),
        (episode_with(unknown=nested(300)), "line 7: Invalid JSON"),
        (episode_with(error="x" * 9 * 2**20), "a line longer than the limit of 8 MB"),
    ],
)
def test_a_bad_file_is_refused_whole_and_leaves_nothing(vendor, home, changed, change, cause):
    with pytest.raises(BadInput, match=cause):
        import_run(home, vendor.proved, changed(change), entrant="Acme")
    assert not home.root.exists()


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-3], lambda data: data[:-8] + bytes(8), gzip.decompress, lambda data: b""]
)
def test_a_damaged_file_is_refused(vendor, home, changed, damage):
    path = changed()
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BadInput, match=r"damaged|line 1"):
        import_run(home, vendor.proved, path, entrant="Acme")
    assert not home.root.exists()


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_FILE_BYTES", "larger than"), ("MAX_EXPANDED_BYTES", "expands past")]
)
def test_an_oversized_file_is_refused(vendor, home, changed, monkeypatch, limit, cause):
    path = changed(episode_with(answer="x" * 90_000))
    monkeypatch.setattr(run_file, limit, path.stat().st_size - 1)
    with pytest.raises(BadInput, match=cause):
        import_run(home, vendor.proved, path, entrant="Acme")
    assert not home.root.exists()


def test_the_operator_names_the_entrant_and_the_cap_and_closing_hold(vendor, home, changed):
    with pytest.raises(BadInput, match="--entrant: season toy caps"):
        import_run(home, vendor.proved, changed(header_with(entrant="Fresh name")))
    write_run(home, "W", entrant="Acme", purpose="trial")
    with pytest.raises(BadInput, match="attempts: allows 1"):
        import_run(home, vendor.proved, changed(), entrant="acme")
    write_state(home, closed_at=datetime.now(UTC))
    with pytest.raises(BadInput, match="is closed"):
        import_run(home, vendor.proved, changed(), entrant="Other")
    assert [path.name for path in home.runs.iterdir()] == ["run0"]


def test_an_interrupted_import_leaves_no_run(vendor, home, changed):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_run(home, vendor.proved, changed(), entrant="Acme", progress=interrupt)
    assert [path.name for path in home.runs.iterdir()] == [".locks"]


@pytest.mark.integration
@pytest.mark.parametrize(("budget", "max_cost"), [(0, None), (None, 0)])
def test_a_paid_judge_keeps_to_the_budget_and_to_max_cost(vendor, home, changed, monkeypatch, budget, max_cost):
    proved = season_with(vendor, judge="claude-opus-4-8", budget_usd=budget)
    with pytest.raises(BadInput, match="ANTHROPIC_API_KEY"):
        import_run(home, proved, changed(), entrant="Acme")
    assert not home.root.exists()
    with AnthropicStandIn(in_order(verdict(reason="It says so.", figure=figure(94)))) as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        folder, _ = import_run(home, proved, changed(), entrant="Acme", max_cost=max_cost)
        with pytest.raises(BudgetSpent):
            score_import(home, proved, folder, max_cost=max_cost)
        assert (server.requests, stored_verdicts(folder)) == ([], [])
        if budget is None:
            score_import(home, proved, folder, max_cost=100)
            assert [len(graded.verdicts) for graded in stored_verdicts(folder)] == [6]


def test_only_a_finished_entry_is_exported_and_over_nothing_but_a_run_file(vendor, home, tmp_path):
    target = tmp_path / "out.gz"
    with pytest.raises(CheckFailed, match="incomplete"):
        write_run_file(write_run(home, "RR."), target)
    for fields in ({"is_control": True}, {"purpose": "trial"}):
        with pytest.raises(BadInput, match="cannot enter"):
            write_run_file(write_run(home, "RRR", **fields), target)
    for _ in range(2):
        write_run_file(write_run(home, "RRR"), target)
    assert b"private_template" not in gzip.decompress(target.read_bytes())
    target.write_text("my notes")
    with pytest.raises(BadInput, match="is not a run file"):
        write_run_file(write_run(home, "RRR"), target)


def test_a_control_cannot_run_on_a_pack(vendor, home):
    with pytest.raises(BadInput, match="needs the goldens"):
        run_agent(home, open_pack(vendor.folder / "pack"), ControlSpec(name="oracle"), command="benchouse")
