"""A built season's manifest of atoms. It is stored with the bank, so it is frozen with the season."""

import re
from pathlib import Path

import duckdb

from benchouse_pipeline.bank.facts import reference_facts
from benchouse_pipeline.bank.project import Project, compiled_manifest, literal
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.sources import outline
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.layers.manifest import Manifest, derive_manifest
from benchouse_pipeline.layers.reference import Reference
from benchouse_pipeline.seasons import Season


def check_has_layers(season: Season) -> None:
    if season.suite != "commerce":
        raise BadInput(f"season {season.id}: suite: only a commerce season has a reference layer, not {season.suite}")


def _manifest_file(build: Build) -> Path:
    return build.bank.with_name("atoms.json")


def _derive(build: Build) -> Manifest:
    """From the build's own files, since a later release may draw other traps from the same seed."""
    compiled = compiled_manifest(build.home)
    sql = "".join(model.sql for model in Project.read(compiled).models.values())
    names = sorted(set(re.findall(r"season_parameter\('(\w+)'\)", sql)))
    with duckdb.connect() as database:
        database.execute(f"attach {literal(str(build.reference))} as built (read_only); use built")
        values = database.execute(
            "select name, season_parameter(name) from unnest(?) as names(name)", [names]
        ).fetchall()
    return derive_manifest(compiled, {name: value for name, value in values if value is not None}, outline(build).traps)


def save_manifest(build: Build) -> None:
    """For the stage that proves a bank, while the dbt project is still the one that it was built with."""
    _derive(build).save(_manifest_file(build))


def _gives_stored_facts(manifest: Manifest, build: Build) -> bool:
    with reference_facts(manifest.project, {}, build.warehouse) as facts:
        facts.database.execute(f"attach {literal(str(build.reference))} as built (read_only)")
        for name in (model.name for model in manifest.models if model.layer == "reference"):
            facts.need(name)
            digest = "select count(*), sum(hash(row(*columns(*)))::hugeint) from {}"
            now, then = (facts.database.execute(digest.format(table)).fetchall() for table in (name, f"built.{name}"))
            if now != then:
                return False
    return True


def _manifest_of_earlier_release(build: Build) -> Manifest:
    """The first release stored none. Today's project stands in for its own if it gives the very same facts."""
    try:
        manifest = _derive(build)
        if _gives_stored_facts(manifest, build):
            manifest.save(_manifest_file(build))
            return manifest
    except (duckdb.Error, CheckFailed):
        pass
    raise CheckFailed(
        f"season {build.season.id} was built by Benchouse {build.proved().bank.generator_version}, which stored no "
        f"manifest, and today's models do not give the facts in {build.reference}; start a new season to use layers"
    )


def reference_of(build: Build) -> Reference:
    """What layers are exported from and scored against. The season must be built and proved."""
    check_has_layers(build.season)
    proved, path = build.proved(), _manifest_file(build)
    manifest = Manifest.load(path) if path.exists() else _manifest_of_earlier_release(build)
    return Reference(manifest, proved.warehouse, proved.twin, build.bank.with_name("layer_cache"))
