"""A dashboard's folder of drafts. Nothing in it is deleted, and only untouched drafts are rewritten."""

import re
from collections.abc import Collection
from itertools import count
from pathlib import Path
from typing import Literal

import yaml
from slugify import slugify

from benchouse_pipeline.evals.drafting.chart import Dashboard
from benchouse_pipeline.evals.drafting.questions import Question
from benchouse_pipeline.evals.files import SKIPPED_FOLDERS
from benchouse_pipeline.storage import Stored, built_aside, digest
from benchouse_pipeline.text import printable

LEDGER = ".drafts.json"
SKILL = "skill.md"
REVIEW = "# A draft. Check the question and the value against the dashboard, then delete the line 'draft: true'.\n"
# Windows keeps these names for devices.
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d")

Outcome = Literal["written", "refreshed", "unchanged", "edited"]


class Written(Stored):
    """What drafting has put in a folder."""

    dashboard: str
    # Each eval's id, by its question's key.
    ids: dict[str, str] = {}
    # A digest of what each file held when it was written, by name.
    files: dict[str, str] = {}


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


_Dumper.add_representer(str, _Dumper.represent_str)


def _slug(text: str, most: int) -> str:
    return slugify(text[:200], max_length=most)


def _digest(content: bytes) -> str:
    """A checkout may change line ends, and that is no edit."""
    return digest(content.replace(b"\r\n", b"\n"))


def one_line(text: str, most: int = 200) -> str:
    return " ".join(printable(text).split())[:most].strip()


class DraftFolder:
    def __init__(self, out: Path, dashboard: Dashboard) -> None:
        self._dashboard = dashboard
        self._bench = _slug(out.resolve().name, 30).replace("-", "_") or "evals"
        slug = _slug(dashboard.name, 50)
        apart = f"{slug or 'dashboard'}-{digest(dashboard.name)[:6]}"
        is_taken = (out / slug / LEDGER).exists() and Written.load(out / slug / LEDGER).dashboard != dashboard.name
        self.path = out / (
            apart if not slug or is_taken or slug in SKIPPED_FOLDERS or _RESERVED.fullmatch(slug) else slug
        )
        ledger = self.path / LEDGER
        written = Written.load(ledger) if ledger.exists() else Written(dashboard=dashboard.name)
        # The ledger is kept in git, so what it says may name no file outside the folder.
        self.ids = {key: name for key, name in written.ids.items() if re.fullmatch(r"[\w-]+", name)}
        self._files = dict(written.files)

    def file_of(self, key: str) -> Path:
        return self.path / f"{self.ids[key]}.yml"

    def other_evals(self) -> list[str]:
        """Those that were written by hand, or renamed."""
        return sorted({path.stem for path in self.path.glob("*.yml")} - set(self.ids.values()))

    def add(self, question: Question, taken_ids: Collection[str]) -> None:
        """Gives it an id that no eval has or, in this folder, has had."""
        names = (f"{self._bench}-{self.path.name}-{serial:03}" for serial in count(1))
        used = {*taken_ids, *self.ids.values(), *self.other_evals()}
        self.ids[question.key] = next(name for name in names if name not in used)

    def write_eval(self, question: Question) -> Outcome:
        chart, dashboard = question.chart, self._dashboard
        evidence = [f"the chart {chart.title!r} in {chart.source.name}"]
        if chart.read_by:
            evidence = [self._keep_image(chart.source), f"the chart {chart.title!r}, as read by {chart.read_by}"]
        fields = {
            "id": self.ids[question.key],
            "draft": True,
            "title": one_line(question.title),
            "dashboard": one_line(dashboard.name),
            "query": question.text,
            "rubric": question.rubric,
            "references": [dashboard.url] if dashboard.url else None,
            "sql": question.sql and f"{question.sql}\n",
            "evidence": [one_line(line, 500) for line in evidence],
        }
        left_out = "".join(f"# The question leaves out the filter: {one_line(each)}\n" for each in chart.filters)
        filled = {name: value for name, value in fields.items() if value}
        text = yaml.dump(filled, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)
        return self.write(self.file_of(question.key).name, (REVIEW + left_out + text).encode())

    def write(self, name: str, content: bytes) -> Outcome:
        path, wanted = self.path / name, _digest(content)
        held = _digest(path.read_bytes()) if path.is_file() else None
        if path.is_symlink() or path.is_dir() or held not in (None, self._files.get(name), wanted):
            return "edited"
        self._files[name] = wanted
        if held == wanted:
            return "unchanged"
        with built_aside(path) as aside:
            aside.write_bytes(content)
        return "refreshed" if held else "written"

    def save(self) -> None:
        Written(dashboard=self._dashboard.name, ids=self.ids, files=self._files).save(self.path / LEDGER)

    def _keep_image(self, image: Path) -> str:
        content = image.read_bytes()
        name = f"{_slug(image.stem, 40) or 'screenshot'}-{digest(content)}{image.suffix.lower()}"
        self.write(name, content)
        return name
