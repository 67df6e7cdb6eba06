"""How commands take the name of a run."""

from typing import Annotated

import typer

RUN_HELP = "A run's id or the start of it, SEASON/AGENT for its newest run, or SEASON/AGENT~1 for the one before."
RunName = Annotated[str, typer.Argument(metavar="RUN", help=RUN_HELP)]
