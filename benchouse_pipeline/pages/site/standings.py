"""The public rows, arranged as the pages show them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from benchouse_pipeline.board.entries import DIVISIONS
from benchouse_pipeline.pages.site.public import PublicBoard, Row

GROUPS = DIVISIONS | {"unranked": "Unranked", "control": "Controls"}


class RankHistory(NamedTuple):
    """One suite and division."""

    suite: str
    division: str
    seasons: list[str]
    # Each entry's rows, by season.
    entries: list[dict[str, Row]]


def group_of(entry: Row) -> str:
    return "control" if entry["is_control"] else entry["division"] if entry["rank"] else "unranked"


def cost_per_episode(scores: Row) -> float | None:
    """Over the episodes that report a cost, so that an agent does not look cheaper for leaving some out."""
    return None if scores["cost_usd"] is None else scores["cost_usd"] / (scores["episodes"] * scores["cost_coverage"])


def system_of(run: Row) -> str:
    """What a score belongs to, besides the agent."""
    model = run.get("model") or run["canonical_model"]
    layer = "no layer" if run["semantic_layer"].lower() == "none" else f"layer {run['semantic_layer']}"
    parts = (run.get("build") and f"build {run['build']}", model or "no model", run["provider"], layer)
    return " · ".join(filter(None, parts))


def standing_of(board: PublicBoard, run: Row) -> str:
    if run["invalidated_at"]:
        return "invalidated"
    if not run["board_eligible"]:
        return "control" if run["is_control"] else "unranked"
    return "ranked" if board.of("leaderboard", run) else "superseded"


def seasons_newest_first(board: PublicBoard) -> list[Row]:
    """Active seasons first, and among those the ones in which an agent is ranked."""

    def prominence(season: Row) -> tuple[object, ...]:
        runs = board.where("runs", season=season["season"])
        ranked = any(run["board_eligible"] for run in runs)
        return not season["closed_at"], ranked, min(run["started_at"] for run in runs)

    with_runs = (season for season in board.tables["seasons"] if board.where("runs", season=season["season"]))
    return sorted(with_runs, key=prominence, reverse=True)


def gradings(board: PublicBoard) -> Iterator[list[Row]]:
    """For each run, newest first, its row under each judge, with the season's judge first."""
    judges = {season["season"]: season["judge"] for season in board.tables["seasons"]}
    runs = sorted(board.tables["runs"], key=lambda run: run["started_at"], reverse=True)
    for run_id in dict.fromkeys(run["run_id"] for run in runs):
        yield sorted(board.where("runs", run_id=run_id), key=lambda run: run["judge"] != judges[run["season"]])


def comparable(season: Row, entries: Iterable[Row]) -> list[Row]:
    """The entries whose scores may share a chart: whole, standing runs on the current bank, under one judge."""
    whole = [
        entry
        for entry in entries
        if entry["complete"]
        and entry["bank_version"] == season["bank_version"]
        and entry["purpose"] == "entry"
        and not entry["invalidated_at"]
    ]
    judges = Counter(entry["judge"] for entry in whole)
    judge = max(judges, key=lambda name: (name == season["judge"], judges[name]), default=None)
    return [entry for entry in whole if entry["judge"] == judge]


def rank_histories(board: PublicBoard) -> Iterator[RankHistory]:
    for suite in sorted({row["suite"] for row in board.tables["season_ranks"]}):
        for division, heading in DIVISIONS.items():
            rows = board.where("season_ranks", suite=suite, division=division)
            rows = sorted(rows, key=lambda row: row["season_started_at"])
            seasons = list(dict.fromkeys(row["season"] for row in rows))
            entries: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
            # From the latest season's first place down.
            for row in sorted(rows, key=lambda row: (-seasons.index(row["season"]), row["rank"])):
                entries[row["agent"], system_of(row).lower()][row["season"]] = row
            if rows:
                yield RankHistory(suite, heading, seasons, list(entries.values()))
