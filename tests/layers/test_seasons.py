"""The real reference layer on three seeds: its manifest, its exports in the makers' engines, and their scores."""

import re
import shutil
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

import duckdb
import pytest
import yaml

from benchouse_pipeline.bank.parameters import season_parameters
from benchouse_pipeline.bank.project import compiled_manifest
from benchouse_pipeline.layers.export import export_layer
from benchouse_pipeline.layers.formats import FORMATS
from benchouse_pipeline.layers.manifest import derive_manifest
from benchouse_pipeline.layers.probes import open_prober
from benchouse_pipeline.layers.reference import Reference
from benchouse_pipeline.layers.scoring import score
from benchouse_pipeline.sources.catalogue import all_traps
from tests.support import layer_engines as engines
from tests.support.command import code_blocks
from tests.support.layers import edited, renamed, with_sql, write_files
from tests.support.sources import Landed, land

pytestmark = pytest.mark.integration
BY_HAND = Path(__file__).with_name("by_hand")
# The first has every trap at once.
SEEDS = {1: "all", 2: "drawn", 3: "drawn"}


@dataclass(frozen=True)
class Season:
    landed: Landed
    reference: Reference
    prober: object
    folders: object

    def export(self, name, manifest=None):
        folder = self.folders.mktemp(name)
        export_layer(manifest or self.reference.manifest, name, folder)
        return folder

    def score(self, name, folder):
        return score(self.reference, FORMATS[name].read(folder), FORMATS[name], self.prober)


@pytest.fixture(scope="module")
def seasons(tmp_path_factory, dbt_home, request):
    @cache
    def season(seed):
        folder = tmp_path_factory.mktemp(f"seed{seed}")
        main, twin = (land(folder / str(t), seed, 0.05, SEEDS[seed], is_twin=t) for t in (False, True))
        manifest = derive_manifest(compiled_manifest(dbt_home), season_parameters(main.plan), main.plan.traps)
        opened = open_prober(main.warehouse, twin.warehouse)
        request.addfinalizer(lambda: opened.__exit__(None, None, None))
        return Season(main, Reference(manifest, main.warehouse, twin.warehouse), opened.__enter__(), tmp_path_factory)

    return season


@pytest.fixture(scope="module", params=SEEDS)
def season(seasons, request):
    return seasons(request.param)


@pytest.fixture(scope="module")
def right(season, project):
    """Each metric's value, computed in Polars from the manifest's words."""
    manifest, values = season.reference.manifest, {}
    with season.landed.reference(project) as facts:
        for table in manifest.tables.values():
            frame = facts.table(table.model)
            assert frame[table.key].n_unique() == len(frame)
            assert all(frame[column].dtype.is_integer() != table.is_text(column) for column in table.id_columns)
            for name, metric in table.metrics.items():
                if metric.agg:
                    rows = frame.filter(True, **metric.where)[metric.of or table.key].drop_nulls()
                    method = {"count_distinct": "n_unique", "average": "mean"}.get(metric.agg, metric.agg)
                    values[name] = getattr(rows, method)() * {"usd": 0.01, "percent": 100}.get(metric.unit, 1)
    while len(values) < len(manifest.metrics):
        ready = {name: each for name, each in manifest.metrics.items() if each.inputs and {*each.inputs} <= {*values}}
        values |= {name: eval(each.formula, dict(values)) for name, each in ready.items()}
    return values


def assert_right(season, name, right, found):
    left_out = FORMATS[name].write(season.reference.manifest).left_out
    assert found == pytest.approx({key: value for key, value in right.items() if f"metric:{key}" not in left_out})


def first_values(database, queries):
    return {name: float(database.execute(sql).fetchall()[0][0]) for name, sql in queries.items()}


def test_the_manifest_has_the_season_s_own_rules(season):
    traps, manifest = season.landed.plan.traps, season.reference.manifest
    assert set(manifest.rules) == {name for name in traps if all_traps()[name].has_rule}
    assert any(f"'{traps['staff_orders']['staff_tag']}'" in model.sql for model in manifest.models)
    assert len({atom.id for atom in manifest.atoms}) == len(manifest.atoms)


def test_the_manifest_covers_every_column_that_a_template_reads(seasons, project):
    manifest = seasons(1).reference.manifest
    used = set()
    for table in manifest.tables.values():
        columns = {*table.id_columns, table.anchor, *table.dimensions, *(each.of for each in table.metrics.values())}
        with seasons(1).landed.reference(project) as facts:
            assert set(facts.table(table.model).columns) <= columns, "a column that no atom uses"
        used |= set(re.findall(r"\w+", project.models[table.model].sql))
    facts_of = {model.name for model in manifest.models if model.layer != "staging"} | {"sold_lines", "sale_refunds"}
    assert {name for name, model in project.models.items() if model.layer == "reference"} <= facts_of
    with seasons(1).landed.reference(project) as facts:
        for model in project.models.values():
            if model.layer == "goldens" and model.name not in facts_of:
                offered = {column for name in facts_of & {*model.parents} for column in facts.table(name).columns}
                assert offered & set(re.findall(r"\w+", model.sql)) <= used, model.name


