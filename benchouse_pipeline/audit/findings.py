"""What a check finds. It is published, so it names questions, tables and runs, and quotes nothing."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchouse_pipeline.board.audits import CheckResult, Status
from benchouse_pipeline.board.receipts import without_paths
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.text import printable

MOST_KEPT = 200
MOST_CHARACTERS = 600


def error_log(home: Home, season_id: str) -> Path:
    return home.season(season_id) / "private" / "audit_errors.log"


@dataclass
class Findings:
    home: Home
    season_id: str
    checked: int = 0
    faults: list[str] = field(default_factory=list)
    # What could not be checked, through no fault of the stored files.
    limits: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The season has not asked for this check.
    is_off: bool = False

    @contextmanager
    def guarding(self, subject: str = "", *, private: bool = False) -> Iterator[None]:
        """An error in the block is a fault, and the audit goes on. With `private`, even our own words are kept back."""
        try:
            yield
        except Exception as error:
            # A library's message may quote a row, a query or a golden.
            is_plain = isinstance(error, CheckFailed | BadInput | OSError) and not private
            self.faults.append(": ".join(filter(None, (subject, str(error) if is_plain else self._logged(error)))))

    def result(self, name: str) -> CheckResult:
        status: Status = "failed" if self.faults else "limited" if self.limits else "off" if self.is_off else "passed"
        faults, notes = self._public(self.faults), self._public([*self.limits, *self.notes])
        return CheckResult(name=name, status=status, checked=self.checked, faults=faults, notes=notes)

    def _logged(self, error: Exception) -> str:
        log = error_log(self.home, self.season_id)
        log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as file:
            traceback.print_exception(error, file=file)
        return f"it stopped with {type(error).__name__}; see {log.name} in the season's private folder"

    def _public(self, findings: list[str]) -> list[str]:
        distinct = list(dict.fromkeys(findings))
        # The home's own path may have spaces in it.
        shown = (without_paths(text.replace(str(self.home.root), "/home")) for text in distinct[:MOST_KEPT])
        rest = len(distinct) - MOST_KEPT
        return [*(printable(text)[:MOST_CHARACTERS] for text in shown), *[f"{rest:,} more were left out"] * (rest > 0)]
