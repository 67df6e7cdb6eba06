"""The audit of one episode."""

from collections.abc import Sequence

from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.grading.sql_audit.faithful import in_duckdb, same_rows
from benchouse_pipeline.grading.sql_audit.findings import Finding
from benchouse_pipeline.grading.sql_audit.goals import Goal
from benchouse_pipeline.grading.sql_audit.grids import Grid
from benchouse_pipeline.grading.sql_audit.lookups import find_lookups, rebound
from benchouse_pipeline.grading.sql_audit.places import Observation
from benchouse_pipeline.grading.sql_audit.queries import Query, queries_in
from benchouse_pipeline.grading.sql_audit.replay import Replay
from benchouse_pipeline.grading.sql_audit.sql_text import literals, with_sort_key
from benchouse_pipeline.grading.sql_audit.standings import gives_names

__all__ = ["Outcome", "audit_episode", "queries_in"]

Outcome = tuple[Finding, str]

NO_FIGURES: Outcome = None, "the question has no figure to audit"
TWIN_TOO_CLOSE: Outcome = None, "the twin's figure is within twice the tolerance of the real one"
NO_SQL: Outcome = False, "no query gave a result"
NOT_REPORTED: Outcome = None, "the agent does not report all of its SQL"
VERIFIED: Outcome = True, "the SQL gives the golden on both the warehouse and the twin"
NOT_REPLAYABLE: Outcome = None, "the SQL fails or gives other rows when it is replayed"
NOT_TRANSLATED: Outcome = None, "the SQL is in another dialect, and no translation is known to do the same"
STALE_VALUE: Outcome = None, "the SQL reuses an earlier result's value that could not be carried to the twin"
NO_FIGURE_SHOWN: Outcome = None, "the SQL gives only names, and the twin's are the same"
MAYBE_CHANCE: Outcome = None, "the match cannot be told from a coincidence"
WAREHOUSE_ONLY: Outcome = False, "the SQL gives the golden on the warehouse but not on the twin"
NOT_GIVEN: Outcome = False, "the SQL does not give the golden"


def audit_episode(
    question: Question, queries: Sequence[Query], warehouse: Replay, twin: Replay, *, all_known: bool = True
) -> Outcome:
    """Without `all_known` the agent may have run other queries too, so these can verify but not deny."""
    if question.figures is None or question.twin_figures is None:
        return NO_FIGURES
    goal = Goal(question.figures, question.twin_figures)
    if not goal.tells_draws_apart:
        return TWIN_TOO_CLOSE
    outcome = _Audit(question.text, goal, warehouse, twin).outcome(queries) if queries else NO_SQL
    return NOT_REPORTED if outcome[0] is False and not all_known else outcome


