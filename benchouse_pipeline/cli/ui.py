"""`benchouse ui`."""

import os
import sys
from typing import Annotated

import typer

from benchouse_pipeline.home import SHIPPED, Home
from benchouse_pipeline.orchestration.instance import dagster_home


def ui(port: Annotated[int, typer.Option(min=1, max=65535)] = 3000) -> None:
    """Start the Dagster UI and its daemon, on this machine's loopback address."""
    home = Home.from_env()
    environment = os.environ | {"BENCHOUSE_HOME": str(home.root), "DAGSTER_HOME": str(dagster_home(home))}
    serve = ["dev", "--workspace", str(SHIPPED / "workspace.yaml"), "--host", "127.0.0.1", "--port", str(port)]
    print(f"Starting Dagster at http://127.0.0.1:{port} (Ctrl-C stops it)", file=sys.stderr)
    os.execve(sys.executable, [sys.executable, "-m", "dagster", *serve, "--log-level", "warning"], environment)
