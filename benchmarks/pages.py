"""Times the viewer and the site through their commands, on made-up runs.

python -m benchmarks.pages viewer 3000     # episodes, in one run
python -m benchmarks.pages site 1000       # runs
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.records import Episode
from tests.board.made_runs import write_run
from tests.support.command import BENCHOUSE
from tests.support.viewing import ANSWER, keep_bank, made_bank

REPEATS = 3
LATER_VISITS = 10
PAGES = {
    "open the run": "run?run=seasons:run0",
    "filter": "run?run=seasons:run0&failure=wrong&repeats=inconsistent",
    "open a question": "question?run=seasons:run0&id=q500",
    "open its tool calls": "calls?run=seasons:run0&id=q500&repeat=2",
}


def _marks(questions: int, draws: random.Random) -> str:
    return " ".join("".join(draws.choices("RWT", (6, 3, 1), k=REPEATS)) for _ in range(questions))


def _write_large_run(home: Home, episodes: int) -> int:
    """Each episode has 20 queries of 100 rows. Returns the bytes of them all."""
    questions, bank = episodes // REPEATS, made_bank()
    asked = [bank.questions[n % 6].model_copy(update={"id": f"q{n}"}) for n in range(questions)]
    keep_bank(home, bank.model_copy(update={"questions": asked}))
    marks = _marks(questions, random.Random(1))
    folder = write_run(home, marks, sql=marks)
    result = QueryResult(columns=list("abcd"), rows=[[n, f"customer {n}", 1.5 * n, "2026-06-01"] for n in range(100)])
    trace = [ToolCall(tool="run_sql", argument=asked[0].reference_sql or "", result=result)] * 20
    line = Episode(question_id="ID", repeat=0, outcome="answered", answer=ANSWER, trace=trace).model_dump_json()
    with folder.episodes_file.open("w", encoding="utf-8") as file:
        for n in range(questions * REPEATS):
            file.write(line.replace('"ID","repeat":0', f'"q{n // REPEATS}","repeat":{n % REPEATS + 1}', 1) + "\n")
    return folder.episodes_file.stat().st_size


def viewer(home: Home, episodes: int) -> None:
    print(f"{episodes:,} episodes, {_write_large_run(home, episodes) / 1e6:,.0f} MB")
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with subprocess.Popen([BENCHOUSE, "view"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            root = browser.open(server.stdout.readline().strip()).url
            for name, page in PAGES.items():
                marks = [_cpu_of(server.pid)]
                for _ in range(1 + LATER_VISITS):
                    browser.open(root + page).read()
                    marks.append(_cpu_of(server.pid))
                first, later = marks[1] - marks[0], (marks[-1] - marks[1]) / LATER_VISITS
                print(f"{name}: {first:.2f} s of CPU at first, then {later:.3f} s")
        finally:
            server.terminate()


def site(home: Home, runs: int) -> None:
    """Each run has 59 questions. Ten seasons share them, with five attempts for each entry."""
    draws = random.Random(1)
    for n in range(runs):
        marks = _marks(59, draws)
        write_run(home, marks, sql=marks, season=f"season{n % 10}", agent=f"agent{n // 50}")
    command = [BENCHOUSE, "site", "--out", home.root.parent / "site"]
    for name in ("first build", "rebuild"):
        before = _children_cpu()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(f"{runs:,} runs, {name}: {_children_cpu() - before:.1f} s of CPU")


def _cpu_of(pid: int) -> float:
    """User and system time so far. Linux only."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BENCHOUSE_HOME"] = str(Path(scratch) / "home")
        {"viewer": viewer, "site": site}[sys.argv[1]](Home.from_env(), int(sys.argv[2]))
