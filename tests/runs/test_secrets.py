import traceback

import pytest

from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.agents.secrets import Secrets
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.runs.records import Episode
from tests.support.toy_runs import scripted

KEY = "vendor-0123456789"


def test_a_listed_variable_is_hidden_whatever_it_is_called(bench, monkeypatch):
    monkeypatch.setenv("PLAIN", "opensesame")
    monkeypatch.setenv("DEBUG", "1")
    bench.python_agent("import os\ndef answer(question, tools): return os.environ['PLAIN'] + ' and 1'")
    spec = read_agent(bench.write("a.yml", "{name: a, kind: python, entry: 'my_agent.py:answer', env: [PLAIN, DEBUG]}"))
    [episode] = bench.first(1).episodes(spec, command="run opensesame postgresql://me:pw@db/shop")
    assert episode.answer == "[key] and 1"
    assert "run [key] postgresql://me:[key]@db/shop" in bench.stored_text()


def test_a_warehouses_password_is_hidden_and_the_record_stays_whole():
    secrets = Secrets(addresses=["postgresql://me:postgres@db/a", "postgresql://db/a?password=open%2Fsesame"])
    result = QueryResult(columns=["c"], rows=[[{"tool": "open/sesame", "open%2Fsesame": 1}]])
    episode = Episode(
        question_id="postgres",
        repeat=1,
        outcome="answered",
        answer="It is postgres.",
        trace=[ToolCall(tool="run_sql", dialect="postgres", result=result)],
    )
    stored = Episode.model_validate_json(secrets.safe_json(episode))
    assert (stored.question_id, stored.answer, stored.trace[0].dialect) == ("postgres", "It is [key].", "postgres")
    assert stored.trace[0].result.rows == [[{"tool": "[key]", "[key]": 1}]]


@pytest.mark.parametrize("kind", [CheckFailed, BadInput, KeyError])
def test_no_error_carries_a_key_out_to_a_log(bench, monkeypatch, kind):
    def fails(task):
        raise kind(f"refused {KEY}") from ValueError(KEY)

    monkeypatch.setenv("VENDOR_API_KEY", KEY)
    with pytest.raises(Exception, match=r"refused \[key\]") as caught:
        bench.run(scripted(fails))
    assert caught.value.__context__ is caught.value.__cause__ is None
    assert KEY not in "".join(traceback.format_exception(caught.value))
