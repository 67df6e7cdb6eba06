"""Running at home: packs, run files, and checking a receipt."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from benchouse_pipeline.cli.onboarding import checked_entrant
from benchouse_pipeline.cli.run_names import RunName
from benchouse_pipeline.cli.terminal import AsJson, Batches, MaxCost, MaxEpisodes, SeasonId, print_json, progress_bars
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home

app = typer.Typer(rich_markup_mode=None)
pack = typer.Typer(help="A season without its answers, to run at home.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(pack, name="pack")

RunFile = Annotated[Path, typer.Option(metavar="FILE", help="The run file to write, such as mine.run.gz.")]


@pack.command("export")
def export_pack(
    season_id: SeasonId,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    entrant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who gets it. Needed where onboarding has a time limit.")
    ] = None,
) -> None:
    """For the operator: write a built season's warehouse, handbook and questions, and nothing else."""
    from benchouse_pipeline.builds.layout import Build
    from benchouse_pipeline.exchange.packs import write_pack
    from benchouse_pipeline.runs.layer_store import LayerRecord, LayerStore
    from benchouse_pipeline.seasons import find_season

    home, season, name = Home.from_env(), find_season(season_id), checked_entrant(entrant) if entrant else None
    if season.onboarding_limit and season.suite == "commerce" and not name:
        # Unnamed, it would count as seen by every entrant who later sends a run.
        raise BadInput(f"--entrant: season {season.id} ranks no layer frozen after a pack, so say who gets this one")
    written = write_pack(Build.of(home, season).proved(), out)
    LayerStore(home, season.id).add(LayerRecord(event="pack", entrant=name))
    print(f"Wrote {out}: {len(written.questions)} questions of bank {written.version}, without their answers.")
    print(f"A vendor runs it with: benchouse pack run {shlex.quote(out.name)} --agent FILE --out mine.run.gz")


@pack.command("run")
def run_pack(
    folder: Annotated[Path, typer.Argument(metavar="PACK", help="The folder that the operator sent.")],
    agent: Annotated[Path, typer.Option(metavar="FILE", help="An agent file.")],
    out: RunFile,
    concurrency: Annotated[int | None, typer.Option(min=1, max=256, help="Episodes at once. By default 8.")] = None,
    max_cost: MaxCost = None,
    max_episodes: MaxEpisodes = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start another run, even if one is finished.")] = False,
) -> None:
    """For a vendor: run an agent on a pack, and write the file to send back. The same call again resumes."""
    from benchouse_pipeline.agents.registry import read_agent
    from benchouse_pipeline.exchange.packs import open_pack
    from benchouse_pipeline.exchange.run_file import check_target, write_run_file
    from benchouse_pipeline.runs.runner import run_agent

    spec, exam = read_agent(agent.expanduser()), open_pack(folder)
    check_target(out)
    # A home of their own, since these runs can never be graded and belong on no board here.
    home = Home(Home.from_env().root / "packs")
    with progress_bars() as watcher:
        run = run_agent(
            home,
            exam,
            spec,
            concurrency=concurrency,
            max_cost=max_cost,
            max_episodes=max_episodes,
            fresh=fresh,
            command=shlex.join(["benchouse", *sys.argv[1:]]),
            progress=watcher(f"Asking {spec.name}"),
        )
    answered = sum(episode.outcome == "answered" for episode in run.episodes())
    write_run_file(run, out)
    print(f"{spec.name} answered in {answered} of {run.episode_count()} episodes: see {run.episodes_file}")
    print(f"Wrote {out}. Send it to the operator, who grades it.")


@app.command("export-run")
def export_run(run: RunName, out: RunFile) -> None:
    """For a vendor: write a finished run as one file, for the season's operator to import."""
    from benchouse_pipeline.board.naming import find_run
    from benchouse_pipeline.exchange.run_file import write_run_file

    folder = find_run(Home.from_env(), run)
    write_run_file(folder, out)
    print(f"Wrote run {folder.path.name} to {out}. Send it to the operator, who grades it again.")


@app.command("import-run")
def import_run(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file from export-run or pack run.")],
    entrant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who sent it. Needed where the season caps attempts.")
    ] = None,
    max_cost: MaxCost = None,
    batches: Batches = False,
    as_json: AsJson = False,
) -> None:
    """For the operator: validate a vendor's run, audit and grade it here, and show it as self-reported.

    The same call again adds nothing, and finishes grading that a cap stopped.
    """
    from rich.console import Console

    from benchouse_pipeline.board.printing import print_run_summary, run_row
    from benchouse_pipeline.board.publish import publish
    from benchouse_pipeline.builds.layer_use import needs_score, score_frozen, store_reference
    from benchouse_pipeline.builds.layout import Build
    from benchouse_pipeline.exchange import importing
    from benchouse_pipeline.exchange.run_file import read_header
    from benchouse_pipeline.seasons import find_season

    home, header = Home.from_env(), read_header(file)
    build = Build.of(home, find_season(header.season))
    proved = build.proved()
    if header.layer and header.layer.is_reference and build.season.suite == "commerce":
        store_reference(build, header.layer.format)
    with progress_bars() as watcher:
        folder, is_new = importing.import_run(
            home, proved, file, entrant=entrant, max_cost=max_cost, progress=watcher("Replaying its queries")
        )
        try:
            importing.score_import(
                home, proved, folder, max_cost=max_cost, batches=batches, progress=watcher("Grading")
            )
            if (run := folder.run()).layer and needs_score(build, run):
                score_frozen(build, run.layer, watcher("Scoring its layer"))
        finally:
            publish(home)
    if as_json:
        return print_json(run_row(home, folder.path.name, proved.season.judge) | {"new": is_new})
    print("Imported, as self-reported." if is_new else "This run had been imported already, so none was added.")
    return print_run_summary(home, Console(), folder.path.name, proved.season.judge)


@app.command()
def verify(
    receipt: Annotated[str, typer.Argument(metavar="RECEIPT", help="A receipt file from the site, or a run.")],
    seed: Annotated[int | None, typer.Option(help="A sealed season's revealed seed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild a receipt's warehouse from its seed in a scratch folder, and check the fingerprint."""
    from benchouse_pipeline.board.naming import find_run
    from benchouse_pipeline.exchange import verification

    home, path = Home.from_env(), Path(receipt).expanduser()
    if path.is_file():
        claim = verification.read_claim(path)
    elif path.suffix.lower() == ".json":
        raise BadInput(f"{path}: no such file")
    else:
        claim = verification.claim_of(find_run(home, receipt).run())
    with progress_bars() as watcher:
        found = verification.verify(home, claim, seed, watcher("Rebuilding the warehouse"))
    if as_json:
        print_json(found.model_dump())
    if not found.matches:
        raise CheckFailed(found.account())
    if not as_json:
        print(found.account())
