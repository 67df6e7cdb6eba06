"""The board's tables on semantic layers. They have figures alone, since an atom's name can be a trap's."""

from datetime import datetime
from typing import Annotated

from benchouse_pipeline.storage import Record

_Format = Annotated[str | None, "metricflow, cube, lookml, snowflake or lightdash. NULL without a layer's files."]
_Coverage = Annotated[float | None, "Share of the reference layer's atoms that the layer defines. NULL if not scored."]
_Baseline = Annotated[float | None, "The coverage of the reference layer itself, written in the layer's format."]
_Enrichment = Annotated[int | None, "The layer's atoms beyond the reference layer's. NULL if not scored."]
_Season = Annotated[str, "The season."]
_Agent = Annotated[str, "The agent's name."]
_Label = Annotated[str, "What the entry calls its layer."]


class LayerScoreRow(Record):
    """One row for each run with a layer. These figures describe the layer, and never alter a score."""

    run_id: Annotated[str, "The run."]
    season: _Season
    agent: _Agent
    semantic_layer: _Label
    status: Annotated[str, "scored, not scored, could not be scored, or label only where no files were given."]
    format: _Format = None
    is_reference: Annotated[bool, "It is the season's own reference layer."] = False
    sha256: Annotated[str | None, "The hash of its files. NULL for the reference layer, which is private."] = None
    coverage: _Coverage = None
    baseline: _Baseline = None
    enrichment: _Enrichment = None
    unreadable: Annotated[int | None, "Its files and definitions that could not be read."] = None
    frozen_at: Annotated[datetime | None, "When it was frozen here for this entrant, in UTC."] = None
    onboarding_hours: Annotated[float | None, "From the entrant's onboarding until then. NULL without one."] = None
    broken_rules: Annotated[str | None, "The rules on freezing that keep the run from being ranked."] = None


class LayerColumns(Record):
    """What a run's own row repeats of that."""

    layer_format: _Format = None
    layer_coverage: _Coverage = None
    layer_baseline: _Baseline = None
    layer_enrichment: _Enrichment = None


def layer_columns(layer: LayerScoreRow | None) -> dict[str, object]:
    return {name: layer and getattr(layer, name.removeprefix("layer_")) for name in LayerColumns.model_fields}


class LayerEffectRow(Record):
    """One row for each entry with a layer whose agent and model also ran without one: a paired comparison."""

    run_id: Annotated[str, "The run with the layer."]
    judge: Annotated[str, "The judge of both runs."]
    season: _Season
    agent: _Agent
    semantic_layer: _Label
    raw_run_id: Annotated[str, "The best run without a layer."]
    raw_agent: Annotated[str, "The agent's name in that run."]
    questions: Annotated[int, "The questions that both were asked."]
    raw_accuracy: Annotated[float, "Without the layer."]
    accuracy: Annotated[float, "With the layer."]
    difference: Annotated[float, "accuracy less raw_accuracy."]
    ci_low: Annotated[float, "Lower end of the 95% interval of the difference."]
    ci_high: Annotated[float, "Upper end of the 95% interval of the difference."]
    finding: Annotated[str, "better, worse or not told apart."]
    gained: Annotated[int, "Questions that were right only with the layer."]
    lost: Annotated[int, "Questions that were right only without it."]
    same_settings: Annotated[bool | None, "The two agents differ in nothing but name and layer. NULL if not known."]
    both_eligible: Annotated[bool, "Both runs meet every rule for ranking."]
