"""From a built reference layer to a season's questions, with the proofs of their goldens."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property

from benchouse_pipeline.bank import proofs
from benchouse_pipeline.bank.answers import exact_golden, figures, final_select, is_fair, is_moved
from benchouse_pipeline.bank.explanations import Explainer, filled
from benchouse_pipeline.bank.parameters import season_parameters
from benchouse_pipeline.bank.project import Parameters
from benchouse_pipeline.bank.proofs import Proof
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.bank.selection import Candidate, select
from benchouse_pipeline.bank.signals import STANDS_OUT
from benchouse_pipeline.bank.templates import Template
from benchouse_pipeline.bank.workbench import Answers, Workbench
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.sources.catalogue import all_traps
from benchouse_pipeline.sources.season_plan import SeasonPlan

# A gap between two sources is worth asking about from this share of the figure.
_MIN_GAP = 0.01

Fields = dict[str, object]


@dataclass(frozen=True)
class Assembler:
    season: Season
    bench: Workbench
    # By trap, the answers with its rule off: first for the templates about gaps, then for all that are asked.
    without: dict[str, Answers] = field(default_factory=dict)

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.bench.plan, self.bench.main.ledger.read("incident_effects"))

    @cached_property
    def stale_parameters(self) -> Parameters:
        """What an agent would know who had learned another season's traps."""
        plan = self.bench.plan
        other = SeasonPlan.draw(plan.company.draws.integer("another seed", 0, 2**31), self.season.as_of, plan.scale)
        return season_parameters(plan, other.traps)

    def switch_off(self, traps: list[str], asked: set[str]) -> None:
        with ThreadPoolExecutor(2) as pool:
            for trap, answers in zip(traps, pool.map(lambda t: self.bench.without_rule(t, asked), traps), strict=True):
                self.without[trap] = self.without.get(trap, {}) | answers

    def _gap_traps(self, template: Template) -> list[str]:
        return [name for name in template.wording.traps if name in self.bench.plan.traps and all_traps()[name].has_rule]

    def _gap(self, candidate: Candidate) -> tuple[str, float] | None:
        """The trap that opens clearly the most of the gap that a question asks about, and by how much."""
        name, right = candidate.template.name, candidate.answer.value
        wrong = {
            trap: self.without[trap].get(name, {}).get(candidate.filling)
            for trap in self._gap_traps(candidate.template)
        }
        gaps = sorted(((abs(answer.value - right), trap) for trap, answer in wrong.items() if answer), reverse=True)
        runner_up = gaps[1][0] if len(gaps) > 1 else 0
        clear = gaps and gaps[0][0] >= max(_MIN_GAP * abs(right), proofs.CLEARLY_LARGER * runner_up)
        return (gaps[0][1], gaps[0][0]) if clear else None

    def _candidates(self, template: Template) -> list[Candidate]:
        bench, incident = self.bench, self.explainer.incident(template)
        # A question about the smaller of two causes, or one lost in noise at this scale, has no clear answer.
        if incident and (incident.is_minor or bench.truth.prominence[incident.kind.name] < STANDS_OUT):
            return []
        answers = (bench.reference if template.is_lossy else bench.truth).answers[template.name]
        twins = bench.twin_truth.answers.get(template.name, {})
        fair = (
            Candidate(template, key, answer, twins.get(key))
            for key, answer in answers.items()
            if is_fair(template, answer)
        )
        if self._gap_traps(template):
            return [candidate for candidate in fair if self._gap(candidate)]
        return [candidate for candidate in fair if candidate.twin or not template.is_exact]

    def choose(self) -> dict[str, Candidate]:
        wanted = self.season.tier_counts()
        usable = [t for t in self.bench.templates if t.wording.answer in self.season.answers and wanted[t.wording.tier]]
        about_gaps = [template for template in usable if self._gap_traps(template)]
        self.switch_off(sorted({trap for t in about_gaps for trap in self._gap_traps(t)}), {t.name for t in about_gaps})
        draws = self.bench.plan.company.draws.child("bank")
        chosen = select(self.season, draws, {template.name: self._candidates(template) for template in usable})
        return {f"q{number:04}": candidate for number, candidate in enumerate(chosen, start=1)}

    def _sql(self, candidate: Candidate, parameters: Parameters, ignoring: frozenset[str] = frozenset()) -> str:
        template = candidate.template
        select_ = final_select(template, candidate.filling, candidate.answer)
        return self.bench.project.standalone(template.name, select_, parameters, ignoring)

    def _sql_fields(self, candidate: Candidate) -> Fields:
        every_rule = self.bench.project.rules_behind[candidate.template.name]
        return {
            "reference_sql": self._sql(candidate, self.bench.parameters),
            "naive_sql": self._sql(candidate, self.bench.parameters, every_rule),
            "stale_sql": self._sql(candidate, self.stale_parameters),
        }

    def _exact_fields(self, candidate: Candidate) -> Fields:
        template, answer = candidate.template, candidate.answer
        fed = {
            trap: answers[template.name] for trap, answers in sorted(self.without.items()) if template.name in answers
        }
        wrong = {trap: answers.get(candidate.filling) for trap, answers in fed.items()}
        wrong = {trap: other for trap, other in wrong.items() if is_moved(template, answer, other)}
        return self._sql_fields(candidate) | {
            "golden": exact_golden(template, answer),
            "figures": figures(template, answer),
            "twin_figures": candidate.twin and figures(template, candidate.twin),
            "traps": list(wrong),
            "wrong_answers": {trap: exact_golden(template, other) for trap, other in wrong.items() if other},
        }

    def _explained_fields(self, candidate: Candidate) -> Fields:
        template, filling = candidate.template, candidate.filling
        if gap := self._gap(candidate):
            trap, size = gap
            off, on = (self._sql(candidate, self.bench.parameters, frozenset(rules)) for rules in ([trap], []))
            sql = f"select abs((select value from ({off})) - (select value from ({on}))) as value"
            return {
                "golden": self.explainer.golden(template, filling, size, trap),
                "reference_sql": sql,
                "traps": [trap],
            }
        lost_to = [name for name in template.wording.traps if name in self.bench.plan.traps]
        golden = self.explainer.golden(template, filling, candidate.answer.value, next(iter(lost_to), None))
        return ({} if golden.kind == "refusal" else self._sql_fields(candidate)) | {"golden": golden, "traps": lost_to}

    def question(self, id_: str, candidate: Candidate) -> Question:
        template, wording = candidate.template, candidate.template.wording
        phrasing = self.bench.plan.company.draws.choice(f"phrasing of {candidate.key}", wording.asks)
        described = {
            "id": id_,
            "template": template.name,
            "tier": wording.tier,
            "domain": wording.domain,
            "cluster": candidate.cluster,
            "text": filled(template, phrasing, dict(candidate.filling)),
        }
        answered = self._exact_fields(candidate) if template.is_exact else self._explained_fields(candidate)
        return Question.model_validate(described | answered)


def assemble(season: Season, bench: Workbench, progress: Progress = unwatched) -> tuple[list[Question], list[Proof]]:
    """The questions come from the ledger and are never dropped for failing a proof."""
    assembler = Assembler(season, bench)
    progress(0, 4)
    asked = assembler.choose()
    progress(1, 4)
    with_rules = [name for name in bench.plan.traps if all_traps()[name].has_rule]
    assembler.switch_off(
        with_rules, {candidate.template.name for candidate in asked.values() if candidate.template.is_exact}
    )
    questions = [assembler.question(id_, candidate) for id_, candidate in asked.items()]
    progress(3, 4)
    results = [
        proofs.ledger_equals_reference(bench, asked),
        proofs.reference_sql_gives_golden(bench.main.warehouse, questions),
        proofs.traps_can_be_found(bench),
        proofs.traps_matter(bench, assembler.without),
        proofs.causes_show(bench, assembler.explainer, asked),
    ]
    progress(4, 4)
    return questions, results
