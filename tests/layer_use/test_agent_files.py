"""Giving a layer in an agent's file."""

import shutil

import pytest

from benchouse_pipeline.agents.registry import check_agent
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.exchange.packs import open_pack, write_pack
from benchouse_pipeline.layers.export import export_layer
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.seasons import Season, commitment_to
from tests.support.layers import TOY
from tests.support.toy_layer import toy_layer

HOSTED = {"url": "http://127.0.0.1:9", "build": "1", "model": None}
CORTEX = HOSTED | {"kind": "cortex", "semantic_view": "db.s.v"}
LIGHTDASH = HOSTED | {"kind": "lightdash", "project": "0" * 32, "agent": "1" * 32}


def test_an_agent_without_a_layer_keeps_its_released_fingerprint(bench):
    assert bench.agent().fingerprint().startswith("bbf4d76b3500")
    assert bench.agent(layer="None").fingerprint() == bench.agent().fingerprint()
    labelled = bench.agent(semantic_layer="cube")
    assert (labelled.semantic_layer, labelled.layer, labelled.queries_layer) == ("cube", None, False)


def test_the_fingerprint_follows_the_layers_content_and_not_its_place_line_ends_or_password(bench):
    moved = shutil.copytree(bench.folder / "layer", bench.folder / "reference")
    yaml = moved / "models/orders.yml"
    yaml.write_bytes(yaml.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    (moved / "profiles.yml").write_text("password: hunter2")
    toy_layer(bench.folder / "other", "select 1")
    specs = [bench.agent(layer=layer) for layer in ("layer", "./reference", "other", " Reference", None)]
    assert specs[0].fingerprint() == specs[1].fingerprint()
    assert len({spec.fingerprint() for spec in specs}) == 4
    assert [spec.semantic_layer for spec in specs] == ["metricflow"] * 3 + ["reference", "none"]
    assert {spec.system_fingerprint() for spec in specs} == {bench.agent(name="renamed").system_fingerprint()}
    assert bench.agent(thinking=True).system_fingerprint() != specs[0].system_fingerprint()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"layer": "layer", "semantic_layer": "None"}, "semantic_layer: cannot be 'none'"),
        (CORTEX | {"semantic_layer": "none"}, "semantic_layer: cannot be 'none'"),
        ({"layer": "absent"}, "layer: .*absent: no such file or folder"),
        ({"layer": "toy"}, "layer: .*holds no YAML"),
        ({"layer_format": "cube"}, "layer: is missing"),
        ({"layer": "layer", "layer_format": "cub"}, "layer_format: .*did you mean 'cube'"),
        ({"layer": "layer", "layer_format": "Cube"}, "layer_format: the anthropic kind can query only metricflow"),
        ({"kind": "nao", "layer": "layer", "layer_format": "lookml"}, "can query only metricflow"),
    ],
)
def test_a_bad_file_names_its_field(bench, fields, message):
    with pytest.raises(BadInput, match=f"agent.yml: .*{message}"):
        bench.agent(**fields)


def test_a_link_cannot_be_frozen(bench):
    (bench.folder / "layer/link.sql").symlink_to(bench.write("outside.sql", "select 1"))
    with pytest.raises(BadInput, match="is a link"):
        bench.agent(layer="layer")


def test_a_product_that_always_has_a_layer_is_never_raw(bench):
    assert [bench.agent(**fields).semantic_layer for fields in (CORTEX, LIGHTDASH)] == ["snowflake", "lightdash"]
    sent = bench.agent(**CORTEX | {"semantic_view": None, "semantic_model": "layer/models/orders.yml"})
    assert (sent.format_of_layer, len(sent.layer_sha256), sent.queries_layer) == ("snowflake", 64, False)


def test_a_sealed_season_lends_its_reference_layer_only_if_its_file_says_so(bench):
    spec, sealed = bench.agent(layer="reference"), {"id": "winter", "commitment": commitment_to(1)}
    check_agent(spec, Season(id="open", seed=1))
    check_agent(spec, Season(**sealed, lend_reference_layer=True))
    with pytest.raises(BadInput, match="does not lend it"):
        check_agent(spec, Season(**sealed))
    with pytest.raises(BadInput, match="only a commerce season"):
        check_agent(spec, Season(id="tasks", seed=1, suite="contoso"))


def test_a_pack_has_no_reference_layer(bench):
    write_pack(bench.proved, bench.folder / "pack")
    with pytest.raises(BadInput, match="has no reference layer"):
        run_agent(bench.home, open_pack(bench.folder / "pack"), bench.agent(layer="reference"), command="")


@pytest.mark.integration
def test_a_sandbox_holds_an_export_only_if_the_agent_is_entered_with_it(bench):
    export_layer(TOY, "metricflow", bench.folder / "vendor/copied")
    with pytest.raises(BadInput, match=r"files: .*copied is a season's reference layer"):
        bench.shell("echo 1").check()
    bench.shell("echo 1", layer="copied").check()


@pytest.mark.integration
def test_a_sandbox_sees_no_frozen_layer(bench):
    bench.episode(bench.shell("echo 1", layer="../layer"))
    (stored,) = bench.home.root.rglob("real_orders.sql")
    peeking = bench.shell(f"test -e {stored} && echo seen || echo unseen", name="other")
    assert bench.episode(peeking).answer == "unseen"
