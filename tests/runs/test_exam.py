"""Trials, and runs without goldens or without a gateway."""

from collections import Counter
from types import SimpleNamespace

import pytest

from benchouse_pipeline.agents.controls import ControlSpec
from benchouse_pipeline.bank.questions import QuestionInfo
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.runs.episodes import amount_read
from benchouse_pipeline.runs.exam import Sample
from tests.support.toy_runs import scripted

FIVE = scripted(lambda task: "Five.", build="1.2")


class OpenQuestion(QuestionInfo):
    text: str = "How many?"

    def info(self):
        return QuestionInfo(**self.model_dump(exclude={"text"}))


QUESTIONS = [
    OpenQuestion(id=f"{tier}{n}", template=f"{tier}{min(n, 3)}", tier=tier, domain="sales", cluster="all")
    for tier, count in (("descriptive", 80), ("diagnostic", 15), ("prescriptive", 2))
    for n in range(count)
]


def test_a_sample_spreads_over_tiers_and_templates():
    chosen = Sample(10).of(QUESTIONS)
    assert Counter(q.tier for q in chosen) == {"descriptive": 4, "diagnostic": 4, "prescriptive": 2}
    assert len({q.template for q in chosen}) == 10
    assert Sample(10).of(QUESTIONS[::-1]) == chosen[::-1]
    assert Sample(None, ("Diagnostic",)).of(QUESTIONS) == QUESTIONS[80:95]
    assert Sample(1000).of(QUESTIONS) == QUESTIONS
    with pytest.raises(BadInput, match="--tier: unknown tier 'diagnostc'; did you mean 'diagnostic'"):
        Sample(1, ("diagnostc",)).of(QUESTIONS)


def test_a_trial_is_a_run_of_its_own_even_on_every_question(bench):
    short, whole, entry = (bench.run(FIVE, sample=sample) for sample in (Sample(2), Sample(6), None))
    assert [folder.run().purpose for folder in (short, whole, entry)] == ["trial", "trial", "entry"]
    assert {episode.question_id for episode in short.episodes()} == {q.id for q in short.run().questions}
    assert bench.season(repeats=3).run(FIVE, sample=Sample(2)).episode_count() == 2
    assert entry.run().receipt.agent_version == "1.2"


def test_a_run_needs_no_goldens_and_no_gateway(bench):
    versions = {"version": "1", "generator_version": "1", "warehouse_fingerprint": "1"}
    paper = SimpleNamespace(handbook="Today.", questions=QUESTIONS[:2], **versions)
    bench.proved = SimpleNamespace(season=bench.proved.season, bank=paper, asked=None)
    spec = bench.python_agent("""
        def answer(question, tools):
            try:
                tools.run_sql("select 1")
            except Exception as error:
                return f"{tools.handbook} {error}"
    """)
    episode = bench.episodes(spec, concurrency=1)[0]
    assert episode.answer.startswith("Today. There is no warehouse")
    assert (episode.unreported, episode.rows_read, episode.bytes_read) == (["sql", "trace"], None, None)
    with pytest.raises(BadInput, match="a control needs the goldens"):
        bench.run(ControlSpec(name="oracle"))


def test_rows_and_bytes_are_known_only_if_every_result_is():
    read = ToolCall(tool="run_sql", result=QueryResult(columns=["n"], rows=[[1], ["é"]]))
    failed, untold = ToolCall(tool="run_sql", error="No."), ToolCall(tool="run_sql", reported=True)
    assert amount_read([read, failed, read], ["trace"]) == (4, 24)
    assert amount_read([], []) == (0, 0)
    assert amount_read([read, untold], []) == amount_read([read], ["sql"]) == (None, None)
