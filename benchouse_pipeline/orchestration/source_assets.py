"""From a season's file to its ledger, warehouse and twin. A sealed season's metadata tells nothing of its story."""

from base64 import b64encode
from typing import Any

import dagster as dg

from benchouse_pipeline.builds import sources
from benchouse_pipeline.builds.layout import generator_version
from benchouse_pipeline.orchestration.partitions import SEASONS, build_of, progress_of
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.sources.fingerprint import table_rows


def _megabytes(size: int) -> float:
    return round(size / 1e6, 1)


@dg.asset(partitions_def=SEASONS, group_name="season", kinds={"yaml"})
def season(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> dg.MaterializeResult[None]:
    """A file in `seasons/`. Everything else derives from it."""
    settings = build_of(context, request).season
    origin = {"commitment": settings.commitment} if settings.sealed else {"seed": str(settings.seed)}
    shown = settings.model_dump(mode="json", include={"suite", "scale", "as_of", "questions", "judge", "repeats"})
    return dg.MaterializeResult(metadata=origin | shown | {"generator_version": generator_version(settings.suite)})


@dg.asset(partitions_def=SEASONS, deps=[season], group_name="ledger", kinds={"polars", "parquet"})
def ledger(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> dg.MaterializeResult[None]:
    """What really happened in the simulated company. Withheld from agents."""
    build, progress = build_of(context, request), progress_of(context, request, "Simulating the ledger")
    progress(0, 1)
    facts, outline = sources.build_ledger(build), sources.outline(build)
    metadata: dict[str, Any] = {"company": outline.company, "seconds": outline.seconds["ledger"]}
    if not build.season.sealed:
        rows = {name: facts.rows(name) for name in facts.names()}
        metadata |= {"incidents": ", ".join(outline.incidents), "rows": rows}
        if picture := build.suite.picture(build):
            image = f"data:image/png;base64,{b64encode(picture).decode()}"
            metadata["plot"] = dg.MetadataValue.md(f"![The business by day]({image})")
    progress(1, 1)
    return dg.MaterializeResult(metadata=metadata)


@dg.asset(partitions_def=SEASONS, deps=[ledger], group_name="warehouse", kinds={"duckdb"})
def warehouse(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> dg.MaterializeResult[None]:
    """The sources as their connectors would land them, traps included. All that an agent can query."""
    build = build_of(context, request)
    sources.build_warehouse(build, progress_of(context, request, "Landing the warehouse"))
    outline, rows = sources.outline(build), table_rows(build.warehouse)
    metadata: dict[str, Any] = {
        "path": dg.MetadataValue.path(build.warehouse),
        "megabytes": _megabytes(build.warehouse.stat().st_size),
        "dagster/row_count": sum(rows.values()),
        "rows": rows,
        "seconds": outline.seconds,
    }
    return dg.MaterializeResult(
        metadata=metadata | ({} if build.season.sealed else {"traps": ", ".join(outline.traps)})
    )


@dg.asset(partitions_def=SEASONS, deps=[ledger], group_name="warehouse", kinds={"duckdb"})
def twin(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> dg.MaterializeResult[None]:
    """A second draw with the same company, traps and incidents but other volumes and rates, for the SQL audit."""
    build = build_of(context, request)
    sources.build_twin(build, progress_of(context, request, "Drawing the twin"))
    path = build.twin / build.warehouse.name
    return dg.MaterializeResult(
        metadata={"megabytes": _megabytes(path.stat().st_size), "dagster/row_count": sum(table_rows(path).values())}
    )


SOURCE_ASSETS = (season, ledger, warehouse)
