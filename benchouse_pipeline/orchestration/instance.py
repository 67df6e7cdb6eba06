"""The Dagster instance that the UI and the commands share. Importing this does not import Dagster."""

import shutil
from pathlib import Path

from benchouse_pipeline.home import Home


def dagster_home(home: Home) -> Path:
    home.dagster.mkdir(parents=True, exist_ok=True)
    if not (home.dagster / "dagster.yaml").exists():
        shutil.copyfile(Path(__file__).with_name("dagster.yaml"), home.dagster / "dagster.yaml")
    return home.dagster
