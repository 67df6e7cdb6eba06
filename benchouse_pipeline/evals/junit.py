"""JUnit XML. A wrong answer is a failure, and whatever kept an eval from a verdict is an error."""

from collections.abc import Iterable
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, TestCase, TestSuite

from benchouse_pipeline.evals.printing import criterion_lines
from benchouse_pipeline.evals.report import Report
from benchouse_pipeline.evals.scores import EvalResult, by_dashboard
from benchouse_pipeline.storage import built_aside
from benchouse_pipeline.text import printable

_MESSAGES = {
    "wrong": "a wrong answer",
    "undecided": "a criterion is undecided",
    "incomplete": "an outage or a cap stopped the run; --resume finishes it",
}


def write_junit(path: Path, report: Report, *, with_rows: bool) -> None:
    groups = by_dashboard(report.results).items()
    _write(path, report.suite, {name: [_case(each, name, with_rows) for each in results] for name, results in groups})


def write_refusal(path: Path, kind: str, faults: Iterable[str]) -> None:
    """For a run that gave no report, so that CI shows the cause and not an earlier run's file."""
    cases = []
    for fault in map(printable, faults):
        cases.append(case := TestCase(fault, "evals"))
        case.result = [Error(fault, kind)]
    _write(path, "evals", {"evals": cases})


def _case(result: EvalResult, dashboard: str, with_rows: bool) -> TestCase:
    case = TestCase(result.id, dashboard, round(sum(grade.seconds for grade in result.grades), 3))
    # XML cannot hold a control character.
    details = "\n".join(map(printable, criterion_lines(result, with_rows=with_rows)))
    if result.status == "passed":
        case.system_out = "Inconsistent across repeats.\n" * result.inconsistent + details
    else:
        problem = (Failure if result.status == "wrong" else Error)(_MESSAGES[result.status], result.status)
        problem.text = details
        case.result = [problem]
    return case


def _write(path: Path, name: str, groups: dict[str, list[TestCase]]) -> None:
    xml = JUnitXml(name)
    for title, cases in groups.items():
        suite = TestSuite(title)
        suite.add_testcases(cases)
        xml.add_testsuite(suite)
    xml.update_statistics()  # type: ignore[no-untyped-call]
    with built_aside(path) as aside:
        xml.write(str(aside))
