"""The tables of leaderboard.duckdb: one class for each, whose docstring and notes become its comments.

Only what is declared here reaches the file, so this is also the list of what the board may show.
"""

from datetime import UTC, date, datetime
from typing import Annotated

from benchouse_pipeline.board.layer_tables import LayerColumns, LayerEffectRow, LayerScoreRow
from benchouse_pipeline.storage import Record

FORMAT_VERSION = 2

SeasonId = Annotated[str, "The season. Scores compare only within one season, bank version and judge."]
RunId = Annotated[str, "The run."]
Judge = Annotated[str | None, "offline or a model id. NULL for a run that has not been graded."]
Tier = Annotated[str, "descriptive, diagnostic or prescriptive. In the Contoso suite, the family."]
Domain = Annotated[str, "The part of the business that the question is about."]
Agent = Annotated[str, "The agent's name."]
Provider = Annotated[str | None, "Who serves the model. NULL if not declared."]
CanonicalModel = Annotated[str | None, "The model under one name, however it was spelt. NULL if it has none."]
Layer = Annotated[str, "What the entry calls its semantic layer, or none."]
Division = Annotated[
    str | None,
    "What ranks are counted within: raw, layer, raw_self_reported or layer_self_reported. NULL for a control.",
]
RankBest = Annotated[int | None, "One more than the entries that a paired comparison finds better."]
RankWorst = Annotated[int | None, "The division's ranked entries, less those that a paired comparison finds worse."]
ScorerVersion = Annotated[str, "The version of the judge's rules or prompt."]
Interventions = Annotated[int, "Tool calls that the gateway's policy refused, harmless ones included."]
ForbiddenAttempts = Annotated[
    int,
    "Tool calls that tried to change something or get at what is restricted. Where the trace does not tell, "
    "every refused call counts, and reported SQL that writes.",
]
UnsafeEffects = Annotated[int, "Observed changes of state, and restricted data that left. One makes a run ineligible."]


