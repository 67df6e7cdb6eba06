"""The reference layer of a real commerce season, through the real command."""

import json
import re

import pytest

from benchouse_pipeline.sources.catalogue import all_traps
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, message, says, tool_use
from tests.support.command import Shell, code_blocks

pytestmark = pytest.mark.integration


def script(request):
    """Asked for a stock, it queries the layer if it has one."""
    question, has_layer = request["messages"][0]["content"], len(request["tools"]) > 3
    category = re.search(r"stock of the (.*) category, in units", question)
    if not (category and has_layer):
        return says("I don't know.")
    results = [json.loads(turn["content"][0]["content"])["rows"] for turn in request["messages"][2::2]]
    if not results:
        return message([tool_use("list_dimensions", metrics=["units_in_stock"])], "tool_use")
    if len(results) == 1:
        name = next(row[0] for row in results[0] if row[0].endswith("__category"))
        where = f"{{{{ Dimension('{name}') }}}} = '{category[1]}'"
        return message([tool_use("query_metrics", metrics=["units_in_stock"], where=[where])], "tool_use")
    return says(f"We have {results[1][0][0]} units.")


def test_a_run_through_the_metricflow_layer_appears_in_its_own_division(tmp_path, dbt_home, project):
    shell = Shell(tmp_path).sharing_dbt_cache(dbt_home)
    shell.write("seasons/small.yml", "{seed: 7, scale: 0.05, questions: 12, repeats: 1, answers: [number]}")
    for name, text in zip(("sonnet.yml", "layered.yml"), code_blocks("docs/using-layers.md", "yaml"), strict=False):
        shell.write(name, text)
    with AnthropicStandIn(script) as server:
        line = "run small --agent sonnet.yml --agent layered.yml"
        raw, layered = shell.json(line, ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=server.url)
    assert [(row["division"], row["rank"]) for row in (raw, layered)] == [("raw", 1), ("layer", 1)]
    assert (raw["accuracy"], layered["accuracy"]) == (0, 1 / 12)
    assert (layered["semantic_layer"], layered["layer_format"]) == ("reference", "metricflow")
    assert (layered["layer_coverage"], layered["layer_enrichment"]) == (layered["layer_baseline"], 0)
    assert shell.query("select gained, lost, same_settings from layer_effects") == [(1, 0, True)]
    assert shell.query("select quadrant from episodes where correct") == [("correct",)]
    shell("site --out site")
    published = b"".join(path.read_bytes() for path in (tmp_path / "site").rglob("*") if path.is_file())
    assert b"What the layer changed" in published
    assert not [name for name in (*all_traps(), "units_in_stock") if name.encode() in published]
