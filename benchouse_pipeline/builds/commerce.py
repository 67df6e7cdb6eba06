"""The commerce suite's part in a build."""

from pathlib import Path

from benchouse_pipeline.bank.assembly import assemble
from benchouse_pipeline.bank.handbook import handbook
from benchouse_pipeline.bank.project import Project, compiled_manifest
from benchouse_pipeline.bank.templates import load_templates
from benchouse_pipeline.bank.workbench import Draw, Workbench
from benchouse_pipeline.builds.layers import save_manifest
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.sources import season_plan
from benchouse_pipeline.builds.suites import Assembled, Story, Suite
from benchouse_pipeline.progress import Progress
from benchouse_pipeline.sources.fingerprint import Contents, read_contents
from benchouse_pipeline.sources.warehouse import write_warehouse
from benchouse_pipeline.universe.ledger.store import Ledger


class Commerce(Suite):
    edition = "v1"
    needs_dbt = True

    def write_ledger(self, build: Build, folder: Path, *, is_twin: bool = False) -> Story:
        plan = season_plan(build)
        plan.write_ledger(folder, is_twin=is_twin)
        incidents = [incident.kind.name for incident in plan.story.incidents]
        return Story(company=plan.company.name, traps=list(plan.traps), incidents=incidents)

    def write_warehouse(
        self, build: Build, ledger: Ledger, path: Path, progress: Progress, *, is_twin: bool = False
    ) -> dict[str, float]:
        return write_warehouse(path, season_plan(build).landing(ledger, is_twin=is_twin), progress)

    def contents(self, warehouse: Path) -> Contents:
        return read_contents(warehouse)

    def check(self, build: Build) -> None:
        if build.season.templates:
            load_templates(Project.read(compiled_manifest(build.home)), build.season.templates)

    def assemble(self, build: Build, progress: Progress) -> Assembled:
        build.require(**{"reference layer": build.reference})
        assembled = self._assemble(build, build.reference, progress)
        save_manifest(build)
        return assembled

    def assemble_again(self, build: Build, progress: Progress) -> Assembled:
        return self._assemble(build, None, progress)

    def _assemble(self, build: Build, reference: Path | None, progress: Progress) -> Assembled:
        plan, season = season_plan(build), build.season
        project, templates = load_templates(Project.read(compiled_manifest(build.home)), season.templates)
        main = Draw(Ledger(build.ledger), build.warehouse, reference)
        twin = Draw(Ledger(build.twin / build.ledger.name), build.twin / build.warehouse.name)
        questions, proofs = assemble(season, Workbench(plan, project, templates, main, twin), progress)
        return Assembled(questions, proofs, handbook(plan.company))

    def picture(self, build: Build) -> bytes:
        from benchouse_pipeline.universe.plot import plot_business

        plan = season_plan(build)
        return plot_business(plan.company, plan.story, Ledger(build.ledger))
