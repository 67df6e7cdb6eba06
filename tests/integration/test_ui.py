"""An operator takes a new season to the leaderboard in a real browser, under the real webserver and daemon."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.command import Shell

pytestmark = pytest.mark.integration


def until(condition, seconds, pause=lambda: time.sleep(1)):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        pause()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def ui(scratch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    shell = Shell(scratch)
    with (scratch / "ui.log").open("w") as log:
        server = shell.start(f"ui --port {port}", output=log)
        try:
            until(lambda: is_listening(port), 240)
            yield shell, f"http://127.0.0.1:{port}"
        finally:
            os.killpg(server.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                server.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


@pytest.fixture
def page():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def test_a_new_season_goes_to_the_leaderboard_from_the_ui_alone(ui, page):
    shell, address = ui
    shell.write("seasons/spring.yml", "seed: 31\nscale: 0.05\nquestions: 10\nanswers: [number]\ncontrols: [oracle]")
    find_partitions = {"query": '{assetNodeOrError(assetKey: {path: ["season"]}) {... on AssetNode {partitionKeys}}}'}
    until(lambda: "spring" in page.request.post(f"{address}/graphql", data=find_partitions).text(), 180)

    page.goto(f"{address}/locations/benchouse/jobs/build_season")
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_text("Select a partition or create one").click()
    page.get_by_text("spring", exact=True).first.click()
    page.get_by_text("Launch runs to materialize").click()
    page.get_by_role("button", name="Launch 1 run").click()

    def on_the_board():
        return (shell.home / "leaderboard.duckdb").exists() and shell.query(
            "select season, agent, accuracy from leaderboard"
        )

    # The page's requests pass through our route handler, which runs only inside a Playwright call.
    until(on_the_board, 600, lambda: page.wait_for_timeout(1000))
    assert on_the_board() == [("spring", "oracle", 1.0)]
    page.goto(f"{address}/assets/ledger?view=partitions&partition=spring")
    expect(page.get_by_text("incidents").first).to_be_visible(timeout=60_000)
