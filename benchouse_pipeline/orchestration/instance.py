"""The Dagster instance that the UI and the commands share. Importing this does not import Dagster."""

from pathlib import Path

import yaml

from benchouse_pipeline.home import Home
from benchouse_pipeline.storage import built_aside


def dagster_home(home: Home) -> Path:
    """Its settings are the operator's to edit. Any of ours that they lack is added, since some keep secrets out."""
    file = home.dagster / "dagster.yaml"
    shipped = Path(__file__).with_name(file.name).read_text("utf-8")
    present = file.read_text("utf-8") if file.exists() else ""
    chosen = yaml.safe_load(present) or {}
    if missing := {name: value for name, value in yaml.safe_load(shipped).items() if name not in chosen}:
        with built_aside(file) as aside:
            aside.write_text(f"{present}\n{yaml.safe_dump(missing)}" if chosen else shipped, "utf-8")
    return home.dagster
