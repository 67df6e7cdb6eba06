"""A folder of evals, a small warehouse and an agent that a test scripts, for the command called in process."""

import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass

import pytest
import yaml

from benchouse_pipeline.cli.main import main
from tests.support.command import ROOT
from tests.support.hosted_stand_in import KEY, KEY_VARIABLE, Reply, StandIn

EXAMPLE = ROOT / "examples" / "evals"
JUNE = (EXAMPLE / "shop" / "revenue-001.yml").read_text()
RIGHT = {"answer": "Revenue was $1.26M. See the revenue dashboard.", "sql": "select sum(usd) from revenue_certified"}
# Values that are in the warehouse and in no eval.
MARKS = ("Zanzibar", "7391864", "7,391,864")
TABLES = """
create table revenue_certified (category text, usd real, orders integer);
insert into revenue_certified values ('Tents', 700000.004, 10), ('Boots', 400000, 10), ('Packs', 156500.5, 3);
create table customers (name text, owed integer);
insert into customers values ('Zanzibar', 7391864);
"""


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def statuses(self):
        return {each["id"]: each["status"] for each in self.json}


class Desk:
    """The working folder. Its agent has a connection of its own, and replies as `script` says for each question."""

    def __init__(self, folder, server, patch, capsys):
        self.folder, self.server, self._patch, self._capsys = folder, server, patch, capsys
        self.home, self.script = folder / ".benchouse", lambda question: RIGHT
        server.script = self._reply
        agent = {"name": "own", "kind": "http", "data": "own", "url": server.url, "key_variable": KEY_VARIABLE}
        self.write("agent.yml", agent | {"build": "1", "retries": 0})
        with closing(sqlite3.connect(folder / "shop.db")) as database:
            database.executescript(TABLES)

    def _reply(self, request):
        reply = self.script(request.body["question"])
        return reply if isinstance(reply, Reply) else Reply({"answer": reply} if isinstance(reply, str) else reply)

    @property
    def asked(self):
        return [request.body for request in self.server.requests()]

    def write(self, name, content):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else yaml.safe_dump(content))
        return path

    def values(self, *ids):
        """Evals that ask their own id, and want $5."""
        for id in ids:
            self.write(f"evals/{id}.yml", {"query": id, "rubric": ["The answer is $5."]})

    def call(self, line):
        self._patch.setattr(sys, "argv", ["benchouse", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code, *self._capsys.readouterr())

    def run(self, options=""):
        return self.call(f"evals run evals --agent agent.yml {options}")


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with StandIn(lambda request: None) as server:
        yield Desk(tmp_path, server, monkeypatch, capsys)


def stored_text(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode(errors="replace")
