"""The site from file://, and the viewer under its real command, in a real browser."""

import csv
import json
import shutil
import signal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.home import Home
from tests.board.made_runs import TRAP, write_run
from tests.support.command import Shell
from tests.support.sites import FORMULA, varied_board
from tests.support.viewing import MARKUP, change_verdicts, varied_run

pytestmark = pytest.mark.integration

LOOKS = [("light", 1360), ("dark", 390)]
SITE_PAGES = "index seasons/past seasons/contoso-toy runs runs/best runs/invalidated ranks method downloads"
VIEWER_PAGES = [
    "",
    "run?run=seasons:run0",
    *(f"question?run=seasons:run0&id={query}" for query in ("q0", "q0&repeat=1", "q2", "q5")),
    "call?run=seasons:run0&id=q0&call=2",
]


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page ever logs an error, or asks for anything outside `within`."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(60_000)

    def open_page(address, within, scheme="light", width=1360):
        page = context.new_page()
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.route(lambda url: not url.startswith(within), lambda r: (faults.append(r.request.url), r.abort()))
        page.goto(address)
        return page

    open_page.faults = faults
    yield open_page
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("site"))
    varied_board(Home(shell.home))
    assert "public/index.html" in shell("site --out public").stdout
    assert "--out" in shell("site --out .benchouse/runs", status=2).stderr
    return f"{(shell.folder / 'public').as_uri()}/"


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("viewer"))
    varied_run(Home(shell.home))
    call = ToolCall(tool=MARKUP, argument=MARKUP, error=MARKUP, result=QueryResult(columns=[MARKUP], rows=[[MARKUP]]))
    answer = f"{MARKUP}\n\n![x](http://127.0.0.1:9/x.png) [link](javascript:document.title='hacked')"
    episode = {"answer": answer, "trace": [call, call.model_copy(update={"tool": "run_sql"})]}
    marked = write_run(Home(shell.home), "W", agent=MARKUP, model=MARKUP, episode=episode)
    change_verdicts(marked, {("q0", 1): {"reason": MARKUP}})
    server = shell.start("view")
    try:
        address = server.stdout.readline().strip()
        yield address, address.partition("?")[0]
    finally:
        server.send_signal(signal.SIGINT)
        try:
            logged = "".join(server.communicate(timeout=30))
        finally:
            server.kill()
    assert (server.returncode, logged.count("\n")) == (0, 1), logged
    assert address.partition("=")[2] not in logged


def drawn(page):
    expect(page.locator(".plot.js-plotly-plot")).to_have_count(page.locator(".plot").count(), timeout=60_000)
    return page


def assert_usable(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    # Left to itself, axe fetches the style sheets, which the page's policy refuses.
    results = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    assert results.violations_count == 0, (page.url, results.generate_report())


def assert_markup_is_text(page, times=1):
    assert page.locator("main").inner_text().count(MARKUP) >= times
    assert page.locator("#planted, main img").count() == 0
    assert page.title().endswith("Benchouse")


def test_these_tests_see_an_error_and_a_request_that_leaves(visit, site, tmp_path):
    (tmp_path / "loud.html").write_text(f'<img src="{site}static/icon.svg"><script>missing()</script>')
    visit((tmp_path / "loud.html").as_uri(), tmp_path.as_uri())
    assert f"{site}static/icon.svg" in visit.faults
    assert "missing is not defined" in str(visit.faults)
    visit.faults.clear()


@pytest.mark.parametrize(("scheme", "width"), LOOKS)
def test_the_sites_pages_are_accessible_and_fit(visit, site, scheme, width):
    page = visit(f"{site}method.html", site, scheme, width)
    for name in SITE_PAGES.split():
        page.goto(f"{site}{name}.html")
        assert_usable(drawn(page))


def test_the_boards_filters_reach_every_table_and_chart_and_can_be_linked_to(visit, site):
    page = drawn(visit(f"{site}index.html", site))
    board, points = page.locator("#board .who a:visible"), page.locator("#cost .scatterlayer .point")
    expect(points).to_have_count(4)
    page.get_by_label("Provider").select_option("acme")
    expect(board).to_have_text(["alpha"])
    expect(page.locator("#quadrants .who a:visible")).to_have_text(["alpha"])
    expect(points).to_have_count(1)
    page.get_by_label("Provider").select_option("")
    page.get_by_label("Division").select_option("Controls")
    expect(board).to_have_text(["oracle", "silent"])
    page.get_by_role("searchbox").fill("CEILING")
    page.reload()
    expect(board).to_have_text(["oracle"])
    drawn(page).get_by_role("searchbox").fill("nobody")
    expect(page.get_by_role("status")).to_contain_text("Showing 0 of 8")


def test_the_board_sorts_within_divisions_and_the_chart_changes_its_measure(visit, site):
    page = drawn(visit(f"{site}index.html", site))
    page.get_by_role("button", name="Cost").click()
    expect(page.locator("#board .raw .who a")).to_have_text(["beta", MARKUP, "alpha"])
    expect(page.locator("#cost figcaption")).to_have_text("Not shown: 1 of 5, with no cost reported.")
    page.locator(".measure select").select_option("Median latency")
    expect(page.locator("#cost .scatterlayer .point")).to_have_count(5)


def test_runs_are_found_by_their_standing_and_lead_to_their_receipt(visit, site):
    page = visit(f"{site}runs.html", site)
    page.get_by_label("Standing").select_option("invalidated")
    page.locator(".who a:visible").click()
    assert_markup_is_text(page)
    receipt = page.get_by_role("link", name="Download the receipt").evaluate("link => link.href")
    assert json.loads(Path(unquote(urlsplit(receipt).path)).read_text())["run_id"] == "invalidated"


def test_markup_stays_text_on_the_site_in_charts_and_in_csv(visit, site):
    page = drawn(visit(f"{site}index.html", site))
    assert_markup_is_text(page, 3)
    expect(page.locator("#tiers .legendtext").nth(2)).to_have_text(f"{MARKUP[:25]}…")
    page.locator("#cost .scatterlayer .point").nth(2).hover(force=True)
    expect(page.locator("#cost .hovertext")).to_contain_text(MARKUP)
    for name in ("ranks", "runs", "runs/marked"):
        page.goto(f"{site}{name}.html")
        assert_markup_is_text(drawn(page))
    page.goto(f"{site}downloads.html")
    with page.expect_download() as saved:
        page.get_by_role("link", name="leaderboard as CSV").click()
    rows = csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines())
    assert (MARKUP, f"'{FORMULA}") in [(row["agent"], row["model"]) for row in rows]


