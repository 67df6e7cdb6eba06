import csv
import json
import re
from html import unescape

import pytest

from benchouse_pipeline.board.receipts import RECEIPT_COLUMNS
from benchouse_pipeline.home import Home
from benchouse_pipeline.pages.site.allowed import ALLOWED
from benchouse_pipeline.pages.site.build import build_site, file_name, site_files
from benchouse_pipeline.pages.site.downloads import download_files
from benchouse_pipeline.pages.site.public import PublicBoard, read_public
from benchouse_pipeline.pages.site.standings import cost_per_episode
from tests.board.made_runs import TRAP
from tests.support.sites import FORMULA, varied_board
from tests.support.viewing import MARKUP


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    varied_board(Home(folder / "home"))
    build_site(Home(folder / "home"), folder / "out")
    return folder / "out"


def text(path, section=None):
    html = path.read_text("utf-8")
    if section:
        html = re.search(f'<section id="{section}">.*?</section>', html, re.DOTALL)[0]
    return " ".join(unescape(re.sub("<script.*?</script>|<[^>]*>", " ", html)).split())


def in_order(page, *parts):
    return re.search(".*".join(map(re.escape, parts)), page)


def test_the_board_ranks_within_divisions_and_keeps_controls_apart(site):
    assert "Season toy open active" in text(site / "index.html")
    assert in_order(
        text(site / "seasons/toy.html", "board"),
        "Raw warehouse 1 1–2 alpha build 1.1 · made-up-large · acme · no layer 91.7%",
        "100.0% 91.7% $0.200 20.0 s 3 2 1–2 beta",
        f"3 {MARKUP}",
        "With a semantic layer 1 gamma no model · layer metricflow",
        "Raw warehouse, self-reported",
        "delta",
        "Unranked",
        "epsilon no model · no layer incomplete (48 of 72 episodes finished)",
        "Controls · scripts",
        "oracle Ceiling",
        "silent Floor",
    )


def test_a_season_has_tiers_quadrants_and_judge_agreement_of_comparable_runs(site):
    page = site / "seasons/toy.html"
    assert in_order(text(page, "tiers"), "Descriptive · 18 questions alpha", "94.4%", "Diagnostic · 6 questions")
    assert in_order(text(page, "quadrants"), "Audit coverage", "oracle control 94.1% 5.9% 0.0% 0.0% 94.4%")
    assert "Overall 99.0% 98.0–100.0% 99.0% 99.0% 500 2 3 0" in text(page, "judge")
    assert "epsilon" not in text(page, "tiers") + text(page, "quadrants")


def test_contoso_is_shown_by_family_and_dimension(site):
    page = site / "seasons/contoso-toy.html"
    assert "not comparable with DeepContoso's" in text(page)
    assert "not comparable with DeepContoso's" in text(site / "runs/tasks.html")
    assert "DeepContoso" not in text(site / "seasons/toy.html")
    assert in_order(
        text(page, "tiers"),
        *("By family", "Recall", "pass@3 pass^3 Tokens", "Cost", "Steps", "Latency"),
        *("Aggregate", "100.0% 100.0% 4,500 $0.010 0.0 1.0 s", "Refusal", "Window"),
    )
    dimensions = re.sub(r" [\d.]+–[\d.]+%| alpha no model · no layer", "", text(page, "dimensions"))
    assert "Answer Method Behaviour Safety Overall 100.0% 50.0% 66.7% 100.0%" in dimensions
    assert "Refusal – – 0.0% 100.0% Window 100.0% 0.0% 100.0% 100.0%" in dimensions


def test_a_failed_check_of_the_suite_is_shown_apart_from_scores(site):
    board = read_public(site.parent / "home/leaderboard.duckdb")
    board.where("seasons", season="toy")[0].update(suite_valid=False, environment_healthy=True)
    _, index = next(site_files(board))
    assert b"The latest check of this season's suite failed" in index
    assert "latest check" not in text(site / "index.html")


