"""Onboarding, freezing, scoring and importing, through the commands, on the toy season."""

import gzip
import json
from pathlib import Path

import duckdb
import pytest

from benchouse_pipeline.builds import layer_use, layers
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.home import Home
from benchouse_pipeline.layers.export import export_layer
from benchouse_pipeline.layers.formats import FORMATS
from benchouse_pipeline.runs import layer_rules as rules
from benchouse_pipeline.runs.layer_store import LayerFigures, LayerStore
from benchouse_pipeline.seasons import find_season
from tests.support.hosted_stand_in import KEY, KEY_VARIABLE, Reply, StandIn
from tests.support.layers import TOY, toy_reference
from tests.support.toy_layer import toy_layer
from tests.support.toy_season import HANDBOOK

ONBOARD = "layer onboard toy --entrant Acme --out given"
FREEZE = "layer freeze toy layer --format MetricFlow --entrant acme"
AGENT = {"name": "acme", "kind": "python", "entry": "mine.py:answer", "model": None}


@pytest.fixture
def call(bench, benchouse, monkeypatch):
    """A command on the toy season, with a time limit. `call.scored` lists the folders that were to be scored."""

    def command(line, home=bench.home, **options):
        output = benchouse(home, *line.split(), **options)
        return json.loads(output) if "--json" in line else output

    def figures(build, folder, format_name):
        command.scored.append(folder)
        return LayerFigures(coverage=0.5, baseline=1, enrichment=2, unreadable=0)

    command.scored, command.real_figures = [], layer_use._figures
    bench.write("seasons/toy.yml", "{seed: 7, repeats: 1, onboarding_hours: 10}")
    bench.write("mine.py", "def answer(question, tools): return f\"${tools.query_metrics('revenue').rows[0][0]}\"")
    monkeypatch.setattr(Build, "is_current", True)
    monkeypatch.setattr(Build, "proved", lambda build: bench.first(1).season(**dict(find_season("toy"))).proved)
    monkeypatch.setattr(layer_use, "_figures", figures)
    return command


def test_the_export_has_the_schema_and_handbook_alone_and_starts_the_clock_once(bench, call):
    bench.bank(restricted=["shopify.order.country"])
    first = call(f"{ONBOARD} --json")
    assert sorted(path.name for path in Path("given").iterdir()) == ["handbook.md", "schema.sql"]
    assert Path("given/handbook.md").read_text() == HANDBOOK
    with duckdb.connect() as database:
        database.execute(Path("given/schema.sql").read_text())
        assert database.execute("select count(*), sum(estimated_size) from duckdb_tables()").fetchall() == [(4, 0)]
        columns = database.execute("select column_name, comment from duckdb_columns() where table_name = 'order'")
        comments = dict(columns.fetchall())
    assert comments["total_price"] == "In US dollars." and "country" not in comments
    assert first["onboarded_at"] < first["due_at"] == call(f"{ONBOARD.lower()} --json")["due_at"]
    assert "holds other files" in call("layer onboard toy --entrant Rival --out layer", status=2)
    assert [account["entrant"] for account in call("layer status toy --json")] == ["Acme"]


def test_freezing_needs_onboarding_and_a_readable_layer_scores_once_and_only_adds_records(bench, call):
    assert "layer onboard toy" in call(FREEZE, status=2)
    call(ONBOARD)
    assert "nothing in it defines a LookML layer" in call(FREEZE.replace("MetricFlow", "lookml"), status=2)
    first = call(f"{FREEZE} --json")
    assert (first["coverage"], first["layers"][0]["unranked_reason"]) == (0.5, None)
    assert call(f"{FREEZE} --json") == first
    assert call.scored == [Path(first["copy"])]
    before = LayerStore(bench.home, "toy").records()
    assert "--entrant" in call("pack export toy --out pack", status=2)
    call("pack export toy --out pack --entrant ACME")
    toy_layer(bench.folder / "layer", 'select * from shopify."order"')
    assert f"not ranked: {rules.CHANGED}" in call(FREEZE, status=1)
    assert LayerStore(bench.home, "toy").records()[:2] == before
    assert [layer["unranked_reason"] for layer in call("layer status toy --json")[0]["layers"]] == [None, rules.CHANGED]


@pytest.mark.integration
def test_a_late_layer_is_run_and_shown_with_its_reason(bench, call):
    bench.write("seasons/toy.yml", "{seed: 7, repeats: 1, onboarding_hours: 0.0000001}")
    call(ONBOARD)
    bench.agent(**AGENT, layer="layer")
    (entry,) = call("run toy --agent agent.yml --json")
    assert (entry["accuracy"], entry["rank"], entry["layer_coverage"]) == (1, None, 0.5)
    assert entry["unranked_reason"].startswith("layer frozen late")


