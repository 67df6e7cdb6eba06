"""Building the site: which files it has, and what each page is given."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from markupsafe import Markup

from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.receipts import receipt_file
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.pages.rendering import STATIC, environment
from benchouse_pipeline.pages.site import charts, standings
from benchouse_pipeline.pages.site.allowed import ALLOWED
from benchouse_pipeline.pages.site.downloads import download_files
from benchouse_pipeline.pages.site.folder import own_files, write_site
from benchouse_pipeline.pages.site.public import PublicBoard, Row, read_public
from benchouse_pipeline.runs.store import run_folders
from benchouse_pipeline.storage import digest

STATIC_FILES = ("icon.svg", "base.css", "site.css", "tables.js", "charts.js")

File = tuple[str, bytes]


class Section(NamedTuple):
    anchor: str
    title: str
    body: Markup


def build_site(home: Home, out: Path) -> int:
    """Publishes the board and writes its site into `out`. Returns the number of files."""
    if home.root.resolve().is_relative_to(out.resolve()):
        raise BadInput(f"--out: {out} holds {home.root}, which is private; name a folder apart from it")
    own_files(out)
    if not run_folders(home):
        raise BadInput(f"{home.runs}: there are no runs to show; start one with 'benchouse run practice'")
    # Held from the board to the last file, or a slow build could replace a newer site with its older one.
    with FileLock(home.root / ".site.lock"):
        return write_site(out, site_files(read_public(publish(home))))


def site_files(board: PublicBoard) -> Iterator[File]:
    yield from _Pages(board).files()
    yield from download_files(board)
    yield from charts.library_files()
    yield from ((f"static/{name}", (STATIC / name).read_bytes()) for name in STATIC_FILES)


def file_name(name: str) -> str:
    """The name itself where that is safe in any file system and address."""
    safe = re.sub(r"[^A-Za-z0-9._-]|^\.", "_", name)[:180]
    return name if safe == name else f"{safe}-{digest(name)}"


def receipt_name(run: Row, position: int) -> str:
    """`position` is among the run's judges, from 0."""
    return f"receipts/{file_name(run['run_id'])}{f'.judge{position + 1}' if position else ''}.json"


class _Pages:
    def __init__(self, board: PublicBoard) -> None:
        self._board, self._templates = board, environment()
        self._seasons = standings.seasons_newest_first(board)
        helpers = (
            *(standings.cost_per_episode, standings.group_of, standings.standing_of, standings.system_of),
            *(charts.entry_points, charts.tier_points, charts.rank_points, file_name, receipt_name),
        )
        self._templates.globals |= {helper.__name__: helper for helper in helpers}
        self._templates.globals |= {"board": board, "seasons": self._seasons, "GROUPS": standings.GROUPS, "zip": zip}
        self._section_names = self._templates.list_templates(filter_func=lambda name: name.startswith("site/season/"))

    def files(self) -> Iterator[File]:
        yield self._season("index.html", self._seasons[0])
        for season in self._seasons:
            yield self._season(f"seasons/{file_name(season['season'])}.html", season)
        runs = list(standings.gradings(self._board))
        for gradings in runs:
            yield from self._run(gradings)
        yield self._page("runs.html", "runs", runs=[gradings[0] for gradings in runs])
        yield self._page("ranks.html", "ranks", histories=list(standings.rank_histories(self._board)))
        yield self._page("method.html", "method")
        yield self._page("downloads.html", "downloads", allowed=ALLOWED)

    def _season(self, path: str, season: Row) -> File:
        """Each template in site/season/ is a section, in the order of their names, unless it comes out empty."""
        entries = self._board.where("leaderboard", season=season["season"])
        context = {"season": season, "entries": entries, "compared": standings.comparable(season, entries)}
        sections = []
        for name in self._section_names:
            module = self._templates.get_template(name).make_module(context | {"root": _root(path)})
            if str(module).strip():
                sections.append(Section(Path(name).stem.partition("_")[2], vars(module)["title"], Markup(module)))
        return self._page(path, "season", sections=sections, **context)

    def _run(self, gradings: list[Row]) -> Iterator[File]:
        (season,) = self._board.where("seasons", season=gradings[0]["season"])
        yield self._page(f"runs/{file_name(gradings[0]['run_id'])}.html", "run", gradings=gradings, season=season)
        for position, run in enumerate(gradings):
            yield receipt_name(run, position), receipt_file(run, season["revealed_seed"])

    def _page(self, path: str, template: str, **context: object) -> File:
        page = self._templates.get_template(f"site/{template}.html")
        return path, page.render(root=_root(path), current=template, **context).encode()


def _root(path: str) -> str:
    return ".." if "/" in path else "."
