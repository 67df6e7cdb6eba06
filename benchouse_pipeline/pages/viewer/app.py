"""The viewer's pages. They only read."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from benchouse_pipeline.agents.wording import figure
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.pages.rendering import STATIC, environment
from benchouse_pipeline.pages.viewer import filters, markup
from benchouse_pipeline.pages.viewer.access import Access
from benchouse_pipeline.pages.viewer.catalogue import Catalogue, FoundRun
from benchouse_pipeline.pages.viewer.runs import QuestionRow, Repeat, RunView
from benchouse_pipeline.pages.viewer.sources import RunSource
from benchouse_pipeline.runs.records import Episode

# What a link keeps of the address that it is on, unless it says otherwise.
KEPT = ("run", "judge", *filters.FILTERS)


class Chat(NamedTuple):
    repeat: Repeat
    # None where it has not been asked, or cannot be read.
    episode: Episode | None = None
    problem: str | None = None


def viewer_app(sources: Sequence[RunSource], access: Access) -> Starlette:
    pages = _Pages(Catalogue(sources), access.root)
    routes = [
        Route("/", pages.runs),
        *(Route(f"/{page.__name__}", page) for page in (pages.run, pages.question, pages.calls, pages.call)),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    return Starlette(
        routes=[Mount(access.root, routes=routes)],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=access.guard)],
        exception_handlers=dict.fromkeys((HTTPException, CheckFailed, OSError), pages.problem),
    )


class _Pages:
    def __init__(self, catalogue: Catalogue, root: str) -> None:
        self._catalogue, self._root, self._templates = catalogue, root, environment()
        self._templates.filters |= {f.__name__: f for f in (markup.markdown, markup.sql, markup.cell, figure)}

    def runs(self, request: Request) -> HTMLResponse:
        runs, problems = self._catalogue.newest_first()
        search = request.query_params.get("search", "")
        shown = [(found, h) for found, h in runs if filters.has_words(f"{h.run.run_id} {h.run.model or ''}", search)]
        page = filters.page_of(shown, _number(request, "page"))
        return self._render(request, "runs", page=page, problems=problems, any_runs=bool(runs))

    def run(self, request: Request) -> HTMLResponse:
        _, view = self._run(request)
        rows, wanted = view.rows.values(), request.query_params
        facets = [(name, facet.label, filters.options(rows, wanted, name)) for name, facet in filters.FACETS.items()]
        page = filters.page_of(filters.matching(rows, wanted), _number(request, "page"))
        return self._render(request, "run", view=view, page=page, facets=facets)

    def question(self, request: Request) -> HTMLResponse:
        found, view, row = self._question(request)
        alone = "repeat" in request.query_params
        listed = [each.info.id for each in filters.matching(view.rows.values(), request.query_params)]
        position = listed.index(row.info.id) if row.info.id in listed else None
        return self._render(
            request,
            "question",
            view=view,
            row=row,
            chats=[_chat(found, repeat) for repeat in ([_repeat(request, row)] if alone else row.repeats)],
            alone=alone,
            listed=listed,
            position=position,
            list_page=(position or 0) // filters.PAGE_SIZE + 1,
        )

    def calls(self, request: Request) -> HTMLResponse:
        """The part of a page that opens under an episode's tool calls."""
        return self._render(request, "calls", episode=self._episode(request)[1])

    def call(self, request: Request) -> HTMLResponse:
        (view, episode), number = self._episode(request), _number(request, "call")
        if not 1 <= number <= len(episode.trace):
            raise HTTPException(404, "The episode has no such tool call.")
        return self._render(request, "call", view=view, episode=episode, number=number)

    def problem(self, request: Request, error: Exception) -> HTMLResponse:
        status, cause = (error.status_code, error.detail) if isinstance(error, HTTPException) else (500, str(error))
        return self._render(request, "problem", status, cause=cause)

    def _run(self, request: Request) -> tuple[FoundRun, RunView]:
        found = self._catalogue.find(request.query_params.get("run", ""))
        if found is None:
            raise HTTPException(404, "There is no such run.")
        return found, found.view(request.query_params.get("judge") or None)

    def _question(self, request: Request) -> tuple[FoundRun, RunView, QuestionRow]:
        found, view = self._run(request)
        row = view.rows.get(request.query_params.get("id", ""))
        if row is None:
            raise HTTPException(404, "The run has no such question.")
        return found, view, row

    def _episode(self, request: Request) -> tuple[RunView, Episode]:
        found, view, row = self._question(request)
        place = _repeat(request, row).place
        if place is None:
            raise HTTPException(404, "That repeat has not been asked.")
        return view, found.index.episode(place)

    def _render(self, request: Request, name: str, status: int = 200, **context: object) -> HTMLResponse:
        wanted = {key: value for key in KEPT if (value := request.query_params.get(key))}

        def link(page: str, /, **changes: object) -> str:
            query = urlencode({key: value for key, value in (wanted | changes).items() if value is not None})
            return f"{self._root}/{page}?{query}"

        template = self._templates.get_template(f"viewer/{name}.html")
        unfiltered = dict.fromkeys(filters.FILTERS)
        html = template.render(root=self._root, link=link, wanted=wanted, unfiltered=unfiltered, **context)
        return HTMLResponse(html, status)


def _number(request: Request, name: str) -> int:
    try:
        return int(request.query_params.get(name, 1))
    except ValueError:
        raise HTTPException(400, f"In the address, {name} must be a whole number.") from None


def _repeat(request: Request, row: QuestionRow) -> Repeat:
    number = _number(request, "repeat")
    if not 1 <= number <= len(row.repeats):
        raise HTTPException(404, "The question has no such repeat.")
    return row.repeats[number - 1]


def _chat(found: FoundRun, repeat: Repeat) -> Chat:
    try:
        return Chat(repeat, found.index.episode(repeat.place) if repeat.place else None)
    except CheckFailed as error:
        return Chat(repeat, problem=str(error))
