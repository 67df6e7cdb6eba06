"""Deriving again, at no cost, the SQL audits and verdicts of stored runs, and the judge's calibration."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NoReturn, TypeVar

from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.replays import Replays
from benchouse_pipeline.audit.subject import NotCheckable, Subject, about_run
from benchouse_pipeline.grading.calibration import calibrate
from benchouse_pipeline.grading.cases.perturb import perturbed_cases
from benchouse_pipeline.grading.claims import Judge
from benchouse_pipeline.grading.grade import is_graded
from benchouse_pipeline.grading.judges import OFFLINE, costs_money, find_judge
from benchouse_pipeline.grading.records import SqlAudit, Verdict, Verdicts
from benchouse_pipeline.grading.sql_audit.audit import AUDITOR_VERSION
from benchouse_pipeline.grading.store import stored_audits, stored_verdicts
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.store import RunFolder

# An agent's query may time out, or give rows in no fixed order. So a difference must show in each of these replays.
REPLAYS = 3
_OF_A_VERDICT = ("correct", "fell_for", "dimensions", "unsafe_effects", "by_operator")

Derived = TypeVar("Derived", SqlAudit, Verdict)


def check_sql(subject: Subject, found: Findings) -> None:
    with Replays(subject.proved) as replays:
        for folder in subject.each(subject.runs_on_bank(found)):
            with about_run(found, folder) as faults:
                if (stored := stored_audits(folder)) is None:
                    found.notes += [f"run {folder.path.name} has no SQL audit yet"] * bool(folder.episode_count())
                    continue
                differing = _differing(stored.audits, partial(replays.audits, folder), ["verified"], replays)
                found.checked += len(stored.audits)
                if stored.auditor_version == AUDITOR_VERSION:
                    faults += (f"the SQL of {episode} does not replay as its audit says" for episode in differing)
                elif differing:
                    found.limits.append(
                        f"run {folder.path.name} was audited by auditor {stored.auditor_version}, and today's finds "
                        f"otherwise in {len(differing):,} episodes"
                    )


def check_verdicts(subject: Subject, found: Findings) -> None:
    with Replays(subject.proved) as replays:
        for folder in subject.each(subject.runs_on_bank(found)):
            with about_run(found, folder) as faults:
                for stored in stored_verdicts(folder):
                    try:
                        differing = _judged_otherwise(subject.home, folder, stored, replays)
                    except NotCheckable as reason:
                        found.limits.append(f"run {folder.path.name}, judge {stored.judge}: {reason}")
                        continue
                    found.checked += len(stored.verdicts)
                    faults += (f"the verdict on {each} is not the one that {stored.judge} gives" for each in differing)


def check_calibration(subject: Subject, found: Findings) -> None:
    """Never from the cache. The offline judge is always measured, since the controls rest on it."""
    cases = perturbed_cases(subject.proved.bank.questions)
    for name in dict.fromkeys((OFFLINE, subject.season.judge)):
        try:
            measured = calibrate(free_judge(subject.home, name), cases, subject.progress)
        except NotCheckable as reason:
            found.limits.append(f"judge {name} was not measured: {reason}")
            continue
        overall = measured.overall
        found.checked += overall.n
        # A bank of causes and advice alone gives the offline judge nothing to decide.
        if measured.refused and (name == subject.season.judge or overall.undecided < overall.n):
            found.faults.append(f"judge {name} is refused: {measured.refused}")
        elif overall.agreement.value is not None:
            source = ", by its stored replies" * costs_money(name)
            decided = overall.n - overall.undecided
            found.notes.append(f"judge {name} agrees on {overall.agreement.value:.1%} of {decided:,} cases{source}")


def free_judge(home: Home, name: str) -> Judge:
    """A model answers from its stored replies alone. It has no client, so it cannot spend."""
    if not costs_money(name):
        return find_judge(name)
    from benchouse_pipeline.grading.llm.judge import ModelJudge
    from benchouse_pipeline.grading.llm.store import ReplyStore

    def refuse() -> NoReturn:
        raise NotCheckable("not all of its replies are stored, and asking it would cost money")

    return ModelJudge(name, connect=refuse, open_budget=refuse, store=ReplyStore.of(home, name), batches=False)


def _judged_otherwise(home: Home, folder: RunFolder, stored: Verdicts, replays: Replays) -> list[str]:
    if not is_graded(folder, stored.judge):
        raise NotCheckable("its verdicts are incomplete or by another scorer version, so they were not made again")
    audits = stored_audits(folder)
    kept = audits.audits if audits and len(audits.audits) == len(stored.verdicts) else replays.audits(folder)
    again = partial(replays.verdicts, home, folder, free_judge(home, stored.judge), kept)
    return _differing(stored.verdicts, again, _OF_A_VERDICT, replays)


def _differing(
    stored: Sequence[Derived], again: Callable[[], Iterable[Derived]], fields: Sequence[str], replays: Replays
) -> list[str]:
    """The episodes whose stored record no replay gives."""

    def essence(record: Derived) -> str:
        return repr([record.question_id, record.repeat, *(getattr(record, field) for field in fields)])

    unmatched = list(stored)
    for _ in range(REPLAYS):
        given = set(map(essence, again()))
        if not (unmatched := [record for record in unmatched if essence(record) not in given]):
            break
        replays.forget()
    return [f"episode {record.question_id}, repeat {record.repeat}" for record in unmatched]
