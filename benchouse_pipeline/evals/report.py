"""What a run of a suite came to, and whether that is a pass."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchouse_pipeline.evals.baseline import Changes
from benchouse_pipeline.evals.scores import EvalResult, Status, Tally, tally_of

_IDS_NAMED = 3


@dataclass(frozen=True)
class Report:
    suite: str
    run_id: str
    agent: str
    judge: str
    results: Sequence[EvalResult]
    changes: Changes | None
    threshold: float | None
    # Why the agent or the judge was not asked everything. It may quote a server, so it goes in no file.
    stop: str | None
    # In words. Empty if nothing was paid for.
    cost: str

    def having(self, status: Status) -> list[str]:
        return [result.id for result in self.results if result.status == status]

    @property
    def is_whole(self) -> bool:
        """Whether the agent and the judge both answered everything, as a baseline needs."""
        rulings = (ruling for result in self.results for grade in result.grades for ruling in grade.rulings)
        return not (self.stop or any(ruling.failed for ruling in rulings))

    def failures(self) -> list[str]:
        """Why it is no pass, each kind apart. A threshold or a baseline forgives wrong answers alone."""
        lost = self.changes.having("lost") if self.changes else []
        known = set(self.changes.having("same")) if self.changes else set()
        wrong = [id for id in self.having("wrong") if id not in known and id not in lost]
        kinds = {
            "incomplete": self.having("incomplete"),
            "undecided": self.having("undecided"),
            "lost since the baseline": lost,
            "wrong": wrong if self.threshold is None else [],
        }
        failures = [f"{len(ids):,} {kind} ({some(ids)})" for kind, ids in kinds.items() if ids]
        tally = tally_of(self.results)
        if self.threshold is not None and (tally.total - tally.wrong) / tally.total < self.threshold:
            failures.append(
                f"{tally.wrong:,} of {tally.total:,} wrong, which misses the threshold of {self.threshold:g}"
            )
        return failures

    def as_json(self, *, with_rows: bool) -> list[dict[str, object]]:
        return [self._eval_json(result, with_rows) for result in self.results]

    def _eval_json(self, result: EvalResult, with_rows: bool) -> dict[str, object]:
        eval = result.file.eval
        return {
            "id": eval.id,
            "passed": result.status == "passed",
            "sql_verified": result.sql_verified,
            "criteria": [
                {"text": each.text, "passed": each.tally.verdict, **_counts(each.tally)}
                | {"reasons": each.reasons(with_rows=with_rows)}
                for each in result.criteria
            ],
            "status": result.status,
            **_counts(result.tally),
            "inconsistent": result.inconsistent,
            "title": eval.title,
            "dashboard": eval.group,
            "draft": eval.draft,
            "file": str(result.file.path),
            "baseline": self.changes and self.changes.by_eval[eval.id],
            "run_id": self.run_id,
        }


def _counts(tally: Tally) -> dict[str, object]:
    low, high = tally.interval
    return {"repeats": tally.total, "right": tally.right, "wrong": tally.wrong, "ci_low": low, "ci_high": high}


def some(ids: Sequence[str], most: int = _IDS_NAMED) -> str:
    return ", ".join(ids[:most]) + f" and {len(ids) - most:,} more" * (len(ids) > most)
