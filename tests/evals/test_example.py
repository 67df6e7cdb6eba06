import json
import os
import subprocess
from pathlib import Path
from sys import executable
from xml.etree import ElementTree

import pytest

from benchouse_pipeline.evals.criteria.offline import read_form
from benchouse_pipeline.evals.files import read_settings
from tests.support.command import ROOT, code_blocks
from tests.support.evals import JUNE, RIGHT

PAGE = "docs/evals.md"


@pytest.mark.integration
def test_the_example_runs_from_the_docs_with_no_key(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{Path(executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands = code_blocks(PAGE, "sh")[0].replace("\\\n", "").splitlines()
    ended = [
        subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
        for command in commands
    ]
    assert [each.returncode for each in ended] == [0, 0, 1, 0], [each.stderr for each in ended]
    assert "Evals: 5. Flagged: 0." in ended[1].stdout
    assert "0% to 100% on 5 evals" in ended[3].stdout
    assert ended[3].stdout.count("SQL verified") == 4
    assert ElementTree.parse(tmp_path / "evals.xml").getroot().get("failures") == "0"


def test_the_docs_show_what_is_read(tmp_path):
    eval, settings = code_blocks(PAGE, "yaml")
    (tmp_path / "suite.yml").write_text(settings)
    assert (eval, read_settings(tmp_path).cron) == (JUNE, "0 6 * * 1")
    forms = {"Value": "Value", "Top or bottom": "Label", "Table": "Tables", "Mention": "Mentions"}
    rows = [line[2:].split(" | ") for line in (ROOT / PAGE).read_text().splitlines()]
    examples = [(forms[row[0]], example) for row in rows if row[0] in forms for example in row[1].split("`")[1::2]]
    assert len(examples) == 10
    assert [(type(read_form(example)).__name__, example) for _, example in examples] == examples


@pytest.mark.integration
def test_a_program_with_its_own_connection_returns_its_own_trace(desk):
    desk.write("evals/june.yml", JUNE)
    desk.write("program/agent.yml", {"name": "program", "kind": "command", "command": "cat reply.json"})
    for reply, status in ((RIGHT, "passed"), ({"answer": RIGHT["answer"]}, "undecided")):
        desk.write("program/reply.json", json.dumps(reply))
        assert desk.call("evals run evals --agent program/agent.yml --json").statuses == {"shop-revenue-001": status}