class _Audit:
    def __init__(self, question: str, goal: Goal, warehouse: Replay, twin: Replay) -> None:
        self.question, self.goal, self.warehouse, self.twin = question, goal, warehouse, twin
        # By SQL, as replayed unchanged.
        self.seen: dict[str, Observation] = {}
        # Results on the warehouse that the twin cannot fairly test.
        self.unreplayable: list[Grid] = []
        self.stale: list[Grid] = []
        # What the gateway gave for queries in another dialect that have no faithful translation.
        self.untranslated: list[Grid] = []
        # Results of translations that may have gone another way than the original on the twin.
        self.doubtful: list[Grid] = []
        # Why some query's result is not known at all.
        self.unknown: Outcome | None = None

    def outcome(self, queries: Sequence[Query]) -> Outcome:
        for query in queries:
            self._replay(query)
        if unchanged := self.goal.met_by(list(self.seen.values())):
            return VERIFIED
        revealed = {} if self.goal.is_number else self._with_sort_keys()
        adapted = self._with_lookups_rebound(revealed)
        finding = self.goal.met_by(adapted) if adapted != list(self.seen.values()) else unchanged
        if finding:
            return VERIFIED
        if self.unknown:
            return self.unknown
        if self._hinges_on(self.unreplayable):
            return NOT_REPLAYABLE
        if self._translation_may_matter():
            return NOT_TRANSLATED
        if self._hinges_on(self.stale):
            return STALE_VALUE
        if any(self._gives_bare_names(sql, seen) for sql, seen in self.seen.items() if sql not in revealed):
            return NO_FIGURE_SHOWN
        if None in (finding, unchanged):
            return MAYBE_CHANCE
        on_warehouse = self.goal.met_on_warehouse([seen.real for seen in self.seen.values()])
        return WAREHOUSE_ONLY if on_warehouse else NOT_GIVEN

    def _replay(self, query: Query) -> None:
        # Rows that an agent reports can bear out a translation, but never stand in for a replay.
        recorded = None if query.reported else query.recorded
        faithful = in_duckdb(query, self.warehouse, self.twin)
        if faithful is None:
            if recorded:
                self.untranslated.append(recorded)
            else:
                self.unknown = NOT_TRANSLATED
            return
        sql = faithful.sql
        real, twin = self.warehouse(sql), self.twin(sql)
        if real and twin and real.width == twin.width:
            self.seen[sql] = Observation(real, twin)
            if not faithful.portable and real.rows != twin.rows:
                self.doubtful.append(real)
        # A faithful translation has given the recorded rows already, but for the other engine's rounding.
        shown = real if query.dialect else recorded or real
        if shown is None:
            self.unknown = NOT_REPLAYABLE
        elif sql not in self.seen or not same_rows(shown, self.seen[sql].real):
            self.unreplayable.append(shown)

    def _translation_may_matter(self) -> bool:
        """An untranslated query may have held the golden, or only a value that a later query took from it."""
        results = [*(seen.real for seen in self.seen.values()), *self.untranslated]
        if self.untranslated and not self.goal.absent_from_warehouse(results):
            return True
        return self._hinges_on(self.doubtful)

    def _with_sort_keys(self) -> dict[str, tuple[str, Observation]]:
        """By the original SQL: the same query showing the figure that it only sorted by."""
        revealed = {}
        for sql, seen in self.seen.items():
            if longer := with_sort_key(sql):
                real, twin = self.warehouse(longer), self.twin(longer)
                if real and twin and [row[:-1] for row in real.rows] == seen.real.rows:
                    revealed[sql] = longer, Observation(real, twin)
        return revealed

    def _with_lookups_rebound(self, revealed: dict[str, tuple[str, Observation]]) -> list[Observation]:
        every: list[Observation] = []
        # Each query's likeliest reading, for the next ones to look values up in.
        earlier: list[Observation] = []
        for original in self.seen.items():
            sql, seen = revealed.get(original[0], original)
            lookups = find_lookups(sql, self.question, earlier)
            results = [self.twin(text) for text in rebound(sql, lookups)]
            readings = [Observation(seen.real, g) for g in results if g and g.width == seen.real.width]
            stale = [lookup for lookup in lookups if lookup.stale]
            # A result that no looked-up value changes is a constant, whatever the SQL mentions.
            constant = all(lookup.on_twin for lookup in stale) and all(
                grid and grid.rows == seen.real.rows for grid in (seen.twin, *results)
            )
            if stale and not constant:
                self.stale.append(seen.real)
            every += [seen, *readings]
            earlier += [readings[0], seen] if readings and not stale else [seen, *readings[:1]]
        return every

    def _hinges_on(self, untested: list[Grid]) -> bool:
        """The golden is in these results on the warehouse, or is not complete without them."""
        if not untested:
            return False
        met = self.goal.met_on_warehouse
        tested = [seen.real for seen in self.seen.values() if seen.real not in untested]
        return met(untested) or (met([*tested, *untested]) and not met(tested))

    def _gives_bare_names(self, sql: str, seen: Observation) -> bool:
        """Just the winners on both draws, with no figure to check and without their being typed in."""
        if self.goal.is_number:
            return False
        real, twin = self.goal.standings
        typed = real.candidates.named_in(literal.text for literal in literals(sql))
        return (
            len(seen.real.rows) == len(real.winners)
            and seen.real.numbers == seen.twin.numbers
            and gives_names(seen, real, twin)
            and typed != set(real.winners)
        )
