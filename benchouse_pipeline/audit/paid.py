"""The two checks that cost money. They run only if the season's file has `audit`, and share its cap."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.agents.registry import listed_agents
from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.subject import NotCheckable, Subject
from benchouse_pipeline.board.pairing import compare_runs
from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.grading.calibration import MAX_FAILURES, MIN_AGREEMENT, calibrate
from benchouse_pipeline.grading.cases.perturb import perturbed_cases
from benchouse_pipeline.grading.grade import grade_run, is_graded
from benchouse_pipeline.grading.judges import costs_money, find_judge
from benchouse_pipeline.grading.sql_audit.audit import audit_run
from benchouse_pipeline.runs.budget import Budget, BudgetSpent
from benchouse_pipeline.runs.identity import Series
from benchouse_pipeline.runs.runner import RunIncomplete, RunInterrupted, run_agent
from benchouse_pipeline.runs.spending import Spending
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.seasons import PaidAudit

_OUT_OF_MONEY = "the audit's max_cost_usd or the season's budget_usd was reached"
# If one of these failed, what was paid for would prove nothing.
_NEEDED = {"rebuild", "warehouse", "goldens"}


def check_judge_sample(subject: Subject, found: Findings) -> None:
    """A small sample cannot show that a judge is good, so it fails only when it shows that the judge is not."""
    season = subject.season
    if not (season.audit and season.audit.judge_sample and costs_money(season.judge)):
        found.is_off = True
        return
    from benchouse_pipeline.grading.llm.judge import ModelJudge
    from benchouse_pipeline.grading.llm.store import ReplyStore

    cases, account = perturbed_cases(subject.proved.bank.questions), f"audit-{subject.audit_id}"
    sample = random.Random(subject.audit_id).sample(cases, min(season.audit.judge_sample, len(cases)))
    with _charged(subject, season.audit, account) as cap:
        judge = find_judge(season.judge, subject.home, season, run_id=account, max_cost=cap)
        assert isinstance(judge, ModelJudge)
        # With an empty store every case is asked, and no stored verdict is touched.
        measured = calibrate(replace(judge, store=ReplyStore(subject.scratch / "replies")), sample, subject.progress)
    agreement, found.checked = measured.overall.agreement, len(sample)
    if measured.failures > MAX_FAILURES * len(sample):
        found.limits.append(
            f"judge {season.judge} gave no usable verdict on {measured.failures} of {len(sample)} cases"
        )
    if agreement.value is not None and agreement.high is not None:
        words = f"judge {season.judge} agrees on {agreement.value:.1%} of a fresh sample (at most {agreement.high:.1%})"
        if agreement.high < MIN_AGREEMENT:
            found.faults.append(f"{words}, and needs {MIN_AGREEMENT:.0%}")
        else:
            found.notes.append(words)


def check_drift(subject: Subject, found: Findings) -> None:
    terms = subject.season.audit
    if not (terms and terms.entries):
        found.is_off = True
        return
    entries = {spec.name.lower(): spec for spec in listed_agents(subject.season) if not spec.is_control}
    for name in dict.fromkeys(name.lower() for name in terms.entries):
        with found.guarding(f"entry {name}"):
            if name not in entries:
                raise BadInput(f"season {subject.season_id}: audit: entries: {unknown('entry', name, entries)}")
            try:
                _test_for_drift(subject, terms, entries[name], found)
            except NotCheckable as reason:
                found.limits.append(f"entry {name}: {reason}")


def _test_for_drift(subject: Subject, terms: PaidAudit, spec: AgentSpec, found: Findings) -> None:
    """Against the latest run of the very same agent. The best of its runs would make any other look like a decline."""
    home, proved = subject.home, subject.proved
    before = Series.of(home, proved, spec, None).finished()
    if not (before and is_graded(before, proved.season.judge)):
        raise NotCheckable("as its file is now, it has no finished and graded run to compare with")
    after = _drift_run(subject, terms, spec)
    compared = compare_runs(home, before, after, proved.season.judge)
    found.checked += compared.questions
    words = (
        f"entry {spec.name} scores {compared.after:.1%} in run {compared.after_run}, and {compared.before:.1%} in "
        f"run {compared.before_run} (difference {compared.ci_low:+.1%} to {compared.ci_high:+.1%}): {compared.finding}"
    )
    (found.notes if compared.finding == "not told apart" else found.faults).append(words)


def _drift_run(subject: Subject, terms: PaidAudit, spec: AgentSpec) -> RunFolder:
    """One that a cap or an outage stopped is taken up again, so that no night's money is wasted."""
    home, proved, judge = subject.home, subject.proved, subject.season.judge
    series = Series.of(home, proved, spec, None, purpose="drift")
    last = series.finished()
    is_fresh = bool(last and is_graded(last, judge))
    latest = series.latest()
    account = latest.path.name if latest and not is_fresh else series.next_name()
    with _charged(subject, terms, account) as cap:
        # A judge that cannot work should stop this before the agent is paid.
        find_judge(judge, home, proved.season, max_cost=cap)
        folder = run_agent(
            home,
            proved,
            spec,
            purpose="drift",
            max_cost=cap,
            fresh=is_fresh,
            command="benchouse audit",
            progress=subject.progress,
        )
        audit_run(proved, folder)
        if grade_run(home, proved, folder, judge, max_cost=cap).failures:
            raise NotCheckable(f"the judge broke down on run {folder.path.name}, which the next audit takes up")
    return folder


@contextmanager
def _charged(subject: Subject, terms: PaidAudit, account: str) -> Iterator[float]:
    """Gives the cap on all that `account` has ever spent which keeps tonight's spending within the audit's."""
    if broken := sorted(subject.failed & _NEEDED):
        raise NotCheckable(f"nothing was spent, since the season failed on {' and '.join(broken)}")
    spending = Spending(subject.home, subject.season_id)
    _, earlier = spending.totals([account])
    cap = earlier + terms.max_cost_usd - subject.spent_usd
    budget = Budget(subject.home, subject.season, "audit", account, cap)
    try:
        budget.room()
        yield cap
    except RunInterrupted:
        raise KeyboardInterrupt from None
    except BudgetSpent:
        raise NotCheckable(_OUT_OF_MONEY) from None
    except RunIncomplete as stop:
        cause = stop.cause if _has_room(budget) else _OUT_OF_MONEY
        raise NotCheckable(f"run {stop.folder.path.name} stopped, and the next audit resumes it: {cause}") from None
    finally:
        subject.spent_usd += spending.totals([account])[1] - earlier


def _has_room(budget: Budget) -> bool:
    try:
        return budget.room() > 0
    except BudgetSpent:
        return False