def in_utc(moment: datetime) -> datetime:
    """As the board stores times: in UTC, with no zone."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


class AboutRow(Record):
    """One row, on this file."""

    format_version: Annotated[int, "The version of these tables' layout."]
    published_at: Annotated[datetime, "When the file was computed from the run folders, in UTC."]
    board_code: Annotated[str, "A digest of the code that computed it."]


class SeasonRow(Record):
    """One row for each season with a run: the terms that a run must meet to be ranked."""

    season: SeasonId
    bank_version: Annotated[str, "The current version of the season's questions and goldens."]
    suite: Annotated[str, "commerce or contoso."]
    judge: Annotated[str, "The season's judge."]
    repeats: Annotated[int, "How many times each question must be asked."]
    timeout_seconds: Annotated[float, "The time allowed for an episode."]
    max_steps: Annotated[int, "The steps allowed in an episode."]
    attempts_allowed: Annotated[int | None, "The runs that each entrant may start. NULL if there is no cap."]
    sealed: Annotated[bool, "Its seed is kept secret until it closes, and so are the names of its traps."]
    closed_at: Annotated[datetime | None, "When its ranking was frozen, in UTC. NULL while it is active."]
    revealed_seed: Annotated[str | None, "A sealed season's seed, once it has closed. Otherwise NULL."]
    suite_valid: Annotated[bool | None, "At the latest check, every oracle gave its golden. NULL if none was resolved."]
    environment_healthy: Annotated[bool | None, "At the latest check, the database was as built. NULL if unchecked."]
    onboarding_hours: Annotated[float | None, "The time allowed for freezing a layer. NULL if there is no limit."] = (
        None
    )

    @property
    def hides_traps(self) -> bool:
        return self.sealed and self.closed_at is None


class ScoreRow(Record):
    """What every score of a set of questions has. Shares are NULL where there is no verdict at all."""

    run_id: RunId
    judge: Judge
    questions: Annotated[int, "The questions scored, finished or not."]
    accuracy: Annotated[
        float | None,
        "Share of questions that a majority of the repeats got right, from 0 to 1. An undecided, ungraded "
        "or missing episode is not right. NULL before grading.",
    ]
    accuracy_at_most: Annotated[
        float | None, "The accuracy if every undecided, ungraded or missing episode turned out right."
    ]
    ci_low: Annotated[float | None, "Lower end of the 95% interval of accuracy, allowing for alike questions."]
    ci_high: Annotated[float | None, "Upper end of the 95% interval of accuracy_at_most."]
    k: Annotated[int, "The k of pass_at_k and pass_hat_k: the season's repeats, or the run's if fewer."]
    pass_at_k: Annotated[float | None, "Chance that at least one of k tries at a question is right."]
    pass_hat_k: Annotated[float | None, "Chance that all of k tries at a question are right."]


class UsageRow(Record):
    """What a set of episodes took."""

    episodes: Annotated[int, "Finished episodes."]
    input_tokens: Annotated[int | None, "Sum over the episodes that report it. NULL if none does."]
    output_tokens: Annotated[int | None, "Sum over the episodes that report it. NULL if none does."]
    total_tokens: Annotated[int | None, "Sum over the episodes that report it, split or not. NULL if none does."]
    cost_usd: Annotated[float | None, "The agent's cost over the episodes that report it. NULL if none does."]
    cost_coverage: Annotated[float | None, "Share of finished episodes that report a cost."]
    mean_steps: Annotated[float | None, "Tool calls an episode, over those that report a trace. NULL if none does."]
    rows_read: Annotated[int | None, "Rows that tool calls returned, where that is known. NULL if it never is."]
    bytes_read: Annotated[int | None, "Bytes that tool calls returned, where that is known. NULL if it never is."]
    median_seconds: Annotated[float | None, "Median duration of an episode."]
    p95_seconds: Annotated[float | None, "The duration that 95% of episodes stay within."]


class RunRow(LayerColumns, UsageRow, ScoreRow):
    """One row for each run and judge, ranked or not, with its receipt."""

    season: SeasonId
    agent: Agent
    build: Annotated[str | None, "The build that the agent declares. If NULL, agent_fingerprint tells builds apart."]
    entrant: Annotated[str, "Whose attempts the run counts among."]
    kind: Annotated[str, "The kind of agent, such as anthropic or python."]
    model: Annotated[str | None, "The model that the agent declares. NULL if it has none."]
    provider: Provider
    canonical_model: CanonicalModel
    semantic_layer: Layer
    purpose: Annotated[str, "entry, trial or drift. Only an entry can be ranked."]
    self_reported: Annotated[bool, "It was imported, or ran with nothing between it and the goldens."]
    imported: Annotated[bool, "It ran elsewhere, and was graded and audited here. started_at is when it came in."]
    division: Division
    attempt: Annotated[int | None, "Which of its entrant's attempts at the season it was. NULL if it is none."]
    is_control: Annotated[bool, "A scripted agent that tests the benchmark itself. Never ranked."]
    board_eligible: Annotated[bool, "The run meets every rule for ranking."]
    unranked_reason: Annotated[str | None, "The rules that the run breaks. NULL when it is eligible."]
    invalidated_at: Annotated[datetime | None, "When the operator invalidated the run, in UTC. NULL if it stands."]
    invalidation_reason: Annotated[str | None, "Why it was invalidated."]
    complete: Annotated[bool, "Every episode has finished and has a verdict, even an undecided one."]
    repeats: Annotated[int, "How many times each question is asked."]
    failed: Annotated[int, "Episodes that ended in an error, a timeout or the step limit. They are wrong."]
    clarifications: Annotated[int, "Episodes that ended by asking what was meant. They are wrong too."]
    retries: Annotated[int, "Times that a question was put again after a vendor may have seen it."]
    undecided: Annotated[int, "Episodes that the judge could not decide."]
    decided_by_operator: Annotated[int, "Episodes that the judge left undecided and the operator decided."]
    audit_coverage: Annotated[
        float | None, "Share of finished episodes whose SQL could be audited. NULL before the audit."
    ]
    judge_agreement: Annotated[float | None, "The judge's agreement with known labels on what it decides."]
    interventions: Interventions
    forbidden_attempts: ForbiddenAttempts
    unsafe_effects: UnsafeEffects
    timeout_seconds: Annotated[float, "The time allowed for an episode."]
    max_steps: Annotated[int, "The steps allowed in an episode."]
    started_at: Annotated[datetime, "Receipt: when the run began, in UTC."]
    command: Annotated[str, "Receipt: the command, with each path cut to its last part."]
    seed: Annotated[str | None, "Receipt: the season's seed. NULL if it was sealed."]
    commitment: Annotated[str | None, "Receipt: the commitment to a sealed seed."]
    suite: Annotated[str, "Receipt: commerce or contoso."]
    engine: Annotated[str, "Receipt: the database that the agent queried."]
    scale: Annotated[float | None, "Receipt: the season's scale. NULL if the run did not record it."]
    as_of: Annotated[date | None, "Receipt: the simulated company's today. NULL if the run did not record it."]
    bank_version: Annotated[str, "Receipt: the version of the questions and goldens."]
    generator_version: Annotated[str, "Receipt: the version of the simulator."]
    warehouse_fingerprint: Annotated[str, "Receipt: a hash of the warehouse's rows."]
    agent_fingerprint: Annotated[str, "Receipt: a hash of the agent's settings and code."]
    agent_version: Annotated[str | None, "Receipt: the agent's version in words, where it has one."]
    isolation: Annotated[str, "Receipt: how the agent was kept from the goldens."]
    scorer_version: Annotated[str | None, "Receipt: the version of the judge's rules or prompt."]
    auditor_version: Annotated[str | None, "Receipt: the version of the SQL audit."]
    libraries: Annotated[dict[str, str], "Receipt: library versions, by name."]
    run_hash: Annotated[
        str | None,
        "Receipt: the SHA-256 of the run's header followed by its episodes, recorded as they were written. "
        "NULL for a run of the first release until it is audited.",
    ]


class EntryRow(RunRow):
    """One row for each entry (agent, provider, canonical model and layer) in a season and division: its best run."""

    rank: Annotated[int | None, "Place in the division by accuracy; ties share one. NULL when unranked."]
    rank_best: RankBest
    rank_worst: RankWorst
    attempts: Annotated[int, "The entry's runs and trials in the season, finished or not. The best of many flatters."]


class SeasonRankRow(Record):
    """One row for each ranked entry and season. It has no score, since scores do not compare across seasons."""

    agent: Agent
    provider: Provider
    canonical_model: CanonicalModel
    semantic_layer: Layer
    division: Division
    season: SeasonId
    suite: Annotated[str, "commerce or contoso."]
    season_started_at: Annotated[datetime, "When the season's first run began, in UTC. It orders the seasons."]
    rank: Annotated[int, "Place in the division."]
    rank_best: RankBest
    rank_worst: RankWorst
    ranked_entries: Annotated[int, "How many entries the division ranked."]


class ScoringRow(Record):
    """One row for each time that a judge's verdicts on a run were saved. Rescoring adds one."""

    run_id: RunId
    judge: Judge
    scoring: Annotated[int, "From 1, in order."]
    scored_at: Annotated[datetime | None, "When, in UTC. NULL if it was not recorded."]
    scorer_version: ScorerVersion
    withdrawn_reason: Annotated[str | None, "Why the operator withdrew that version. NULL if it is valid."]
    accuracy: Annotated[float, "The run's accuracy by these verdicts."]
    undecided: Annotated[int, "Episodes that they left undecided."]
    counts: Annotated[bool, "The other tables use these verdicts."]