@pytest.mark.parametrize(("scheme", "width"), LOOKS)
def test_the_viewers_pages_are_accessible_and_fit(visit, viewer, scheme, width):
    page = visit(*viewer, scheme, width)
    root = page.url
    for name in VIEWER_PAGES:
        page.goto(root + name)
        assert_usable(page)


def test_a_failure_is_found_and_read_in_the_viewer(visit, viewer):
    page = visit(*viewer)
    assert "token" not in page.url
    page.get_by_role("link", name="mine").click()
    questions = page.locator(".whole")
    page.get_by_label("Failure").select_option("wrong")
    expect(questions).to_have_count(3)
    page.get_by_label("Repeats").select_option("inconsistent")
    expect(questions).to_have_count(2)
    page.get_by_label("Tier").select_option("descriptive")
    page.wait_for_url("**tier=descriptive**")
    questions.last.click()
    page.wait_for_url("**id=q5")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("heading", level=1)).to_have_text("q0")
    expect(page.locator(".golden")).to_contain_text(TRAP)
    boxes = [part.bounding_box() for part in page.locator(".golden, .episode").all()]
    assert (len(boxes), len({box["y"] for box in boxes})) == (4, 1)
    expect(page.get_by_text("row-3")).to_have_count(0)
    page.get_by_text("4 tool calls").click()
    expect(page.get_by_text("row-3")).to_be_visible()


def test_markup_stays_text_in_the_viewer(visit, viewer):
    page = visit(*viewer)
    assert_markup_is_text(page, 2)
    page.get_by_role("link", name=MARKUP).click()
    page.locator(".whole").click()
    page.get_by_text("2 tool calls").click()
    expect(page.locator(".calls")).to_be_visible()
    assert_markup_is_text(page, 10)
    expect(page.locator(".answer")).to_contain_text("<img src=x onerror=")
    expect(page.locator(".answer a")).to_have_count(0)


def test_another_loopback_port_is_not_sent_the_viewers_cookie(visit, viewer):
    """As when a link in an answer leads to the agent's own server."""
    received = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append({name.lower() for name in self.headers})
            self.send_response(204)
            self.end_headers()

    page = visit(viewer[0], "http://127.0.0.1:")
    with ThreadingHTTPServer(("127.0.0.1", 0), Listener) as other:
        Thread(target=other.serve_forever, daemon=True).start()
        with page.expect_response(f"http://127.0.0.1:{other.server_port}/"):
            page.evaluate(f"location = 'http://127.0.0.1:{other.server_port}/'")
        other.shutdown()
    assert "host" in received[0]
    assert not received[0] & {"cookie", "referer"}
