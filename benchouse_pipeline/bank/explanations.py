"""Goldens that are no plain figure: causes, rubrics and refusals."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from benchouse_pipeline.bank.answers import Filling
from benchouse_pipeline.bank.goldens import CauseGolden, Golden, RefusalGolden, RubricGolden, Size, Unit
from benchouse_pipeline.bank.templates import Template
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.sources.catalogue import all_traps
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.universe.incidents.kind import WINDOW_DAYS, Incident
from benchouse_pipeline.universe.incidents.story import INNOCENT_EVENTS

# How far a size may be off: one that can be counted, one part of a change in an average, which depends on how the
# parts are weighted, and one that must be estimated against a baseline of the analyst's choosing.
_COUNTED_SLACK, _WEIGHTED_SLACK, _ESTIMATED_SLACK = 0.1, 0.2, 0.3
_UNIT_FORMS: dict[Unit, str] = {"usd": "${}", "percent": "{}%", "days": "{} days", "hours": "{} hours"}


def filled(template: Template, text: str, values: Mapping[str, str]) -> str:
    try:
        sentence = " ".join(text.split()).format_map(values)
    except (KeyError, ValueError, IndexError, AttributeError) as error:
        raise CheckFailed(f"the template {template.name} cannot fill in {error} in its wording") from None
    return sentence[:1].upper() + sentence[1:]


def _spoken(value: float, unit: Unit) -> str:
    return _UNIT_FORMS.get(unit, "{}").format(
        f"{value:,.0f}" if abs(value) >= 100 or unit == "count" else f"{value:.3g}"
    )


def _cause(incident: Incident) -> str:
    sentence = incident.kind.cause.format(subject=incident.target.name)
    return sentence[:1].upper() + sentence[1:]


@dataclass(frozen=True)
class Explainer:
    plan: SeasonPlan
    # The ledger's incident_effects.
    effects: pl.DataFrame

    def incident(self, template: Template) -> Incident | None:
        return next((i for i in self.plan.story.incidents if i.kind.name == template.wording.incident), None)

    def beside(self, incident: Incident) -> list[Incident]:
        return [other for other in self.plan.story.incidents if other.start == incident.start and other is not incident]

    def effect(self, incident: Incident, measure: str, phase: str = "during") -> float:
        """How much the incident changed a measure, in dollars where the ledger has cents."""
        start = incident.start + WINDOW_DAYS * (phase == "after")
        first, end = map(self.plan.company.calendar.date, (start, start + WINDOW_DAYS))
        rows = self.effects.filter(
            pl.col("day").is_between(first, end, closed="left"), incident=incident.kind.name, measure=measure
        )
        if rows.is_empty():
            raise CheckFailed(f"the ledger records no effect on {measure!r}")
        return float((rows["actual"] - rows["without"]).sum()) / (100 if measure.endswith("_cents") else 1)

    def _slack(self, template: Template, trap: str | None) -> float:
        is_dated_fault = trap is not None and "subject" in self.plan.traps[trap]
        if template.wording.effect or template.is_lossy or is_dated_fault:
            return _ESTIMATED_SLACK
        return _WEIGHTED_SLACK if template.wording.incident else _COUNTED_SLACK

    def _size(self, template: Template, meaning: str, measured: float, slack: float) -> Size:
        """The range covers both the exact effect and what the warehouse shows of it. Sizes have no sign."""
        wording, incident = template.wording, self.incident(template)
        exact = abs(
            self.effect(incident, wording.effect, wording.effect_phase) if incident and wording.effect else measured
        )
        low, high = sorted((exact, abs(measured)))
        value, low, high = (float(f"{figure:.6g}") for figure in (exact, low * (1 - slack), high * (1 + slack)))
        return Size(meaning=meaning, value=value, low=low, high=high, unit=wording.unit)

    def _decoys(self, template: Template, trap: str | None) -> list[str]:
        """What an agent might blame instead: whatever else happened then, or the gap's other possible causes."""
        incident, traps = self.incident(template), template.wording.traps
        start = incident.start if incident else self.plan.traps[trap].get("start") if trap else None
        innocent = [INNOCENT_EVENTS[event.name] for event in self.plan.story.innocent_events if event.day == start]
        smaller = (
            [f"{_cause(other)} (Real, but a much smaller part.)" for other in self.beside(incident) if other.is_minor]
            if incident
            else []
        )
        absent = [all_traps()[name].summary for name in traps if name not in self.plan.traps]
        return [*smaller, *innocent, *absent]

    def golden(self, template: Template, filling: Filling, measured: float, trap: str | None = None) -> Golden:
        """`measured` is the size as the warehouse shows it, and `trap` the one that opens most of a gap."""
        wording, incident, values = template.wording, self.incident(template), dict(filling)
        if wording.answer == "refusal":
            reason = filled(template, wording.reason or "", values | {"value": _spoken(measured, wording.unit)})
            return RefusalGolden(value=reason, because=wording.because)
        subject = incident.target.name if incident else self.plan.traps[trap].get("subject") if trap else None
        subject = values.setdefault("subject", subject or "")
        size = self._size(template, filled(template, wording.size or "", values), measured, self._slack(template, trap))
        decoys = [*self._decoys(template, trap), *(filled(template, decoy, values) for decoy in wording.decoys)]
        stated = _cause(incident) if incident else all_traps()[trap].summary if trap else ""
        if wording.answer == "cause":
            cause = filled(template, wording.reason, values) if wording.reason else stated
            return CauseGolden(value=cause, size=size, subject=subject or None, decoys=decoys)
        values |= {name: _spoken(getattr(size, name), size.unit) for name in ("value", "low", "high")}
        criteria = [
            *(filled(template, criterion, values) for criterion in wording.criteria),
            f"It backs its advice with a figure for this, between {values['low']} and {values['high']}: {size.meaning}",
            f"Its main advice is not aimed at any of these: {' '.join(decoys)}",
        ]
        return RubricGolden(value=criteria, example=filled(template, wording.example or "", values), decoys=decoys)