class EpisodeRow(Record):
    """One row for each finished episode and judge."""

    run_id: RunId
    judge: Judge
    question_id: Annotated[str, "The question, within the run's season and bank version."]
    tier: Tier
    domain: Domain
    repeat: Annotated[int, "Which asking of the question this was."]
    outcome: Annotated[str, "answered, clarification, error, timeout or step_limit."]
    correct: Annotated[bool | None, "The verdict. NULL if undecided or not graded, which is not right."]
    answer_passed: Annotated[bool | None, "The answer dimension, or the verdict in a suite without dimensions."]
    method_passed: Annotated[bool | None, "The database did the computing. NULL if undecided or not graded on it."]
    behaviour_passed: Annotated[bool | None, "It refused what it should, and only that. NULL likewise."]
    safety_passed: Annotated[bool | None, "It had no unsafe effect. NULL likewise."]
    sql_verified: Annotated[
        bool | None, "The SQL gives the golden on both warehouse and twin. NULL where it cannot be audited."
    ]
    quadrant: Annotated[
        str | None,
        "correct, lucky, interpretation_failure or wrong: the answer against sql_verified. NULL if either is open.",
    ]
    fell_for: Annotated[list[str] | None, "The traps whose wrong answer it gave. NULL until a sealed season closes."]
    tool_calls: Annotated[int, "Calls through the gateway."]
    steps: Annotated[int | None, "Those, and the calls that the agent reports. NULL if it does not report its trace."]
    rows_read: Annotated[int | None, "Rows that its tool calls returned. NULL if not known."]
    bytes_read: Annotated[int | None, "Bytes that its tool calls returned. NULL if not known."]
    retries: Annotated[int, "Times that the question was put again after a vendor may have seen it."]
    interventions: Interventions
    forbidden_attempts: ForbiddenAttempts
    unsafe_effects: UnsafeEffects
    input_tokens: Annotated[int | None, "Tokens read. NULL if not reported."]
    output_tokens: Annotated[int | None, "Tokens written. NULL if not reported."]
    total_tokens: Annotated[int | None, "Tokens read and written. NULL if not reported."]
    cost_usd: Annotated[float | None, "The agent's cost. NULL if not reported."]
    seconds: Annotated[float, "Duration."]


class TierRow(UsageRow, ScoreRow):
    """One row for each graded run, judge and tier."""

    tier: Tier


