"""`benchouse run`."""

import shlex
import sys
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from benchouse_pipeline.cli.board import show_board
from benchouse_pipeline.cli.onboarding import enter_ahead, warn_if_unscored
from benchouse_pipeline.cli.terminal import AsJson, Batches, MaxCost, MaxEpisodes, SeasonId, printable, progress_bars
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home

if TYPE_CHECKING:
    from benchouse_pipeline.agents.interface import AgentSpec
    from benchouse_pipeline.orchestration.request import Request
    from benchouse_pipeline.runs.bill import Bill
    from benchouse_pipeline.runs.identity import Series
    from benchouse_pipeline.runs.store import RunFolder

SHOWN_CAUSES = 3


def _series(request: "Request") -> "Series":
    from benchouse_pipeline.runs.identity import Series

    assert request.build and request.agent
    return Series.of(request.build.home, request.build.proved(), request.agent, request.repeats, request.sample)


def _finished(request: "Request") -> "RunFolder | None":
    return _series(request).finished() if request.build and request.build.is_current else None


def _has_work(request: "Request") -> bool:
    """Raises BadInput for whatever would stop that work, so that nothing is built or spent first."""
    from benchouse_pipeline.builds.layer_use import needs_score
    from benchouse_pipeline.grading.grade import is_graded
    from benchouse_pipeline.grading.judges import find_judge
    from benchouse_pipeline.grading.sql_audit.audit import is_audited
    from benchouse_pipeline.runs.runner import check_start

    assert request.build and request.agent and request.judge
    season, folder = request.build.season, None if request.fresh else _finished(request)
    if (
        folder
        and is_graded(folder, request.judge)
        and is_audited(folder)
        and not needs_score(request.build, folder.run())
    ):
        return False
    if not folder:
        check_start(season, request.agent, request.max_cost, request.max_episodes)
    find_judge(request.judge, request.build.home, season, max_cost=request.max_cost)
    return True


def _work(requests: "list[Request]", to_do: "list[Request]") -> list[Exception]:
    """Returns what stopped each run that did not finish."""
    from benchouse_pipeline.builds.layer_use import provide_reference
    from benchouse_pipeline.orchestration.in_process import materialize_season
    from benchouse_pipeline.runs.bill import Bill
    from benchouse_pipeline.runs.runner import check_series

    build = requests[0].build
    assert build
    bill = Bill(build.home, build.season.id)
    with progress_bars(bill.described) as watcher:
        if not build.is_current:
            materialize_season(replace(requests[0], agent=None, watcher=watcher))
        runs = []
        for request in requests:
            series = _series(request)
            # A run that is finished counts too, or calling again would open the cap anew.
            bill.add(series, fresh=request.fresh)
            if request.fresh or not series.finished():
                check_series(series, fresh=request.fresh)
            if request in to_do:
                runs.append((replace(request, watcher=watcher), series))
        for request, series in runs:
            if request.fresh or not series.resumable():
                provide_reference(build, series.spec)
                enter_ahead(series)
        failures = _run_each(runs, bill)
    for _, series in runs:
        warn_if_unscored(series)
    return failures


def _run_each(runs: "list[tuple[Request, Series]]", bill: "Bill") -> list[Exception]:
    """One agent's outage does not keep the others from running."""
    from benchouse_pipeline.orchestration.in_process import materialize_run
    from benchouse_pipeline.runs.runner import RunInterrupted

    failures: list[Exception] = []
    for request, series in runs:
        try:
            materialize_run(replace(request, max_cost=bill.left_for(series, request.max_cost)))
        except KeyboardInterrupt:
            return [*failures, CheckFailed("interrupted; the same command resumes the run")]
        except (BadInput, CheckFailed) as failure:
            failures.append(failure)
            if isinstance(failure, RunInterrupted):
                break
    return failures


def _say_why_unanswered(folder: "RunFolder") -> None:
    causes = Counter(episode.error for episode in folder.episodes() if episode.error)
    for cause, times in causes.most_common(SHOWN_CAUSES):
        print(f"  no answer ({times:,}): {printable(cause)}", file=sys.stderr)


def run(
    season_id: SeasonId,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="A control, an entry or an agent file. May be repeated."),
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="'offline' or a model id. By default, the season's.")
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(min=1, max=20, help="By default the season's, usually 3; in a trial, 1.")
    ] = None,
    trial: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A trial, never ranked: N questions, spread over the tiers.")
    ] = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A trial on this tier alone. May be repeated.")
    ] = None,
    concurrency: Annotated[int | None, typer.Option(min=1, max=256, help="Episodes at once. By default 8.")] = None,
    max_cost: MaxCost = None,
    max_episodes: MaxEpisodes = None,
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
    from benchouse_pipeline.runs.exam import Sample
    from benchouse_pipeline.season_state import record_terms
    from benchouse_pipeline.seasons import find_season

    home, season = Home.from_env(), find_season(season_id)
    named: list[AgentSpec] = [find_agent(name, season, check=False) for name in agent or ()]
    agents = {spec.fingerprint(): spec for spec in named or [a for a in listed_agents(season) if a.is_control]}
    shared = Request(
        build=Build.of(home, season),
        judge=judge or season.judge,
        repeats=repeats,
        sample=Sample(trial, tuple(tier or ())) if trial or tier else None,
        concurrency=concurrency,
        max_cost=max_cost,
        max_episodes=max_episodes,
        batches=batches,
        fresh=fresh,
        command=shlex.join(["benchouse", *sys.argv[1:]]),
    )
    requests = [replace(shared, agent=spec) for spec in agents.values()]
    to_do = [request for request in requests if _has_work(request)]
    failures = _work(requests, to_do) if to_do else []
    record_terms(home, season)
    show_board(home, season.id, as_json)
    if failures:
        refused = any(isinstance(failure, BadInput) for failure in failures)
        raise (BadInput if refused else CheckFailed)("; ".join(dict.fromkeys(map(str, failures))))
    for request in requests if named and not as_json else ():
        if folder := _finished(request):
            print_run_summary(home, Console(), folder.path.name, judge or season.judge)
            _say_why_unanswered(folder)
