"""For each season and agent: the run, its verdicts, its SQL audits and its layer's score. Then the one leaderboard."""

from collections import Counter
from collections.abc import Iterator

import dagster as dg
from dagster_duckdb import DuckDBResource

from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.agents.registry import listed_agents
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.builds.layer_use import needs_score, provide_reference, score_frozen
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.grading.judges import OFFLINE, find_judge
from benchouse_pipeline.grading.sql_audit.audit import audit_run, is_audited
from benchouse_pipeline.grading.store import stored_audits
from benchouse_pipeline.home import Home
from benchouse_pipeline.orchestration.partitions import SEASON_BY_AGENT, build_of, progress_of
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.runs.bill import Bill
from benchouse_pipeline.runs.health import sittings
from benchouse_pipeline.runs.identity import Series
from benchouse_pipeline.runs.layer_store import LayerStore
from benchouse_pipeline.runs.runner import finished_run, run_agent
from benchouse_pipeline.runs.store import RunFolder

# A Dagster run with this tag grades with the offline judge, whatever the season pins. Sensors set it.
FREE_TAG = "benchouse/free"


def _agent(context: dg.AssetExecutionContext, request: Request, build: Build) -> AgentSpec | None:
    assert isinstance(context.partition_key, dg.MultiPartitionKey)
    name = context.partition_key.keys_by_dimension["agent"]
    return request.agent or next((agent for agent in listed_agents(build.season) if agent.name == name), None)


def _judge(context: dg.AssetExecutionContext, request: Request, build: Build) -> str:
    return OFFLINE if FREE_TAG in context.run.tags else request.judge or build.season.judge


def _finished(context: dg.AssetExecutionContext, request: Request, build: Build) -> tuple[ProvedSeason, RunFolder, str]:
    proved, agent = build.proved(), _agent(context, request, build)
    folder = agent and finished_run(build.home, proved, agent, request.repeats, request.sample)
    if not agent or not folder:
        raise CheckFailed(f"{context.partition_key} has no finished run yet; materialize that first")
    return proved, folder, agent.name


@dg.asset(partitions_def=SEASON_BY_AGENT, deps=["bank"], group_name="runs", kinds={"python"}, output_required=False)
def runs(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> Iterator[dg.MaterializeResult[None]]:
    """One agent's episodes on one season. It resumes an unfinished run and reuses a finished one."""
    build = build_of(context, request)
    if not (agent := _agent(context, request, build)):
        context.log.warning(f"Skipped: season {build.season.id} does not list this agent as a control or an entry.")
        return
    # A judge that cannot work should stop the run before the agent is paid.
    find_judge(_judge(context, request, build), build.home, build.season, max_cost=request.max_cost)
    proved, bill = build.proved(), Bill(build.home, build.season.id)
    bill.add(Series.of(build.home, proved, agent, request.repeats, request.sample), fresh=request.fresh)
    provide_reference(build, agent)
    folder = run_agent(
        build.home,
        proved,
        agent,
        repeats=request.repeats,
        sample=request.sample,
        concurrency=request.concurrency,
        max_cost=request.max_cost,
        max_episodes=request.max_episodes,
        fresh=request.fresh,
        command=request.command,
        progress=progress_of(context, request, f"Asking {agent.name}", bill.described),
    )
    outcomes = Counter(str(episode.outcome) for episode in folder.episodes())
    health = {
        name: getattr(last.check, name)
        for last in sittings(folder)[-1:]
        for name in ("suite_valid", "environment_healthy")
    }
    yield dg.MaterializeResult(
        metadata={"run_id": folder.path.name, "episodes": outcomes.total(), **outcomes, **health}
    )


@dg.asset(partitions_def=SEASON_BY_AGENT, deps=[runs, "judge_calibration"], group_name="grading", kinds={"python"})
def verdicts(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> dg.MaterializeResult[None]:
    """Whether each answer is right, by the season's judge."""
    build = build_of(context, request)
    proved, folder, name = _finished(context, request, build)
    graded = grade_run(
        build.home,
        proved,
        folder,
        _judge(context, request, build),
        max_cost=request.max_cost,
        batches=request.batches,
        progress=progress_of(context, request, f"Grading {name}"),
    )
    counts = Counter(verdict.correct for verdict in graded.verdicts)
    return dg.MaterializeResult(
        metadata={
            "judge": graded.judge,
            "judge_agreement": graded.calibration.overall.agreement.value,
            "right": counts[True],
            "wrong": counts[False],
            "undecided": counts[None],
        }
    )


@dg.asset(partitions_def=SEASON_BY_AGENT, deps=[runs], group_name="grading", kinds={"duckdb"})
def sql_audits(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> dg.MaterializeResult[None]:
    """Whether each episode's SQL, replayed, gives the golden on both the warehouse and its twin."""
    proved, folder, name = _finished(context, request, build_of(context, request))
    audited = (is_audited(folder) and stored_audits(folder)) or audit_run(
        proved, folder, progress_of(context, request, f"Auditing {name}")
    )
    counts = Counter(audit.verified for audit in audited.audits)
    return dg.MaterializeResult(
        metadata={"verified": counts[True], "not_verified": counts[False], "not_auditable": counts[None]}
    )


@dg.asset(partitions_def=SEASON_BY_AGENT, deps=[runs], group_name="grading", kinds={"duckdb"})
def layer_scores(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> dg.MaterializeResult[None]:
    """The coverage and enrichment of the run's layer, if it has one. A failure to score it loses no run."""
    build = build_of(context, request)
    _, folder, name = _finished(context, request, build)
    run = folder.run()
    if run.layer and needs_score(build, run):
        score_frozen(build, run.layer, progress_of(context, request, f"Scoring the layer of {name}"))
    score = LayerStore(build.home, run.season).score(run.receipt.bank_version, run.layer) if run.layer else None
    # Not the failure's own words, which may name a trap.
    figures = dict(score.figures) if score and score.figures else {}
    return dg.MaterializeResult(metadata={"layer": run.semantic_layer, "scored": bool(figures), **figures})


@dg.asset(deps=[verdicts, sql_audits, layer_scores], group_name="leaderboard", kinds={"duckdb"})
def leaderboard(board: DuckDBResource) -> dg.MaterializeResult[None]:
    """`leaderboard.duckdb`: every run's score with its interval and receipt, recomputed from the run folders."""
    path = publish(Home.from_env())
    with board.get_connection() as database:
        rows = database.execute(
            """
            select format('| {} | {} | {} | {} | {} |', season, coalesce(rank::varchar, ''), agent,
                coalesce(format('{:.1f}% ({:.0f} to {:.0f})', 100 * accuracy, 100 * ci_low, 100 * ci_high), ''),
                coalesce(unranked_reason, ''))
            from leaderboard order by season, rank nulls last, accuracy desc
            """
        ).fetchall()
    table = ["| Season | Rank | Agent | Accuracy | Unranked because |", "|---" * 5 + "|", *(row for (row,) in rows)]
    return dg.MaterializeResult(
        metadata={
            "path": dg.MetadataValue.path(path),
            "dagster/row_count": len(rows),
            "board": dg.MetadataValue.md("\n".join(table)),
        }
    )


def board_resource(home: Home) -> DuckDBResource:
    return DuckDBResource(database=str(home.leaderboard), connection_config={"access_mode": "read_only"})


RUN_ASSETS = (runs, verdicts, sql_audits, layer_scores)