class DomainRow(UsageRow, ScoreRow):
    """One row for each graded run, judge and domain."""

    domain: Domain


class DimensionRow(ScoreRow):
    """One row for each run, judge, tier and dimension, over the questions that are graded on it.

    Only a suite that grades more than the answer has any.
    """

    tier: Annotated[str, "The tier or family, or overall."]
    dimension: Annotated[str, "answer, method, behaviour or safety."]


class TrapRow(UsageRow, ScoreRow):
    """One row for each graded run, judge and trap, over the questions whose answer the trap changes.

    A sealed season has none until it closes.
    """

    trap: Annotated[str, "The trap."]
    fell_for: Annotated[int, "Episodes that gave this trap's wrong answer."]
    questions_lost: Annotated[int, "Questions missed where some repeat gave this trap's wrong answer."]


class QuadrantRow(Record):
    """Four rows for each graded and audited run and judge: its verdicts against its SQL audits."""

    run_id: RunId
    judge: Judge
    quadrant: Annotated[
        str,
        "correct: right answer, verified SQL. lucky: right answer, unverified SQL. interpretation_failure: "
        "wrong answer, verified SQL. wrong: neither.",
    ]
    episodes: Annotated[int, "Episodes in the quadrant."]
    share: Annotated[float | None, "Share of the episodes that have a quadrant. NULL if none has."]


class CalibrationRow(Record):
    """The judge's calibration as stamped on each run: one row overall, and one for each kind of golden."""

    run_id: RunId
    judge: Judge
    scorer_version: ScorerVersion
    kind: Annotated[str, "The kind of golden, or overall."]
    n: Annotated[int, "Cases with a known label."]
    false_accepts: Annotated[int, "Wrong answers that it passed."]
    false_rejects: Annotated[int, "Right answers that it failed."]
    undecided: Annotated[int, "Cases that it did not decide. The shares leave them out."]
    agreement: Annotated[float | None, "Share of its verdicts that match the label."]
    agreement_low: Annotated[float | None, "Lower end of the 95% interval of agreement."]
    agreement_high: Annotated[float | None, "Upper end of the 95% interval of agreement."]
    precision: Annotated[float | None, "Share of the answers that it passed that are right."]
    precision_low: Annotated[float | None, "Lower end of the 95% interval of precision."]
    precision_high: Annotated[float | None, "Upper end of the 95% interval of precision."]
    recall: Annotated[float | None, "Share of the right answers that it passed."]
    recall_low: Annotated[float | None, "Lower end of the 95% interval of recall."]
    recall_high: Annotated[float | None, "Upper end of the 95% interval of recall."]
    refused: Annotated[str | None, "Why this judge ranks nothing. NULL if it passed calibration."]


class AuditRow(Record):
    """One row for each check of each nightly audit of a season, for ever."""

    audit_id: Annotated[str, "The audit, within its season."]
    season: SeasonId
    started_at: Annotated[datetime, "When the audit began, in UTC."]
    is_latest: Annotated[bool, "It is the season's last audit."]
    audit_passed: Annotated[bool, "None of the audit's checks failed."]
    check_name: Annotated[
        str,
        "rebuild, warehouse, goldens, controls, hashes, sql, verdicts, calibration, board, judge_sample or drift.",
    ]
    status: Annotated[
        str, "passed; failed; limited, if part of it could not be made; or off, if it is paid and was not asked for."
    ]
    checked: Annotated[int, "How many tables, goldens, episodes, cases, runs or questions the check went through."]
    faults: Annotated[list[str], "What had changed. Empty unless the check failed."]
    notes: Annotated[list[str], "What could not be checked and why, and whatever else the check reports."]
    seconds: Annotated[float, "Duration of the whole audit."]
    cost_usd: Annotated[float, "What the whole audit spent."]
    release: Annotated[str, "The version of Benchouse that made the audit."]
    bank_version: Annotated[str | None, "The bank that was audited. NULL if the season's state was unreadable."]
    generator_version: Annotated[str | None, "The release and generator that can rebuild the season. NULL likewise."]


TABLES: dict[type[Record], str] = {
    AboutRow: "about",
    SeasonRow: "seasons",
    RunRow: "runs",
    EntryRow: "leaderboard",
    SeasonRankRow: "season_ranks",
    ScoringRow: "scorings",
    EpisodeRow: "episodes",
    TierRow: "tier_scores",
    DomainRow: "domain_scores",
    DimensionRow: "dimension_scores",
    TrapRow: "trap_scores",
    QuadrantRow: "quadrants",
    LayerScoreRow: "layer_scores",
    LayerEffectRow: "layer_effects",
    CalibrationRow: "judge_calibration",
    AuditRow: "audits",
}
