"""`command` agents on the toy season."""

import json
import re
from contextlib import suppress
from pathlib import Path

from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.grading.grade import grade_run
from benchouse_pipeline.grading.records import quadrant
from benchouse_pipeline.grading.sql_audit.audit import audit_run
from tests.support.anthropic_stand_in import says
from tests.support.toy_runs import Bench

FIGURE = r"\d\d+(\.\d+)?"


class ProgramBench(Bench):
    def program(self, code, script="agent.py", place="vendor", **fields):
        """An agent whose folder holds `code`. A field that is None is left out."""
        self.write(f"{place}/{script}", code)
        fields = {"name": "mine", "kind": "command", "command": f"python {script}", "retries": 0} | fields
        return read_agent(self.write(f"{place}/agent.yml", json.dumps(fields)))

    def shell(self, code, **fields):
        return self.program(code, "agent.sh", **{"command": "sh agent.sh"} | fields)

    def function(self, code, **fields):
        return self.program(code, **{"command": None, "entry": "agent.py:answer"} | fields)

    def episode(self, spec):
        (episode,) = self.first(1).episodes(spec)
        return episode


def processes_with(word):
    """Those that have `word` as an argument."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [file.parent.name] * (word.encode() in file.read_bytes().split(b"\0"))
    return found


def oracle_script(proved, asks, last=says):
    """A model that runs the question's reference SQL through `asks`, then repeats the figure that came back."""

    def script(request):
        if len(request["messages"]) == 1:
            asked = json.dumps(request["messages"])
            return asks(next(question.reference_sql for question in proved.bank.questions if question.text in asked))
        result = json.dumps(request["messages"][-1]["content"][0]["content"])
        return last(f"It comes to {re.search(FIGURE, result.partition('value')[2])[0]}.")

    return script


def graded(bench, folder):
    """Each episode's verdict by the offline judge, and its quadrant."""
    verdicts = grade_run(bench.home, bench.proved, folder, "offline").verdicts
    audits = {audit.question_id: audit.verified for audit in audit_run(bench.proved, folder).audits}
    return [(verdict.correct, quadrant(verdict.correct, audits[verdict.question_id])) for verdict in verdicts]