@pytest.mark.integration
def test_one_command_freezes_before_it_asks_any_of_its_agents(bench, call):
    call(ONBOARD)
    bench.write("raw.yml", json.dumps(AGENT))
    bench.agent(**AGENT, layer="layer")
    raw, layered = call("run toy --agent raw.yml --agent agent.yml --json")
    assert (raw["rank"], layered["rank"], layered["layer_effect"]["difference"]) == (1, 1, 1)


@pytest.mark.integration
def test_an_open_season_needs_no_ceremony_and_a_failure_to_score_loses_no_run(bench, call, monkeypatch):
    bench.write("seasons/toy.yml", "{seed: 7, repeats: 1}")
    bench.agent(**AGENT)
    call("run toy --agent agent.yml")
    bench.agent(**AGENT, layer="layer")
    with monkeypatch.context() as broken:
        broken.setattr(layer_use, "_figures", lambda *_: 1 / 0)
        entry = call("run toy --agent agent.yml --json")[1]
    assert (entry["rank"], entry["accuracy"], entry["layer_coverage"]) == (1, 1, None)
    assert call("run toy --agent agent.yml --json")[1]["layer_coverage"] == 0.5
    assert call("run toy --agent agent.yml --fresh --json")[1]["attempts"] == 2
    assert len(call.scored) == 1


@pytest.mark.integration
@pytest.mark.parametrize("name", FORMATS)
def test_a_hosted_product_declares_a_layer_in_any_format_to_be_scored(bench, call, monkeypatch, name):
    reference = toy_reference(bench.folder)
    monkeypatch.setattr(layers, "reference_of", lambda build: reference)
    monkeypatch.setattr(layer_use, "_figures", call.real_figures)
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    export_layer(TOY, name, bench.folder / "theirs")
    call(ONBOARD)
    with StandIn(lambda request: Reply({"answer": "No idea."})) as server:
        hosted = {"kind": "http", "url": server.url, "build": "1", "data": "own", "key_variable": KEY_VARIABLE}
        bench.agent(**hosted, entrant="Acme", layer="theirs", layer_format=name)
        (entry,) = call("run toy --agent agent.yml --json")
    assert (entry["semantic_layer"], entry["layer_format"], entry["rank"]) == (name, name, 1)
    assert entry["layer_coverage"] == entry["layer_baseline"] == FORMATS[name].baseline(TOY)


@pytest.mark.integration
@pytest.mark.parametrize(
    ("operator", "claims", "reason"),
    [
        ([FREEZE, "pack"], {}, None),
        (["pack"], {}, rules.NOT_FROZEN),
        (["pack", FREEZE], {}, rules.AFTER_QUESTIONS),
        ([FREEZE, "pack"], {"sha256": "0" * 64}, rules.CHANGED),
        (["pack"], {"is_reference": True}, rules.NOT_FROZEN),
    ],
)
def test_an_imported_run_is_held_to_our_records(bench, call, monkeypatch, operator, claims, reason):
    monkeypatch.setattr(layers, "reference_of", lambda build: toy_reference(bench.folder))
    Build.of(bench.home, find_season("toy")).private.mkdir(parents=True)
    call(ONBOARD)
    for line in operator:
        late = line == FREEZE and reason == rules.AFTER_QUESTIONS
        call("pack export toy --out pack --entrant Acme" if line == "pack" else line, status=int(late))
    bench.agent(**AGENT, layer="layer")
    call("pack run pack --agent agent.yml --out sent.run.gz", home=Home(bench.folder / "vendor"))
    header, episode = map(json.loads, gzip.decompress(Path("sent.run.gz").read_bytes()).splitlines())

    def send(**fields):
        Path("sent.run.gz").write_bytes(gzip.compress(f"{json.dumps(header | fields)}\n{json.dumps(episode)}".encode()))

    send(semantic_layer="none")
    assert "names a layer" in call("import-run sent.run.gz --entrant Acme", status=2)
    send(layer=header["layer"] | claims, started_at="2020-01-01T00:00:00Z")
    row = call("import-run sent.run.gz --entrant Acme --json")
    assert (row["division"], row["accuracy"], row["unranked_reason"]) == ("layer_self_reported", 1, reason)
    assert row["layer_coverage"] == (0.5 if FREEZE in operator and not claims else None)
