"""`benchouse run` and `benchouse board`."""

import shlex
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.terminal import AsJson, Batches, MaxCost, SeasonId, print_json, progress_bars
from benchouse_pipeline.errors import CheckFailed, unknown
from benchouse_pipeline.home import Home

if TYPE_CHECKING:
    from benchouse_pipeline.agents.interface import AgentSpec
    from benchouse_pipeline.orchestration.request import Request
    from benchouse_pipeline.runs.store import RunFolder


def _finished(request: "Request") -> "RunFolder | None":
    from benchouse_pipeline.runs.runner import finished_run

    build = request.build
    assert build and request.agent
    return finished_run(build.home, build.proved(), request.agent, request.repeats) if build.is_current else None


def _has_work(request: "Request") -> bool:
    """Raises BadInput for whatever would stop that work, so that nothing is built or spent first."""
    from benchouse_pipeline.agents.registry import check_agent
    from benchouse_pipeline.grading.grade import is_graded
    from benchouse_pipeline.grading.judges import find_judge
    from benchouse_pipeline.grading.sql_audit.audit import is_audited
    from benchouse_pipeline.runs.budget import check_cap

    assert request.build and request.agent and request.judge
    season, folder = request.build.season, None if request.fresh else _finished(request)
    if folder and is_graded(folder, request.judge) and is_audited(folder):
        return False
    if not folder:
        check_agent(request.agent, season)
        check_cap(season, request.max_cost, f"agent {request.agent.name}", priced=request.agent.priced())
    find_judge(request.judge, request.build.home, season, max_cost=request.max_cost)
    return True


def _work(requests: "list[Request]") -> list[CheckFailed]:
    """One agent's outage does not keep the others from running. Returns what stopped each that did not finish."""
    from benchouse_pipeline.orchestration.in_process import materialize_run, materialize_season
    from benchouse_pipeline.runs.runner import RunInterrupted

    failures: list[CheckFailed] = []
    with progress_bars() as watcher:
        if (build := requests[0].build) and not build.is_current:
            materialize_season(replace(requests[0], agent=None, watcher=watcher))
        for request in requests:
            try:
                materialize_run(replace(request, watcher=watcher))
            except KeyboardInterrupt:
                return [*failures, CheckFailed("interrupted; the same command resumes the run")]
            except CheckFailed as failure:
                failures.append(failure)
                if isinstance(failure, RunInterrupted):
                    break
    return failures


def _show_board(home: Home, season_id: str | None, as_json: bool) -> None:
    from rich.console import Console

    from benchouse_pipeline.board.printing import board_rows, print_board
    from benchouse_pipeline.board.publish import publish

    if home.runs.exists():
        publish(home)
    if as_json:
        print_json(board_rows(home, season_id))
    else:
        print_board(home, Console(), season_id)


def run(
    season_id: SeasonId,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="A control, an entry or an agent file. May be repeated."),
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="'offline' or a model id. By default, the season's.")
    ] = None,
    repeats: Annotated[int | None, typer.Option(min=1, max=20, help="By default, the season's: usually 3.")] = None,
    concurrency: Annotated[int | None, typer.Option(min=1, max=256, help="Episodes at once. By default 8.")] = None,
    max_cost: MaxCost = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start another run, even if one is finished.")] = False,
    batches: Batches = False,
    as_json: AsJson = False,
) -> None:
    """Build what is missing, run agents, grade them and print the board.

    Without --agent it runs the season's controls. The same call again resumes an unfinished run and reuses a
    finished one.
    """
    from rich.console import Console

    from benchouse_pipeline.agents.registry import find_agent, listed_agents
    from benchouse_pipeline.board.printing import print_run_summary
    from benchouse_pipeline.builds.layout import Build
    from benchouse_pipeline.orchestration.request import Request
    from benchouse_pipeline.seasons import find_season

    home, season = Home.from_env(), find_season(season_id)
    named: list[AgentSpec] = [find_agent(name, season, check=False) for name in agent or ()]
    agents = {spec.fingerprint(): spec for spec in named or [a for a in listed_agents(season) if a.is_control]}
    shared = Request(
        build=Build.of(home, season),
        judge=judge or season.judge,
        repeats=repeats,
        concurrency=concurrency,
        max_cost=max_cost,
        batches=batches,
        fresh=fresh,
        command=shlex.join(["benchouse", *sys.argv[1:]]),
    )
    requests = [replace(shared, agent=spec) for spec in agents.values()]
    to_do = [request for request in requests if _has_work(request)]
    failures = _work(to_do) if to_do else []
    _show_board(home, season.id, as_json)
    if failures:
        raise CheckFailed("; ".join(map(str, failures)))
    for request in requests if named and not as_json else ():
        if folder := _finished(request):
            print_run_summary(home, Console(), folder.path.name, judge or season.judge)


def board(
    season_id: Annotated[str | None, typer.Argument(metavar="[SEASON]", help="By default, every season.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the leaderboard."""
    from benchouse_pipeline.seasons import season_files

    home = Home.from_env()
    known = {*season_files(), *(folder.name for folder in home.root.glob("seasons/*"))}
    if season_id and season_id not in known:
        raise unknown("season", season_id, known)
    _show_board(home, season_id, as_json)
