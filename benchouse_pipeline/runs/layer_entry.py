"""Entering an agent with a layer: freezing it, and opening the frozen copy."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.agents.layer_files import REFERENCE, layer_files, layer_hash
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.exam import Exam
from benchouse_pipeline.runs.layer_rules import Entrant, Entrants
from benchouse_pipeline.runs.layer_store import LayerRecord, LayerStore
from benchouse_pipeline.runs.records import RunLayer
from benchouse_pipeline.season_state import terms_of
from benchouse_pipeline.seasons import Season

if TYPE_CHECKING:
    from benchouse_pipeline.agents.layer_tools import ServedLayer


def entrant_now(home: Home, season: Season, name: str) -> Entrant:
    return Entrants.of(LayerStore(home, season.id), terms_of(season)).named(name)


def freeze(home: Home, season: Season, entrant: str, path: Path, format_name: str, *, by_command: bool) -> RunLayer:
    """Stores a copy and adds a record, unless the last record says the same. A late layer is frozen too."""
    from benchouse_pipeline.layers.formats import find_format

    store, known = LayerStore(home, season.id), entrant_now(home, season, entrant)
    if season.onboarding_limit and not known.onboarded_at:
        raise BadInput(
            f"season {season.id}: onboarding_hours: a layer is timed from its entrant's onboarding, and {entrant!r} "
            f"has had none; first run 'benchouse layer onboard {season.id} --entrant NAME --out DIR'"
        )
    files = layer_files(path)
    layer = RunLayer(format=format_name, sha256=layer_hash(files))
    same = [record for record in known.freezes if record.layer == layer]
    if not same:
        # A wrong folder or format must not use up the entrant's one layer.
        find_format(format_name).read(path)
    store.keep(files)
    if not (same and same[-1] == known.records[-1] and same[-1].by_command >= by_command):
        store.add(LayerRecord(event="frozen", entrant=entrant, layer=layer, by_command=by_command))
    return layer


def enter_layer(home: Home, exam: Exam, spec: AgentSpec) -> RunLayer | None:
    """The layer of a run that is about to begin. Raises BadInput if the agent could not use it."""
    if spec.layer is None:
        return None
    where, store = f"agent {spec.name}: layer", LayerStore(home, exam.season.id)
    if spec.queries_layer and (exam.asked is None or exam.asked.engine != "duckdb"):
        raise BadInput(f"{where}: its metrics can be queried only on a DuckDB warehouse")
    if spec.layer == REFERENCE:
        if not (stored := store.reference(exam.bank.version, spec.format_of_layer)):
            raise BadInput(f"{where}: a pack or a folder of evals has no reference layer; give a folder of your own")
        return stored.layer
    path = Path(spec.layer)
    if layer_hash(layer_files(path)) != spec.layer_sha256:
        raise BadInput(f"{where}: {path} changed after the agent's file was read; start again")
    if spec.queries_layer:
        _opened(path, spec.layer_sha256)
    return freeze(home, exam.season, spec.entrant or spec.name, path, spec.format_of_layer, by_command=False)


def served_layer(home: Home, season_id: str, spec: AgentSpec, layer: RunLayer | None) -> "ServedLayer | None":
    """The engine on the frozen copy, for an agent that queries one."""
    if not (layer and spec.queries_layer):
        return None
    return _opened(LayerStore(home, season_id).copy_of(layer), layer.sha256)


@lru_cache(maxsize=8)
def _opened(folder: Path, sha256: str) -> "ServedLayer":
    # MetricFlow takes a second to import.
    from benchouse_pipeline.agents.layer_tools import ServedLayer

    return ServedLayer(folder)
