"""Layers on the board, for a terminal."""

from collections.abc import Sequence

from rich.console import Console

from benchouse_pipeline.board.layer_tables import LayerEffectRow
from benchouse_pipeline.board.tables import RunRow
from benchouse_pipeline.board.wording import change, note, percent, plain


def layer_figures(run: RunRow) -> list[str]:
    if run.semantic_layer.lower() == "none":
        return []
    if run.layer_coverage is None:
        return ["coverage not scored"]
    baseline = f"{run.layer_format} baseline {percent(run.layer_baseline)}"
    return [f"coverage {percent(run.layer_coverage)} ({baseline})", f"enrichment {run.layer_enrichment}"]


def print_effects(console: Console, effects: Sequence[LayerEffectRow], indent: int) -> None:
    if effects:
        console.print(plain("What the layer changed, question by question", "bold cyan"))
    for effect in effects:
        found = change(effect.difference, effect.ci_low, effect.ci_high, effect.finding)
        note(console, f"{effect.agent} with layer {effect.semantic_layer}: {found}", indent, "")
        parts = [f"{effect.accuracy:.1%} against {effect.raw_accuracy:.1%} for {effect.raw_agent} without"]
        parts.append(f"gained {effect.gained}, lost {effect.lost}")
        parts += ["other settings may differ too"] * (not effect.same_settings)
        parts += ["not both ranked"] * (not effect.both_eligible)
        note(console, " · ".join(parts), indent)
