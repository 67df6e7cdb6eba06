"""The dbt project as assets: staging, the reference layer and the goldens."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, DbtCliResource, dbt_assets

from benchouse_pipeline.bank.project import DBT_EXECUTABLE, DBT_FLAGS, compiled_manifest, lay_out_project
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.proving import new_reference_database
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.orchestration.bank_assets import bank_assets
from benchouse_pipeline.orchestration.partitions import SEASONS, build_of, progress_of
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.orchestration.source_assets import warehouse
from benchouse_pipeline.progress import Progress

_GROUPS = {"staging": "staging", "reference": "reference_layer", "goldens": "goldens"}
MANIFEST = compiled_manifest(Home.from_env())


class _Translator(DagsterDbtTranslator):
    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        if dbt_resource_props["resource_type"] == "source":
            return warehouse.key
        return dg.AssetKey([dbt_resource_props["fqn"][1], dbt_resource_props["name"]])

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str | None:
        return _GROUPS.get(dbt_resource_props["fqn"][1])

    def get_description(self, dbt_resource_props: Mapping[str, Any]) -> str:
        """Without the model's source, which for a template holds the wording of questions."""
        return dbt_resource_props["description"] or f"Every answer to the template {dbt_resource_props['name']}."


_TRANSLATOR = _Translator(DagsterDbtTranslatorSettings(enable_duplicate_source_asset_keys=True))


def _dbt_build(build: Build, progress: Progress, total: int) -> dict[str, float]:
    """Returns the seconds that each model took."""
    with new_reference_database(build) as database:
        folder, done = database.parent, 0
        lay_out_project(folder, build.warehouse, MANIFEST)
        dbt = DbtCliResource(project_dir=str(folder), profiles_dir=str(folder), dbt_executable=str(DBT_EXECUTABLE))
        call = dbt.cli(["build", *DBT_FLAGS], target_path=folder / "target", raise_on_error=False)
        try:
            for event in call.stream_raw_events():
                done += event.raw_event["info"]["name"] == "LogModelResult"
                progress(done, total)
        finally:
            call.process.kill()
            call.process.wait()
        if not (folder / "target" / "run_results.json").exists():
            raise CheckFailed(f"dbt could not build the reference layer: {call.get_error()}")
        results = {
            result["unique_id"].split(".")[-1]: result for result in call.get_artifact("run_results.json")["results"]
        }
        if errors := [
            f"{name}: {result['message']}" for name, result in results.items() if result["status"] == "error"
        ]:
            raise CheckFailed(f"dbt could not build the reference layer: {' '.join('; '.join(errors).split())}")
    return {name: round(result["execution_time"], 3) for name, result in results.items()}


@dbt_assets(manifest=MANIFEST, partitions_def=SEASONS, dagster_dbt_translator=_TRANSLATOR, name="dbt_models")
def dbt_models(
    context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]
) -> Iterator[dg.MaterializeResult[None]]:
    """A season's models are built all together or not at all, whichever of them are selected.

    Contoso has none, and passes straight through.
    """
    build, progress = build_of(context, request), progress_of(context, request, "Building the reference layer")
    is_built = build.reference.exists() or build.is_proved or not build.suite.needs_dbt
    seconds = {} if is_built else _dbt_build(build, progress, len(context.assets_def.keys))
    for key in context.job_def.asset_layer.asset_graph.toposorted_asset_keys:
        if key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key, metadata={"seconds": seconds[key.path[-1]]} if seconds else {})


BANK_ASSETS = (dbt_models, *bank_assets(key for key in dbt_models.keys if key.path[0] == "goldens"))
