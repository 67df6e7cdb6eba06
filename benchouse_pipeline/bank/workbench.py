"""Every template's answers under each version of the facts: the truth, the reference layer, and each rule off."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchouse_pipeline.bank.answers import Answer, Filling, is_fair, is_moved, read_answers
from benchouse_pipeline.bank.facts import Facts, ledger_facts, reference_facts
from benchouse_pipeline.bank.parameters import season_parameters
from benchouse_pipeline.bank.project import Parameters, Project
from benchouse_pipeline.bank.signals import prominence
from benchouse_pipeline.bank.templates import Template
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.universe.ledger.store import Ledger

# By template name, then filling.
Answers = dict[str, dict[Filling, Answer]]


def answers_from(facts: Facts, templates: Iterable[Template]) -> Answers:
    return {template.name: read_answers(template, facts.table(template.name)) for template in templates}


@dataclass(frozen=True)
class Draw:
    """The files of the season, or of its twin."""

    ledger: Ledger
    warehouse: Path
    # What dbt built on that warehouse. Without it, the same SQL is run directly.
    reference: Path | None = None


@dataclass(frozen=True)
class Version:
    answers: Answers
    # By incident.
    prominence: dict[str, float]


@dataclass(frozen=True)
class Workbench:
    plan: SeasonPlan
    project: Project
    all_templates: list[Template]
    main: Draw
    twin: Draw

    @cached_property
    def parameters(self) -> Parameters:
        return season_parameters(self.plan)

    @cached_property
    def templates(self) -> list[Template]:
        """Those that apply: about no incident or trap, or about one that the season has."""
        incidents = {None, *(incident.kind.name for incident in self.plan.story.incidents)}
        return [
            template
            for template in self.all_templates
            if template.wording.incident in incidents
            and (not template.wording.traps or self.plan.traps.keys() & template.wording.traps)
        ]

    def _reference(self, draw: Draw, ignoring: Collection[str] = ()) -> AbstractContextManager[Facts]:
        return reference_facts(self.project, self.parameters, draw.warehouse, draw.reference, ignoring)

    def _version(self, opened: AbstractContextManager[Facts], is_twin: bool) -> Version:
        calendar, incidents = self.plan.company.calendar, () if is_twin else self.plan.story.incidents
        with opened as facts:
            answers = answers_from(facts, (t for t in self.templates if t.is_exact or not is_twin))
            return Version(answers, {i.kind.name: prominence(facts, calendar, i) for i in incidents})

    @cached_property
    def _versions(self) -> list[Version]:
        truths = [ledger_facts(self.project, self.parameters, draw.ledger) for draw in (self.main, self.twin)]
        with ThreadPoolExecutor(2) as pool:
            opened = (self._reference(self.twin), self._reference(self.main), *truths)
            return list(pool.map(self._version, opened, (True, False, False, True)))

    @property
    def twin_reference(self) -> Version:
        return self._versions[0]

    @property
    def reference(self) -> Version:
        return self._versions[1]

    @property
    def truth(self) -> Version:
        return self._versions[2]

    @property
    def twin_truth(self) -> Version:
        return self._versions[3]

    def moves(self, template: Template, wrong: dict[Filling, Answer]) -> bool:
        right = self.reference.answers[template.name]
        return any(
            is_fair(template, answer) and is_moved(template, answer, wrong.get(key)) for key, answer in right.items()
        )

    def without_rule(self, trap: str, asked: Collection[str]) -> Answers:
        """With one rule off: the answers of the `asked` templates that it feeds, and of others until one moves."""
        fed = [
            t
            for t in self.templates
            if trap in self.project.rules_behind[t.name] and (t.is_exact or trap in t.wording.traps)
        ]
        with self._reference(self.main, {trap}) as facts:
            answers = answers_from(facts, (template for template in fed if template.name in asked))
            moved = any(self.moves(template, answers[template.name]) for template in fed if template.name in answers)
            for template in fed:
                if not moved and template.name not in answers:
                    answers |= answers_from(facts, [template])
                    moved = self.moves(template, answers[template.name])
        return answers