@pytest.mark.parametrize(
    ("template", "metric", "label"),
    [
        ("revenue", "revenue", None),
        ("average_order_value", "average_order_value", None),
        ("sales_by_category", "net_sales", "order_lines__category"),
        ("top_foreign_markets", "net_sales", "orders__country"),
        ("new_customers", "new_customers", None),
        ("ad_spend_per_new_customer", "ad_spend_per_new_customer", None),
        ("card_payments", "card_payments", None),
        ("conversion_rate_by_device", "conversion_rate", "sessions__device"),
        ("late_delivery_rate", "late_delivery_rate", None),
        ("hours_to_first_reply", "median_hours_to_first_reply", None),
    ],
)
def test_the_engine_answers_the_bank_s_questions_as_the_ledger_does(seasons, project, engine, template, metric, label):
    with seasons(2).landed.truth(project) as facts:
        rows = facts.table(template).to_dicts()
    goldens = {
        (row["period"], row.get("label")): row["value"] for row in rows if re.fullmatch(r"\w{3,} \d+", row["period"])
    }
    found = seasons(2).prober.rows(0, engine.sql([metric], ["metric_time__month", *filter(None, [label])]))
    months = {(f"{date.fromisoformat(m[:10]):%B %Y}", rest[0] if label else None): rest[-1] for m, *rest in found if m}
    assert goldens
    assert {key: months[key] for key in goldens} == pytest.approx(goldens)


@pytest.fixture(scope="module")
def engine(seasons):
    from benchouse_pipeline.layers.metric_engine import open_engine

    return open_engine(seasons(2).export("metricflow"))


def test_dbt_and_metricflow_accept_the_export_and_give_every_value(season, right):
    from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
    from metricflow_semantic_interfaces.validations.semantic_manifest_validator import SemanticManifestValidator
    from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
    from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

    from benchouse_pipeline.layers.metric_engine import PlanningClient

    folder = season.export("metricflow")
    shutil.copy(season.reference.warehouse, folder / "warehouse.duckdb")
    manifest = parse_manifest_from_dbt_generated_manifest(engines.dbt_semantic_manifest(folder))
    assert not SemanticManifestValidator().validate_semantic_manifest(manifest, multi_process=False).errors
    real = MetricFlowEngine(SemanticManifestLookup(manifest), PlanningClient())
    plans = {name: real.explain(MetricFlowQueryRequest.create(metric_names=[name])) for name in right}
    with engines.stored(duckdb.connect(folder / "warehouse.duckdb")) as database:
        assert_right(
            season, "metricflow", right, first_values(database, {n: p.sql_statement.sql for n, p in plans.items()})
        )
    # What dbt compiled scores as its YAML does.
    for path in folder.glob("models/marts/*.yml"):
        path.unlink()
    scored = season.score("metricflow", folder)
    assert (scored.coverage, scored.extra, scored.unreadable) == (1, [], [])


def test_cube_accepts_the_export_and_gives_every_value(season, right):
    folder, manifest = season.export("cube"), season.reference.manifest
    kept = [name for name in right if len(manifest.tables_behind(name)) == 1]
    queries = [{"measures": [f"{manifest.homes[name]}.{name}"]} for name in kept]
    for name, table in manifest.tables.items():
        joined = [f"{other}.{manifest.tables[other].first_date}" for other in table.joins]
        queries.append({"dimensions": [f"{name}.{column}" for column in table.dimensions] + joined})
    by_month = [{"dimension": "orders.ordered_on", "granularity": "month"}]
    queries.append(
        {"measures": ["order_lines.net_sales"], "dimensions": ["orders.country"], "timeDimensions": by_month}
    )
    with engines.with_views(folder, season.reference.warehouse) as database:
        results = [database.execute(sql, values).fetchall() for sql, values in engines.cube_sql(folder, queries)]
    assert all(results)
    assert_right(season, "cube", right, {name: float(rows[0][0]) for name, rows in zip(kept, results, strict=False)})
    assert sum(row[-1] for row in results[-1]) == pytest.approx(right["net_sales"])


@pytest.mark.parametrize("name", ["lightdash", "lookml", "snowflake"])
def test_the_other_exports_are_accepted_and_their_expressions_give_every_value(season, right, name, monkeypatch):
    folder = season.export(name)
    queries = getattr(engines, f"{name}_sql")(folder)
    queries, others = queries if name == "snowflake" else (queries, [])
    with engines.with_views(folder, season.reference.warehouse) as database:
        assert_right(season, name, right, first_values(database, queries))
        assert all(first_values(database, dict(enumerate(others))).values())
        if name != "lightdash":
            monkeypatch.chdir(folder)
            database.execute((folder / "unload.sql").read_text())
            assert len(list(folder.glob("*.parquet"))) == len(season.reference.manifest.tables)


