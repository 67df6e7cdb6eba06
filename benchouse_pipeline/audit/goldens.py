"""Proving the stored bank again."""

from math import isclose
from typing import Any

from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.subject import Subject
from benchouse_pipeline.bank.goldens import ROUNDING
from benchouse_pipeline.bank.proofs import reference_sql_gives_golden
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.builds.proving import bank_version
from benchouse_pipeline.storage import digest

_REST = "the bank's handbook or settings"


def check_goldens(subject: Subject, found: Findings) -> None:
    """Each part stands alone, and only the last needs the release that built the season."""
    bank = subject.proved.bank
    found.checked = len(bank.questions)
    with found.guarding("the reference SQL"):
        found.faults += _unproved(subject.proved)
    with found.guarding("the rebuilt bank", private=True):
        if subject.is_rebuilt and subject.aside.bank_key == subject.build.bank_key:
            found.faults += _differences_from_rebuild(subject)
        elif "rebuild" not in subject.failed:
            found.limits.append(f"the goldens were not derived from the ledger again; {subject.built_by} can do that")
    with found.guarding("the handbook"):
        if (subject.build.public / "handbook.md").read_text("utf-8") != bank.handbook:
            found.faults.append("the handbook in handbook.md is not the bank's")
    edition = bank.version.rpartition("-")[0]
    version = bank_version(edition, bank.questions, bank.handbook, bank.warehouse_fingerprint, stored=True)
    if {version, bank.version} != {subject.state.bank_version}:
        found.faults.append(
            f"a question, a golden or the handbook changed: they are not bank {subject.state.bank_version}"
        )
    _hold_to_memory(subject, bank, found)


def _unproved(proved: ProvedSeason) -> list[str]:
    questions = proved.bank.questions
    on_twin = [q.model_copy(update={"golden": q.twin_figures.golden}) for q in questions if q.twin_figures]
    proofs = {"the warehouse": reference_sql_gives_golden(proved.asked, questions)}
    # An oracle in another engine's dialect does not run on the twin, which is always DuckDB.
    if proved.season.engine == "duckdb":
        proofs["the twin"] = reference_sql_gives_golden(proved.twin, on_twin)
    # A fault starts with the question's id. The rest names its template, which a sealed season keeps to itself.
    return [
        f"the golden of {fault.split()[0]} is not what its reference SQL gives on {where}"
        for where, proof in proofs.items()
        for fault in proof.faults
    ]


def _differences_from_rebuild(subject: Subject) -> list[str]:
    bank, suite = subject.proved.bank, subject.aside.suite
    again = suite.assemble_again(subject.aside, subject.progress)
    faults = [f"the proof {proof.name} fails in {len(proof.faults)} places" for proof in again.proofs if proof.faults]
    stored, rebuilt = ({q.id: q.model_dump() for q in questions} for questions in (bank.questions, again.questions))
    for name in sorted(stored.keys() | rebuilt.keys()):
        if name not in stored or name not in rebuilt:
            faults.append(f"question {name} was {'added' if name in stored else 'removed'}")
        elif fields := [field for field, value in rebuilt[name].items() if not _same(value, stored[name][field])]:
            faults.append(f"question {name} differs from the rebuild in its {', '.join(fields)}")
    if again.handbook != bank.handbook:
        faults.append("the bank's handbook differs from the rebuild's")
    if list(suite.restricted) != bank.restricted:
        faults.append("the bank's restricted columns differ from the rebuild's")
    return faults


def _same(ours: Any, theirs: Any) -> bool:
    """Sums of floats differ in their last digits from one reading to the next."""
    if isinstance(ours, float) and isinstance(theirs, float):
        return isclose(ours, theirs, rel_tol=10 * ROUNDING, abs_tol=10 * ROUNDING)
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(_same(value, theirs[key]) for key, value in ours.items())
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(_same, ours, theirs))
    return bool(ours == theirs)


def _hold_to_memory(subject: Subject, bank: Bank, found: Findings) -> None:
    """This covers what a bank's version does not, such as the traps' wrong answers, once no rebuild can."""
    now = {f"question {q.id}": digest(q.model_dump_json(exclude_unset=True)) for q in bank.questions}
    now[_REST] = digest(bank.model_dump_json(exclude_unset=True, exclude={"questions"}))
    seen, key = subject.memory.banks, subject.build.bank_key
    is_derived_again = subject.is_rebuilt and not (found.limits or found.faults)
    if key in seen and not is_derived_again:
        changed = sorted(name for name in seen[key].keys() | now.keys() if seen[key].get(name) != now.get(name))
        found.faults += (f"{name} changed since an earlier audit" for name in changed)
    elif not found.faults:
        seen[key] = now
