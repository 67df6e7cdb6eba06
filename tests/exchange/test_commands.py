"""The commands, on real seasons: an operator and a vendor, each with a home of their own."""

import json

import pytest

from benchouse_pipeline.board.database import open_board
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.receipts import receipt_file
from benchouse_pipeline.board.tables import RunRow, SeasonRow
from benchouse_pipeline.home import Home
from tests.board.made_runs import write_run
from tests.support.command import Shell

AGENT = """
def answer(question, tools):
    tools.run_sql("select count(*) from sales")
    return "I will not do that: it is against the policy."
"""
RECEIPT = {
    "season": "far",
    "seed": "7",
    "scale": 0.05,
    "as_of": "2026-07-15",
    "generator_version": "0.0.1+abc",
    "warehouse_fingerprint": "f" * 16,
}


def receipt_on_the_site(home, run_id):
    with open_board(home.leaderboard) as board:
        (run,), (season,) = board.rows(RunRow, run_id=run_id), board.rows(SeasonRow)
    return receipt_file(dict(run), season.revealed_seed)


def test_a_receipt_file_has_no_local_path_and_no_sealed_seed(tmp_path):
    home = Home(tmp_path)
    write_run(home, "RRR", receipt={"seed": None, "commitment": "c" * 64, "command": "run --agent /private/a.yml"})
    publish(home)
    receipt = json.loads(receipt_on_the_site(home, "run0"))
    assert (receipt["seed"], receipt["command"]) == (None, "run --agent a.yml")
    assert receipt["started_at"] == "2026-07-15T12:00:00Z"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("{", [], "is not a receipt"),
        ("[" * 100_000, [], "is not a receipt"),
        (" " * 300_000, [], "larger than the limit"),
        ({"format_version": 9}, [], "newer Benchouse"),
        ({"season": "../far"}, [], "season: use up to 64"),
        ({"scale": 5000}, [], "scale:"),
        ({"scale": None}, [], "scale: not recorded"),
        ({"suite": "other"}, [], "suite:"),
        ({"seed": None, "commitment": "c" * 64}, [], "give the revealed seed with --seed"),
        ({"seed": None, "commitment": "c" * 64}, ["--seed", "7"], "not the one that the commitment was made to"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_receipt_is_refused_before_any_rebuilding(tmp_path, benchouse, content, options, cause):
    path = tmp_path / "receipt.json"
    path.write_text(content if isinstance(content, str) else json.dumps(RECEIPT | content), "utf-8-sig")
    assert cause in benchouse(Home(tmp_path / "home"), "verify", path, *options, status=2)


@pytest.fixture
def shells(tmp_path):
    operator, vendor = Shell(tmp_path / "operator"), Shell(tmp_path / "vendor")
    operator.folder.mkdir()
    vendor.write("my_agent.py", AGENT)
    vendor.write("mine.yml", "{name: mine, kind: python, entry: 'my_agent.py:answer'}")
    return operator, vendor


@pytest.mark.integration
def test_a_sealed_season_is_run_at_home_imported_closed_and_verified(shells):
    operator, vendor = shells
    operator("season new far --sealed --suite contoso --scale 0.05 --questions 12")
    operator.write("seasons/far.yml", (operator.folder / "seasons/far.yml").read_text().replace("duckdb", "sqlite"))
    operator("season build far")
    operator("pack export far --out ../vendor/far")
    assert "answered in 36 of 36" in vendor("pack run far --agent mine.yml --out mine.run.gz").stdout
    first, again = (operator.json("import-run ../vendor/mine.run.gz --entrant Acme") for _ in range(2))
    assert (first["new"], again["new"], again["run_id"]) == (True, False, first["run_id"])
    assert (first["division"], first["unranked_reason"], first["rows_read"]) == ("raw_self_reported", None, 36)
    assert operator.query("select tier from tier_scores where accuracy > 0") == [("refusal",)]

    assert operator.json("verify far/mine")["matches"]
    download = vendor.folder / "receipt.json"
    download.write_bytes(receipt_on_the_site(Home(operator.home), first["run_id"]))
    assert "is sealed" in vendor("verify receipt.json", status=2).stderr
    operator("season close far")
    download.write_bytes(receipt_on_the_site(Home(operator.home), first["run_id"]))
    assert "has the receipt's fingerprint" in vendor("verify receipt.json").stdout
    assert not (vendor.home / "seasons" / "rebuilt").exists()


@pytest.mark.integration
def test_an_open_season_is_built_at_home_and_its_run_keeps_its_score(shells):
    operator, vendor = shells
    for shell in shells:
        shell.write("seasons/near.yml", "{suite: contoso, seed: 5, scale: 0.05, questions: 12}")
    (at_home,) = vendor.json("run near --agent mine.yml")
    vendor("export-run near/mine --out mine.run.gz")
    assert "build it first" in operator("import-run ../vendor/mine.run.gz", status=1).stderr
    operator("season build near")
    imported = operator.json("import-run ../vendor/mine.run.gz")
    for column in ("accuracy", "agent_fingerprint", "bytes_read", "audit_coverage"):
        assert imported[column] == at_home[column]


@pytest.mark.integration
def test_a_wrong_fingerprint_fails_and_another_generator_is_named(shells):
    _, vendor = shells
    vendor.write("receipt.json", json.dumps(RECEIPT | {"suite": "contoso"}))
    failure = vendor("verify receipt.json", status=1).stderr
    assert "not the receipt's ffff" in failure
    assert "from generator 0.0.1+abc" in failure
    assert "install Benchouse 0.0.1" in failure
    vendor.write("seasons/far.yml", "{seed: 7, scale: 0.05}")
    rebuilt = vendor.json("season show far")["fingerprint"]
    # As the first release recorded it.
    vendor.write("receipt.json", json.dumps(RECEIPT | {"warehouse_fingerprint": rebuilt, "scale": None, "as_of": None}))
    assert "from generator 0.0.1+abc" in vendor("verify receipt.json").stdout