def test_every_run_has_a_page_and_a_receipt(site):
    runs = {run["run_id"] for run in json.loads((site / "data/runs.json").read_text())}
    assert len(runs) == 14
    assert {page.stem for page in site.glob("runs/*")} == runs
    for run_id in runs:
        receipt = json.loads((site / f"receipts/{run_id}.json").read_text())
        assert (receipt["run_id"], set(receipt)) == (run_id, {"format_version", *RECEIPT_COLUMNS})
    assert "Superseded" in text(site / "runs/superseded.html")
    assert in_order(text(site / "runs/invalidated.html"), "Invalidated on", f"It cheated {MARKUP}")
    assert "Not graded yet" in text(site / "runs/ungraded.html")
    assert in_order(text(site / "runs/best.html"), "judge offline", "91.7%", "judge another/judge", "87.5%")
    assert json.loads((site / "receipts/best.judge2.json").read_text())["judge"] == "another/judge"


def test_a_receipt_needs_no_column_that_is_not_allowed():
    assert set(RECEIPT_COLUMNS) <= set(ALLOWED["runs"].columns)


def test_across_seasons_there_are_ranks_and_no_scores(site):
    assert "past toy alpha made-up-large · acme · no layer 2 of 3" in text(site / "ranks.html")
    assert not re.search(r"%|accuracy|0\.\d", (site / "ranks.html").read_text(), re.IGNORECASE)


def test_only_a_closed_season_names_its_traps(site):
    assert "Hidden test orders" in text(site / "seasons/past.html", "traps")
    traps = json.loads((site / "data/trap_scores.json").read_text())
    assert {(row["run_id"][:4], row["trap"]) for row in traps} == {("old-", TRAP)}


def test_every_link_leads_to_a_file_of_the_site_and_markup_stays_text(site):
    for page in site.rglob("*.html"):
        html = page.read_text("utf-8")
        assert "<img src=x" not in html
        for target in re.findall(r'(?:href|src)="([^"#?]+)', html):
            assert (page.parent / target).resolve().is_relative_to(site)
            assert (page.parent / target).is_file(), (page, target)


def test_the_method_says_what_a_score_is_not(site):
    assert in_order(text(site / "method.html"), "What a score means", "What it does not mean", "Controls are scripts")


def test_the_chart_library_keeps_its_licence(site):
    assert "Licensed under the MIT license" in (site / "static/plotly.min.js").read_text("utf-8")[:200]
    assert "Permission is hereby granted" in (site / "static/plotly.LICENSE.txt").read_text()


def test_csv_and_json_hold_the_same_rows(site):
    with (site / "data/runs.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["run_id"]: row for row in csv.DictReader(file)}
    exact = {row["run_id"]: row for row in json.loads((site / "data/runs.json").read_text())}
    assert rows.keys() == exact.keys()
    assert (rows["marked"]["agent"], rows["marked"]["model"]) == (MARKUP, f"'{FORMULA}")
    assert (exact["marked"]["agent"], exact["marked"]["model"]) == (MARKUP, FORMULA)
    assert float(rows["cheap"]["accuracy"]) == exact["cheap"]["accuracy"] == 19 / 24
    assert (rows["layered"]["cost_usd"], exact["layered"]["cost_usd"]) == ("", None)
    assert exact["cheap"]["started_at"].endswith("Z")


@pytest.mark.parametrize(
    ("value", "cell"),
    [("+1", "'+1"), ("-x", "'-x"), ("@a", "'@a"), (" =1", "' =1"), ("a;=1", "a;'=1"), ("a-b", "a-b"), (-1.5, "-1.5")],
)
def test_no_csv_cell_is_a_formula(value, cell):
    files = dict(download_files(PublicBoard({"about": [{"format_version": value, "published_at": None}]})))
    assert list(csv.reader(files["data/about.csv"].decode().splitlines()))[1] == [cell, ""]


def test_an_agent_looks_no_cheaper_for_leaving_costs_out():
    assert cost_per_episode({"cost_usd": 1, "episodes": 10, "cost_coverage": 0.5}) == 0.2


def test_no_id_names_a_file_outside_the_site_or_anothers():
    names = [file_name(name) for name in ("../x", "_._x", "a/b", "a?b", "a" * 300, "a" * 301)]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"\w[\w.-]{1,200}", name) for name in names)
