"""The `anthropic` kind through the runner: gateway, prices, a cost cap, and every episode stored."""

from pathlib import Path

import anthropic  # noqa: F401 (No loop's imports are timed.)
from setting import CONCURRENCY, MODEL, QUESTIONS, WAREHOUSE, measure, write_warehouse

from benchouse_pipeline.agents.anthropic_agent import AnthropicSpec
from benchouse_pipeline.bank.goldens import NumberGolden
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Bank, Question
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.seasons import Season

REPEATS = 10

write_warehouse()
golden = NumberGolden(value=1049.5, unit="usd", tolerance=0)
kind = {"template": "average", "tier": "descriptive", "domain": "sales", "cluster": "average", "golden": golden}
questions = [Question(id=f"q{n}", text=text, **kind) for n, text in enumerate(QUESTIONS[::REPEATS])]
bank = Bank(
    season="speed", version="1", generator_version="1", warehouse_fingerprint="1", handbook="", questions=questions
)
proved = ProvedSeason(Season(id="speed", seed=1, repeats=REPEATS), bank, Path(WAREHOUSE), Path(WAREHOUSE))
spec = AnthropicSpec(name="analyst", kind="anthropic", model=MODEL)
assert spec.priced()
measure(
    lambda: run_agent(Home(Path("home").resolve()), proved, spec, concurrency=CONCURRENCY, max_cost=1e6, command=""),
    lambda folder: (episode.answer for episode in folder.episodes()),
)
