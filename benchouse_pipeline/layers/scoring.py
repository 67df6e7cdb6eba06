"""A layer's coverage and enrichment."""

from pathlib import Path

from benchouse_pipeline.layers.anchors import Anchors
from benchouse_pipeline.layers.extras import extras
from benchouse_pipeline.layers.formats import Format, find_format
from benchouse_pipeline.layers.matching import Matcher, assign, reference_results
from benchouse_pipeline.layers.measuring import measure
from benchouse_pipeline.layers.neutral import Layer
from benchouse_pipeline.layers.probes import Prober, open_prober
from benchouse_pipeline.layers.reference import Reference
from benchouse_pipeline.layers.rules import applied_rules
from benchouse_pipeline.storage import Record, Stored


class Problem(Record):
    name: str
    reason: str


class LayerScore(Stored):
    """Its lists name the season's traps and the layer's own definitions, so only its figures may be published."""

    format: str
    # The share of the reference's atoms that the layer defines, and that its format's export does.
    coverage: float
    baseline: float
    enrichment: int
    atoms: int
    # For each atom that it defines: the definition that does.
    matched: dict[str, str]
    missing: list[str]
    extra: list[str]
    unreadable: list[Problem]


def score_layer(reference: Reference, path: Path, format_name: str) -> LayerScore:
    """`path` is the layer's folder, or its only file."""
    chosen = find_format(format_name)
    layer = chosen.read(path)
    with open_prober(reference.warehouse, reference.twin) as prober:
        return score(reference, layer, chosen, prober)


def score(reference: Reference, layer: Layer, chosen: Format, prober: Prober) -> LayerScore:
    measured = measure(layer, prober)
    anchors = Anchors(reference, measured, prober)
    matcher = Matcher(anchors, reference_results(reference, prober))
    matches = assign(matcher.candidates())
    rules = applied_rules(anchors, matches, matcher.totals(matches))
    extra = extras(measured, prober, matches.keys() | rules.flags)
    by_atom = {reference.atom_ids[other]: name for name, other in reversed(matches.items())}
    by_atom |= {f"rule:{rule}": name for rule, name in rules.shown_by.items()}
    atoms = [atom.id for atom in reference.manifest.atoms]
    matched = {atom: by_atom[atom] for atom in atoms if atom in by_atom}
    return LayerScore(
        format=chosen.name,
        coverage=len(matched) / len(atoms),
        baseline=chosen.baseline(reference.manifest),
        enrichment=len(extra),
        atoms=len(atoms),
        matched=matched,
        missing=[atom for atom in atoms if atom not in matched],
        extra=extra,
        unreadable=[Problem(name=name, reason=reason) for name, reason in sorted(layer.unreadable.items())],
    )
