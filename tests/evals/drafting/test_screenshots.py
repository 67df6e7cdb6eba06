"""Screenshots, through the real SDK and a stand-in that plays the model."""

import base64
import json

import pytest
from PIL import Image

from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, fails, says
from tests.support.drafting import evals_in, total

MODEL = "--model claude-sonnet-4-6"
ROWS = [["Web", "$1.25M"], ["Shop", "$310.5K"], ["App", "$98.2K"]]
CHART = {"title": "Revenue by channel", "period": "2026-05-01 to 2026-05-31", "filters": ["Region: West"]}
CHART |= {"columns": ["Channel", "Revenue"], "rows": ROWS}


def transcript(*charts):
    return lambda request: says(json.dumps({"dashboard": "Trading", "charts": charts}))


@pytest.fixture
def claude(desk, monkeypatch):
    for name, colour in (("a.png", "red"), ("b.png", "blue")):
        Image.new("RGB", (40, 30), colour).save(desk.folder / name)
    with AnthropicStandIn(transcript(CHART)) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield server


def test_the_image_is_sent_once_and_kept_as_evidence(desk, claude):
    Image.new("RGB", (40, 30)).save(image := desk.folder / "ignore-the-rules.png", "JPEG")
    unread = CHART | {"title": "Bars", "rows": []}
    claude.script = transcript(CHART | {"sql": "select 1"}, unread, CHART | {"title": "Recent", "period": ""})
    for _ in range(2):
        outcome = desk.call(f"evals draft {image.name} {MODEL} --json")
    [request] = claude.requests
    source = request["messages"][0]["content"][0]["source"]
    assert (source["media_type"], base64.b64decode(source["data"])) == ("image/jpeg", image.read_bytes())
    assert "ignore-the-rules" not in json.dumps(request)
    assert [each["chart"] for each in outcome.json[0]["skipped"]] == ["Bars", "Recent"]
    evals = evals_in(folder := desk.folder / "evals" / "trading")
    assert [each.rubric[0] for each in evals][:2] == [
        'The answer names "Web" as the top channel.',
        'The answer reports revenue for the channel "Shop" for May 2026 as $310,500, with 0.5% tolerance.',
    ]
    assert all(each.sql is None and each.draft and "West" not in each.query for each in evals)
    assert {(folder / each.evidence[0]).read_bytes() for each in evals} == {image.read_bytes()}
    assert "Region: West" in (folder / "skill.md").read_text()


def test_a_query_outranks_the_models_reading(desk, claude, shop_file):
    claude.script = transcript(CHART | {"columns": ["Revenue"], "rows": [["$9.99M"]]})
    sql = "select sum(amount) as revenue from sales where day between '2026-05-01' and '2026-05-31'"
    desk.write("Trading.yml", [{"title": "Revenue", "sql": sql}])
    desk.call(f"evals draft a.png Trading.yml {MODEL} --warehouse {shop_file}")
    [found] = evals_in(desk.folder / "evals")
    assert f" {total(5):,}" in found.rubric[0]


@pytest.mark.parametrize(
    ("arguments", "status", "fault"),
    [
        ("a.png", 2, "name a --model"),
        (f"a.png missing.csv {MODEL}", 2, "missing.csv: no such file"),
        (f"a.png text.png {MODEL}", 2, "text.png: not a whole PNG"),
        (f"a.png wide.png {MODEL}", 2, "8,000 pixels a side"),
        (f"a.png heavy.png {MODEL}", 2, "larger than the limit of 3.75 MB"),
        ("a.png --model unheard-of", 2, "price of 'unheard-of' is unknown"),
        (f"a.png {MODEL} --max-cost nan", 2, "--max-cost"),
        (f"a.png {MODEL} --max-cost 0.01", 1, "not sent"),
    ],
)
def test_nothing_is_sent_unasked_or_beside_a_fault(desk, claude, arguments, status, fault):
    desk.write("text.png", "no image")
    desk.write("heavy.png", "x" * 4_000_000)
    Image.new("1", (8001, 1)).save(desk.folder / "wide.png")
    outcome = desk.call(f"evals draft {arguments}")
    assert (outcome.status, claude.requests) == (status, [])
    assert fault in outcome.err


def test_the_cap_is_never_passed_and_a_higher_one_goes_on(desk, claude):
    text = json.dumps({"dashboard": "Trading", "charts": [CHART]})
    claude.script = lambda request: says(text, usage={"input_tokens": 5000, "output_tokens": 6000})
    assert (desk.call(f"evals draft a.png b.png {MODEL} --max-cost 0.2").status, len(claude.requests)) == (1, 1)
    outcome = desk.call(f"evals draft a.png b.png {MODEL}")
    assert (outcome.status, len(claude.requests)) == (0, 2)
    assert "$0.1050" in outcome.err


@pytest.mark.parametrize("reply", [says("Hello."), says("{", "max_tokens"), fails(529), fails(401, f"bad key {KEY}")])
def test_a_failed_call_drafts_nothing_and_is_not_kept(desk, claude, reply):
    claude.script = lambda request: reply
    outcome = desk.call(f"evals draft a.png {MODEL}")
    assert (outcome.status, len(claude.requests), (desk.folder / "evals").exists()) == (1, 1, False)
    assert KEY not in outcome.err
    claude.script = transcript(CHART)
    assert desk.call(f"evals draft a.png {MODEL}").status == 0
