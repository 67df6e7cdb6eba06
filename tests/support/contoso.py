"""Contoso seasons built in this process, and scripted agents to run on them."""

from collections import Counter
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Field

from benchouse_pipeline.agents.controls import ControlSpec
from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.builds.proving import build_bank
from benchouse_pipeline.builds.sources import build_twin, build_warehouse
from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.home import SHIPPED, Home
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.seasons import read_season

SEASON = read_season(SHIPPED / "seasons" / "contoso-2026.1.yml")


def built(home, **changes):
    build = Build.latest(home, SEASON.model_copy(update=changes))
    build_warehouse(build)
    build_twin(build)
    assert not any(proof.faults for proof in build_bank(build))
    return build


@cache
def _shipped():
    folder = TemporaryDirectory(prefix="benchouse-contoso-")
    return folder, built(Home(Path(folder.name)))


def shipped():
    """`contoso-2026.1`, built once for each test process. Copy it before changing anything."""
    return _shipped()[1]


def only(proved, *templates):
    """With one task of each of these templates."""
    first = {question.template: question for question in reversed(proved.bank.questions)}
    return replace(proved, bank=proved.bank.model_copy(update={"questions": [first[name] for name in templates]}))


class Scripted(AgentSpec):
    """No control: it gets the question's text alone, and can be ranked."""

    name: str = "scripted"
    kind: str = "python"
    script: Callable = Field(exclude=True)

    def fingerprint(self):
        return self.script.__qualname__

    @contextmanager
    def start(self, venue):
        yield self.script


def graded(home, proved, agent, repeats=1):
    """The run's folder and its verdicts. `agent` is a control's name, or a function of the task."""
    spec = ControlSpec(name=agent) if isinstance(agent, str) else Scripted(script=agent)
    folder = run_agent(home, proved, spec, repeats=repeats, command="test")
    return folder, grade_run(home, proved, folder, "offline").verdicts


def passes(verdicts):
    """How many episodes passed each dimension, and all that apply."""
    passed = Counter(name for verdict in verdicts for name, held in verdict.dimensions.items() if held)
    return dict(passed) | {"all": sum(verdict.correct is True for verdict in verdicts)}
