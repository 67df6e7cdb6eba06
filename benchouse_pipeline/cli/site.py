"""`benchouse site` and `benchouse view`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from benchouse_pipeline.cli.terminal import printable
from benchouse_pipeline.home import Home

app = typer.Typer(rich_markup_mode=None)


@app.command()
def site(out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier site.")]) -> None:
    """Build the public site: static files that work offline, with no question, golden or SQL."""
    from benchouse_pipeline.pages.site.build import build_site

    folder = out.expanduser()
    files = build_site(Home.from_env(), folder)
    print(f"Wrote {files:,} files. Open {printable(str(folder / 'index.html'))}")


@app.command()
def view(port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.")] = 0) -> None:
    """Read episodes beside their goldens and verdicts, in a browser.

    The viewer is private: it listens on this machine's loopback address, and serves nothing without the token in
    the address that it prints.
    """
    from benchouse_pipeline.evals.store import bank_of, eval_runs
    from benchouse_pipeline.pages.viewer.server import serve
    from benchouse_pipeline.pages.viewer.sources import RunSource, season_runs

    def announce(address: str) -> None:
        print("Open this address, and keep it from agents: it shows goldens. Ctrl-C stops it.", file=sys.stderr)
        print(address, flush=True)

    home = Home.from_env()
    serve([season_runs(home), RunSource("evals", lambda: eval_runs(home), bank_of)], port, announce)
