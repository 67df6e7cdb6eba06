"""What a run with a layer needs of a built season: the reference layer before it, and a score after it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.agents.layer_files import REFERENCE, layer_files
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.layer_store import LayerFigures, LayerRecord, LayerStore, StoredScore
from benchouse_pipeline.runs.records import Run, RunLayer

MAX_FAILURE_CHARACTERS = 500


def provide_reference(build: Build, spec: AgentSpec) -> None:
    """Stores it if the agent is entered with it: once for a build, so that no later release changes it."""
    if spec.layer == REFERENCE:
        store_reference(build, spec.format_of_layer)


def store_reference(build: Build, format_name: str) -> None:
    from benchouse_pipeline.builds.layers import reference_of
    from benchouse_pipeline.layers.export import export_layer

    store, version = LayerStore(build.home, build.season.id), build.proved().bank.version
    stored = store.reference(version, format_name)
    if stored and stored.layer and stored.bank_key == build.bank_key and store.has_copy(stored.layer.sha256):
        return
    with TemporaryDirectory(dir=build.private) as scratch:
        export_layer(reference_of(build).manifest, format_name, Path(scratch))
        layer = RunLayer(format=format_name, sha256=store.keep(layer_files(Path(scratch))), is_reference=True)
    store.add(LayerRecord(event="reference", layer=layer, bank_version=version, bank_key=build.bank_key))


def needs_score(build: Build, run: Run) -> bool:
    """An earlier failure is tried again. Only a commerce season has a reference to score against."""
    store = LayerStore(build.home, build.season.id)
    if not run.layer or build.season.suite != "commerce" or not store.has_copy(run.layer.sha256):
        return False
    return not _stands(store.score(run.receipt.bank_version, run.layer), build)


def score_frozen(build: Build, layer: RunLayer, progress: Progress = unwatched) -> StoredScore:
    """Once for each hash and build. A failure is stored and returned, so that it costs no run its place."""
    store, version = LayerStore(build.home, build.season.id), build.proved().bank.version
    path = store.score_file(version, layer)
    with FileLock(path.with_suffix(".lock")):
        if (score := store.score(version, layer)) and _stands(score, build):
            return score
        progress(0, 1)
        try:
            score = StoredScore(bank_key=build.bank_key, figures=_figures(build, store.copy_of(layer), layer.format))
        except Exception as error:
            score = StoredScore(bank_key=build.bank_key, failure=(str(error) or repr(error))[:MAX_FAILURE_CHARACTERS])
        score.save(path)
    progress(1, 1)
    return score


def _stands(score: StoredScore | None, build: Build) -> bool:
    return bool(score and score.figures and score.bank_key == build.bank_key)


def _figures(build: Build, folder: Path, format_name: str) -> LayerFigures:
    from benchouse_pipeline.builds.layers import reference_of
    from benchouse_pipeline.layers.scoring import score_layer

    score = score_layer(reference_of(build), folder, format_name)
    return LayerFigures(**dict(score) | {"unreadable": len(score.unreadable)})