@pytest.mark.parametrize("name", ["cube", "lightdash", "lookml", "snowflake"])
def test_each_check_rejects_a_reference_to_nothing(seasons, name):
    folder = seasons(2).export(name)
    for path in folder.rglob("*.*ml"):
        path.write_text(re.sub(r"(name:|measure:|^ ) cost_of_goods", r"\1 gone", path.read_text(), flags=re.MULTILINE))
    with pytest.raises(engines.Rejected, match="cost_of_goods"):
        getattr(engines, f"{name}_sql")(folder, *[[]] * (name == "cube"))


@pytest.mark.parametrize("name", FORMATS)
def test_each_export_scores_its_baseline(season, name):
    scored = season.score(name, season.export(name))
    assert set(scored.missing) == set(FORMATS[name].write(season.reference.manifest).left_out)
    assert scored.coverage == scored.baseline >= 0.7
    assert (scored.enrichment, scored.unreadable) == (0, [])


@pytest.mark.parametrize("name", FORMATS)
def test_renaming_everything_changes_nothing(seasons, name):
    season = seasons(2)
    scored = season.score(name, season.export(name, renamed(season.reference.manifest)))
    assert set(scored.missing) == set(FORMATS[name].write(season.reference.manifest).left_out)
    assert (scored.enrichment, scored.unreadable) == (0, [])


@pytest.mark.parametrize("name", FORMATS)
def test_removing_corrupting_and_adding_move_only_those_atoms_and_their_dependents(seasons, name):
    def edit(tables):
        # Each of these equals another metric over all time.
        del tables["orders"]["metrics"]["buying_customers"]
        del tables["order_lines"]["metrics"]["returned_sales"]
        del tables["orders"]["dimensions"]["country"]
        del tables["shipments"]["joins"]["orders"]
        tables["order_lines"]["metrics"]["cost_of_goods"]["of"] = "line_id"
        tables["refunds"]["joins"]["orders"] = "refund_id"
        tables["orders"]["metrics"]["median_order"] = {"agg": "median", "of": "net_cents", "means": "New."}
        tables["emails"]["dimensions"]["opened"] = {"type": "number", "means": "New."}

    season = seasons(2)
    manifest = with_sql(edited(season.reference.manifest, edit), "then 'tablet'", "then 'mobile'")
    manifest = with_sql(manifest, "true /* rule failed_refunds */", "false")
    scored = season.score(name, season.export(name, manifest))
    assert set(scored.missing) - set(FORMATS[name].write(manifest).left_out) == {
        *("metric:buying_customers", "metric:returned_sales", "dimension:orders.country", "join:shipments->orders"),
        *("metric:cost_of_goods", "metric:gross_profit", "metric:gross_margin", "rule:current_cost_only"),
        *("join:refunds->orders", "dimension:orders.device", "rule:failed_refunds", "metric:card_refunds"),
    }
    assert {re.split("[:.]", each)[-1] for each in scored.extra} == {
        *("median_order", "opened", "cost_of_goods", "gross_profit", "gross_margin", "device", "card_refunds"),
    }
    assert [(each.name, each.reason) for each in scored.unreadable] == [("join:refunds->orders", "it pairs no rows")]


@pytest.mark.parametrize("rule", ["deleted_orders", "guest_orders", "ad_history_versions", "stripe_minor_units"])
def test_missing_one_rule_loses_no_other(seasons, rule):
    season = seasons(1)
    manifest = with_sql(season.reference.manifest, f"true /* rule {rule} */", "false")
    missing = season.score("cube", season.export("cube", manifest)).missing
    assert [atom for atom in missing if atom.startswith("rule:")] == [f"rule:{rule}"]


@pytest.mark.parametrize("name", FORMATS)
def test_a_layer_written_by_hand_scores_as_it_reads(seasons, name):
    expected, scored = (
        yaml.safe_load((BY_HAND / "expected.yml").read_text())[name],
        seasons(2).score(name, BY_HAND / name),
    )
    found = {"defined": scored.matched, "extra": scored.extra, "unreadable": [each.name for each in scored.unreadable]}
    assert {key: sorted(names) for key, names in found.items()} == {
        key: sorted(names) for key, names in expected.items()
    }


def test_the_example_in_the_docs_scores_as_they_say(seasons, tmp_path):
    [example] = code_blocks("docs/layers.md", "yaml")
    scored = seasons(2).score("cube", write_files(tmp_path, {"shop.yml": example}))
    assert (list(scored.matched), scored.extra) == (
        ["dimension:orders.country", "rule:test_orders"],
        ["metric:shop.net_sales"],
    )
