"""What the charts are drawn from, and the library that draws them in the browser."""

from collections.abc import Iterator, Sequence
from importlib.metadata import distribution
from importlib.resources import files

from benchouse_pipeline.pages.site.public import PublicBoard, Row
from benchouse_pipeline.pages.site.standings import RankHistory, cost_per_episode, group_of, system_of


def library_files() -> Iterator[tuple[str, bytes]]:
    """plotly.js as the `plotly` package ships it, with the notices inside it and the licence beside it."""
    yield "static/plotly.min.js", files("plotly").joinpath("package_data/plotly.min.js").read_bytes()
    licence = next(file for file in distribution("plotly").files or () if file.name == "LICENSE.txt")
    yield "static/plotly.LICENSE.txt", licence.read_binary()


def entry_points(entries: Sequence[Row]) -> list[Row]:
    return [
        _named(entry)
        | _score(entry)
        | {"cost": cost_per_episode(entry), "seconds": entry["median_seconds"], "steps": entry["mean_steps"]}
        for entry in entries
    ]


def tier_points(board: PublicBoard, entries: Sequence[Row]) -> list[Row]:
    return [
        _named(entry) | {"tiers": {row["tier"]: _score(row) for row in board.of("tier_scores", entry)}}
        for entry in entries
    ]


def rank_points(history: RankHistory) -> Row:
    lines = [
        {
            "name": next(iter(rows.values()))["agent"],
            "system": system_of(next(iter(rows.values()))),
            "ranks": [rows[season]["rank"] if season in rows else None for season in history.seasons],
        }
        for rows in history.entries
    ]
    return {"seasons": history.seasons, "lines": lines}


def _named(entry: Row) -> Row:
    return {"run": entry["run_id"], "name": entry["agent"], "system": system_of(entry), "group": group_of(entry)}


def _score(row: Row) -> Row:
    return {"score": row["accuracy"], "low": row["ci_low"], "high": row["ci_high"]}
