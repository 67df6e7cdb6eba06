"""Running agents on the toy season."""

from contextlib import nullcontext
from dataclasses import replace
from textwrap import dedent

from benchouse_pipeline.agents.interface import AgentSpec, fingerprint_of
from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.runner import run_agent
from tests.support.toy_season import toy_season


def scripted(answer, *, priced=False, **fields):
    """A vendor's agent as the runner sees one, where `answer(task)` does whatever a kind's module might."""

    class Scripted(AgentSpec):
        @property
        def isolation(self):
            return "remote"

        def priced(self):
            return priced

        def fingerprint(self):
            return fingerprint_of(self.settings())

        def start(self, venue):
            return nullcontext(answer)

    return Scripted(**{"name": "vendor", "kind": "scripted"} | fields)


class Bench:
    """A home, a toy season of one repeat, and a folder for agent files."""

    def __init__(self, folder, **season_fields):
        self.folder = folder
        self.home = Home(folder / "home")
        self.proved = toy_season(folder / "toy", **{"repeats": 1} | season_fields)

    def season(self, **fields):
        self.proved = replace(self.proved, season=self.proved.season.model_copy(update=fields))
        return self

    def bank(self, **fields):
        self.proved = replace(self.proved, bank=self.proved.bank.model_copy(update=fields))
        return self

    def first(self, count):
        return self.bank(questions=self.proved.bank.questions[:count])

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text))
        return path

    def python_agent(self, code):
        self.write("my_agent.py", code)
        return read_agent(self.write("mine.yml", "{name: mine, kind: python, entry: 'my_agent.py:answer'}"))

    def anthropic_agent(self, server, **fields):
        fields = {"name": "sonnet", "kind": "anthropic", "model": "claude-sonnet-4-6"} | fields
        return read_agent(self.write("sonnet.yml", str(fields | {"base_url": server.url})))

    def openai_agent(self, server, **fields):
        fields = {"name": "gpt", "kind": "openai", "model": "gpt-5", "base_url": server.url} | fields
        return read_agent(self.write("gpt.yml", str(fields)))

    def run(self, spec, **options):
        return run_agent(self.home, self.proved, spec, **{"command": "benchouse run toy"} | options)

    def episodes(self, spec, **options):
        """In the bank's order."""
        order = [question.id for question in self.proved.bank.questions]
        episodes = self.run(spec, **options).episodes()
        return sorted(episodes, key=lambda episode: (episode.repeat, order.index(episode.question_id)))

    def stored_text(self):
        return "".join(path.read_text() for path in self.home.root.rglob("*") if path.is_file())
