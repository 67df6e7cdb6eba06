"""Running an agent on a folder of evals, for the command and for Dagster alike."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchouse_pipeline.agents.controls import CONTROLS, ControlSpec
from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.agents.registry import find_agent
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.evals.baseline import changes_since, read_baseline
from benchouse_pipeline.evals.checking import Checked, checked
from benchouse_pipeline.evals.grading import Grader, store_grades
from benchouse_pipeline.evals.report import Report
from benchouse_pipeline.evals.scores import results_of
from benchouse_pipeline.evals.store import EvalsHome, bank_file
from benchouse_pipeline.evals.suite import Suite, suite_name, suite_of
from benchouse_pipeline.grading.judges import OFFLINE, find_judge
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.bill import Bill
from benchouse_pipeline.runs.identity import Series
from benchouse_pipeline.runs.runner import RunIncomplete, RunInterrupted, check_series, check_start, run_agent
from benchouse_pipeline.runs.store import RunFolder

# The one control that needs no golden. Every eval should fail it.
SILENT = "silent"


@dataclass(frozen=True)
class Order:
    """What to run. `warehouse` may hold a password, so it is never shown."""

    path: Path
    agent: str
    warehouse: str | None = None
    skills: tuple[Path, ...] = ()
    judge: str = OFFLINE
    repeats: int = 3
    concurrency: int | None = None
    max_cost: float | None = None
    max_episodes: int | None = None
    resume: bool = False
    baseline: Path | None = None
    threshold: float | None = None
    rows_to_judge: bool = False

    def __repr__(self) -> str:
        return f"Order({self.path}, {self.agent})"


@dataclass
class Cost:
    """What the run has cost so far, for a progress line that is set up before the run is."""

    bill: Bill | None = None

    def __call__(self) -> str:
        return self.bill.described() if self.bill else ""


def run_evals(
    home: Home, order: Order, watcher: Callable[[str], Progress] = lambda _: unwatched, cost: Cost | None = None
) -> Report:
    """Raises BadInput, with every fault, before anything is spent. An outage or a cap is told in the report."""
    home, cost = EvalsHome(home.root), cost or Cost()
    with checked(order.path, order.warehouse) as found:
        suite = suite_of(found.folder, found.gateway.warehouse if found.gateway else None, found.guides(order.skills))
        spec = found.attempt(lambda: _agent(order, suite, found))
        judge = partial(find_judge, order.judge, home, suite.season, max_cost=order.max_cost)
        found.attempt(judge)
        baseline = (path := order.baseline) and found.attempt(lambda: read_baseline(path, order.judge))
        if spec:
            found.attempt(lambda: _check_start(home, order, suite, spec))
        found.require_sound()
        assert spec
        cost.bill = Bill(home, suite.season.id)
        cost.bill.add(Series.of(home, suite, spec, order.repeats), fresh=not order.resume)
        folder, stop = _ask(home, order, suite, spec, watcher(f"Asking {spec.name}"))
        suite.bank.save(bank_file(folder))
        evals = {file.eval.id: file.eval for file in found.folder.files}
        grader = Grader(evals, found.references, found.gateway, judge(run_id=folder.path.name), order.rows_to_judge)
        grades = grader.grade(folder, watcher("Grading"))
    store_grades(folder, order.judge, grades)
    results = results_of(found.folder.files, grades, order.repeats)
    return Report(
        suite=suite_name(found.folder),
        run_id=folder.path.name,
        agent=spec.name,
        judge=order.judge,
        results=results,
        changes=changes_since(baseline, results) if baseline else None,
        threshold=order.threshold,
        stop=stop or grader.stop,
        cost=cost(),
    )


def _agent(order: Order, suite: Suite, found: Checked) -> AgentSpec:
    name = order.agent.lower()
    if name == SILENT:
        if order.warehouse is None:
            raise BadInput(f"--agent {SILENT}: give --warehouse too, since it has no connection of its own")
        return ControlSpec(name=SILENT)
    if name in CONTROLS or not (Path(name).suffix or "/" in name):
        raise BadInput(f"--agent: give an agent's YAML file, or {SILENT!r}, not {order.agent!r}")
    spec = find_agent(order.agent, suite.season, check=False)
    if spec.kind == "command" and spec.isolation != "none":
        _require_evals_hidden(spec, found)
    return spec


def _require_evals_hidden(spec: AgentSpec, found: Checked) -> None:
    """A program's sandbox is shown its own folder, which must not hold the answers."""
    from benchouse_pipeline.agents.command_agent import CommandSpec
    from benchouse_pipeline.agents.command_files import ProgramFiles

    assert isinstance(spec, CommandSpec)
    evals = dict.fromkeys((file.path.resolve() for file in found.folder.files), "the evals")
    try:
        ProgramFiles(spec.folder, spec.files).require_apart(evals)
    except ValueError as error:
        raise BadInput(f"agent {spec.name}: files: {error}") from None


def _check_start(home: Home, order: Order, suite: Suite, spec: AgentSpec) -> None:
    series = Series.of(home, suite, spec, order.repeats)
    if order.resume and series.finished():
        return
    # A warehouse that would not open has been told of already.
    if suite.asked or order.warehouse is None:
        check_series(series, fresh=not order.resume)
    check_start(suite.season, spec, order.max_cost, order.max_episodes)


def _ask(home: Home, order: Order, suite: Suite, spec: AgentSpec, progress: Progress) -> tuple[RunFolder, str | None]:
    """The run, and why it stopped short if it did."""
    try:
        folder = run_agent(
            home,
            suite,
            spec,
            repeats=order.repeats,
            concurrency=order.concurrency,
            max_cost=order.max_cost,
            max_episodes=order.max_episodes,
            fresh=not order.resume,
            command=_command(order, suite),
            progress=progress,
        )
    except RunInterrupted as stop:
        suite.bank.save(bank_file(stop.folder))
        raise CheckFailed(f"{stop}; --resume goes on with it") from None
    except RunIncomplete as stop:
        return stop.folder, stop.cause
    return folder, None


def _command(order: Order, suite: Suite) -> str:
    """Put together anew, since what was typed may hold a password."""
    words = ["benchouse", "evals", "run", order.path, "--agent", order.agent, "--judge", order.judge]
    words += ["--repeats", order.repeats, *(["--warehouse", suite.asked.label] if suite.asked else [])]
    return shlex.join(map(str, [*words, *(word for skill in order.skills for word in ("--skill", skill))]))
