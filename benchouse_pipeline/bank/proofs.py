"""The checks that stop a build. Their messages name questions, templates and traps, and never a figure."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import isclose
from pathlib import Path

from benchouse_pipeline.bank.explanations import Explainer
from benchouse_pipeline.bank.goldens import CauseGolden, LabelGolden, NumberGolden, RankingGolden, TableGolden
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.bank.selection import Candidate
from benchouse_pipeline.bank.signals import STANDS_OUT
from benchouse_pipeline.bank.workbench import Answers, Workbench
from benchouse_pipeline.gateway.gateway import Gateway, QueryError
from benchouse_pipeline.gateway.trace import QueryResult
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.sources.catalogue import all_traps
from benchouse_pipeline.sources.evidence import evidence_faults

# By name: what each proof establishes.
PROOFS = {
    "ledger_equals_reference": "Every figure from the reference layer equals the same figure from the ledger.",
    "reference_sql_gives_golden": "Each question's reference SQL gives its golden through the gateway.",
    "traps_can_be_found": "Each trap's evidence query fires if and only if it is planted, and reveals its parameters.",
    "traps_matter": "Each active trap changes some template's answer by more than twice the tolerance.",
    "causes_show": "Each cause that is asked about stands out in the warehouse, and is the largest at its time.",
}
# A cause must outweigh any other in its window by this much.
CLEARLY_LARGER = 1.5


@dataclass(frozen=True)
class Proof:
    name: str
    checked: int
    faults: list[str]


def ledger_equals_reference(bench: Workbench, asked: Mapping[str, Candidate]) -> Proof:
    """Covers every way of filling in every template, asked or not, in the season and in its twin."""
    faults, checked = [], 0
    lossy = {template.name for template in bench.templates if template.is_lossy}
    for where, truth, reference in (
        ("", bench.truth, bench.reference),
        (" in the twin", bench.twin_truth, bench.twin_reference),
    ):
        for name in sorted(truth.answers.keys() - lossy):
            ours, theirs = truth.answers[name], reference.answers[name]
            wrong = {
                key for key in ours.keys() | theirs.keys() if key not in ours or not ours[key].equals(theirs.get(key))
            }
            checked += len(ours)
            if wrong:
                ids = [id_ for id_, asking in asked.items() if asking.template.name == name and asking.filling in wrong]
                faults.append((not ids, f"{', '.join(ids) or 'unasked questions'} ({name}){where}"))
    return Proof("ledger_equals_reference", checked, [fault for _, fault in sorted(faults)])


def _gives(result: QueryResult, question: Question) -> bool:
    golden, rows = question.golden, result.rows

    def near(found: object, value: float) -> bool:
        return isinstance(found, int | float) and isclose(found, value, rel_tol=1e-8, abs_tol=1e-8)

    if isinstance(golden, LabelGolden | RankingGolden):
        return [row[0] for row in rows] == ([golden.value] if isinstance(golden, LabelGolden) else golden.value)
    if isinstance(golden, TableGolden):
        found = {str(row[0]): row[1] for row in rows}
        return found.keys() == golden.value.keys() and all(near(found[k], v) for k, v in golden.value.items())
    if len(rows) != 1 or not isinstance(figure := rows[0][0], int | float):
        return False
    if isinstance(golden, CauseGolden):
        return golden.size.low <= abs(figure) <= golden.size.high
    return near(figure, golden.value) if isinstance(golden, NumberGolden) else True


def reference_sql_gives_golden(warehouse: Path | Warehouse, questions: Sequence[Question]) -> Proof:
    with Gateway(warehouse) as gateway, ThreadPoolExecutor(4) as pool:

        def fault(question: Question) -> str | None:
            try:
                given = _gives(gateway.run_sql(question.reference_sql or ""), question)
            except QueryError as error:
                return f"{question.id} ({question.template}): {str(error).splitlines()[0].split(':')[0]}"
            return None if given else f"{question.id} ({question.template})"

        faults = list(pool.map(fault, (question for question in questions if question.reference_sql)))
    return Proof("reference_sql_gives_golden", len(faults), list(filter(None, faults)))


def traps_can_be_found(bench: Workbench) -> Proof:
    faults = evidence_faults(bench.main.warehouse, bench.plan.traps)
    return Proof("traps_can_be_found", len(all_traps()), [f"{name} {fault}" for name, fault in faults.items()])


def traps_matter(bench: Workbench, without: Mapping[str, Answers]) -> Proof:
    """A trap that destroys information matters if some template asks about the loss."""
    templates = {template.name: template for template in bench.templates}
    asked_about = {name for template in bench.templates for name in template.wording.traps}
    faults = [
        f"{trap} changes no answer"
        for trap in bench.plan.traps
        if not (
            any(bench.moves(templates[name], wrong) for name, wrong in without[trap].items())
            if all_traps()[trap].has_rule
            else trap in asked_about
        )
    ]
    return Proof("traps_matter", len(all_traps()), faults)


def causes_show(bench: Workbench, explainer: Explainer, asked: Mapping[str, Candidate]) -> Proof:
    faults, checked = [], 0
    for id_, candidate in asked.items():
        if incident := explainer.incident(candidate.template):
            checked += 1
            lost = abs(explainer.effect(incident, "orders"))
            rivals = [abs(explainer.effect(other, "orders")) for other in explainer.beside(incident)]
            if bench.reference.prominence[incident.kind.name] < STANDS_OUT:
                faults.append(f"{id_} ({candidate.template.name}): its cause does not show")
            if any(lost < CLEARLY_LARGER * rival for rival in rivals):
                faults.append(f"{id_} ({candidate.template.name}): its cause is not clearly the largest")
    return Proof("causes_show", checked, faults)
