"""The columns of leaderboard.duckdb that the site may show. Nothing else is read, so nothing else can leak.

A new column stays private until it is named here. `episodes` is left out whole: its question ids name templates.
"""

from typing import NamedTuple


class Allowed(NamedTuple):
    # What one row is, for the page of downloads.
    row: str
    columns: tuple[str, ...]
    # The rows that may be shown, as an SQL condition.
    where: str = "true"


_KEY = ("run_id", "judge")
_SCORE = ("questions", "accuracy", "accuracy_at_most", "ci_low", "ci_high", "k", "pass_at_k", "pass_hat_k")
_USAGE = (
    *("episodes", "input_tokens", "output_tokens", "total_tokens", "cost_usd", "cost_coverage"),
    *("mean_steps", "median_seconds", "p95_seconds"),
)
_ENTRY = ("season", "suite", "agent", "provider", "canonical_model", "semantic_layer", "division")
_RANK = ("rank", "rank_best", "rank_worst")
_RUN = (
    *_KEY,
    *_ENTRY,
    *("model", "build", "kind", "entrant", "purpose", "attempt", "is_control", "self_reported", "imported"),
    *("board_eligible", "unranked_reason", "invalidated_at", "invalidation_reason", "complete"),
    *("layer_format", "layer_coverage", "layer_baseline", "layer_enrichment"),
    *_SCORE,
    *_USAGE,
    *("failed", "clarifications", "retries", "undecided", "decided_by_operator", "audit_coverage", "judge_agreement"),
    *("interventions", "forbidden_attempts", "unsafe_effects", "repeats", "timeout_seconds", "max_steps"),
    *("started_at", "command", "seed", "commitment", "scale", "as_of", "engine", "isolation", "libraries"),
    *("bank_version", "generator_version", "warehouse_fingerprint", "agent_fingerprint"),
    *("agent_version", "scorer_version", "auditor_version", "run_hash"),
)

ALLOWED = {
    "leaderboard": Allowed("entry, by its best run", (*_RANK, "attempts", *_RUN)),
    "runs": Allowed("run and judge, ranked or not, with its receipt", _RUN),
    "tier_scores": Allowed("run, judge and tier or family", (*_KEY, "tier", *_SCORE, *_USAGE)),
    "domain_scores": Allowed("run, judge and domain", (*_KEY, "domain", *_SCORE, *_USAGE)),
    "dimension_scores": Allowed("run, judge, family and dimension", (*_KEY, "tier", "dimension", *_SCORE)),
    "trap_scores": Allowed(
        "run, judge and trap, in closed seasons only",
        (*_KEY, "trap", "fell_for", "questions_lost", *_SCORE),
        where="run_id IN (SELECT run_id FROM runs JOIN seasons USING (season) WHERE closed_at IS NOT NULL)",
    ),
    "quadrants": Allowed("run, judge and quadrant", (*_KEY, "quadrant", "episodes", "share")),
    "layer_scores": Allowed(
        "run with a semantic layer",
        (
            *("run_id", "season", "agent", "semantic_layer", "status", "format", "is_reference", "sha256"),
            *("coverage", "baseline", "enrichment", "unreadable", "frozen_at", "onboarding_hours", "broken_rules"),
        ),
    ),
    "layer_effects": Allowed(
        "entry that ran both with and without a layer",
        (
            *(*_KEY, "season", "agent", "semantic_layer", "raw_run_id", "raw_agent", "questions"),
            *("raw_accuracy", "accuracy", "difference", "ci_low", "ci_high", "finding", "gained", "lost"),
            *("same_settings", "both_eligible"),
        ),
    ),
    "judge_calibration": Allowed(
        "run, judge and kind of golden",
        (
            *(*_KEY, "scorer_version", "kind", "n", "false_accepts", "false_rejects", "undecided"),
            *("agreement", "agreement_low", "agreement_high", "precision", "recall", "refused"),
        ),
    ),
    "scorings": Allowed(
        "time that a run was scored",
        (*_KEY, "scoring", "scored_at", "scorer_version", "withdrawn_reason", "accuracy", "undecided", "counts"),
    ),
    "season_ranks": Allowed("ranked entry and season", (*_ENTRY, "season_started_at", *_RANK, "ranked_entries")),
    "seasons": Allowed(
        "season, with its terms",
        (
            *("season", "suite", "bank_version", "judge", "repeats", "timeout_seconds", "max_steps"),
            *("attempts_allowed", "sealed", "closed_at", "revealed_seed", "suite_valid", "environment_healthy"),
            "onboarding_hours",
        ),
    ),
    # Not what a check found, which names questions and tables.
    "audits": Allowed(
        "check of a season's last nightly audit",
        ("season", "audit_id", "started_at", "audit_passed", "check_name", "status", "checked", "generator_version"),
        where="is_latest",
    ),
    "about": Allowed("publication of the board", ("format_version", "published_at")),
}

# All other text is redacted, since somebody may have typed more into it than they meant to publish.
IDS = {"run_id", "season", "agent", "raw_run_id", "raw_agent"}
# The operator writes these knowing the season's secrets.
REASONS = {"invalidation_reason", "withdrawn_reason"}
