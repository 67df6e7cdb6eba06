"""How long `benchouse board` takes on many runs: python -m benchmarks.publishing RUNS QUESTIONS"""

import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchouse_pipeline.bank.questions import QuestionInfo
from benchouse_pipeline.home import Home
from tests.board.made_runs import write_run

# As in a real bank.
TRAPS, TRAPS_A_QUESTION, DOMAINS = 39, 3, 9
DISTINCT_RUNS = 50


def fill(home: Home, runs: int, size: int) -> None:
    """Each run is an entry of its own, which is the most work for the ranking."""
    draw = random.Random(1)
    questions = [
        QuestionInfo(
            id=f"q{n}",
            template="template",
            tier=f"tier{n % 3}",
            domain=f"domain{n % DOMAINS}",
            cluster=str(n // 3),
            traps=[f"trap{trap}" for trap in draw.sample(range(TRAPS), TRAPS_A_QUESTION)],
        )
        for n in range(size)
    ]
    for number in range(runs):
        if number < DISTINCT_RUNS:
            marks = " ".join("".join(draw.choices("RW", [number + 1, 20], k=3)) for _ in questions)
            write_run(home, marks, agent=f"agent{number}", sql=marks, questions=questions)
            continue
        source = f"run{number % DISTINCT_RUNS}"
        header = shutil.copytree(home.runs / source, home.runs / f"run{number}") / "run.json"
        header.write_text(header.read_text().replace(source, f"run{number}").replace(': "agent', f': "agent{number}-'))


def cpu_seconds(home: Home) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [Path(sys.executable).with_name("benchouse"), "board"]
    subprocess.run(command, env=os.environ | {"BENCHOUSE_HOME": str(home.root)}, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(runs: int, questions: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(Path(scratch))
        fill(home, runs, questions)
        cold = cpu_seconds(home)
        write_run(home, "RRR " * questions, agent="newcomer")
        print(f"{runs} runs of {questions}: {cold:.1f} s with no cache, {cpu_seconds(home):.1f} s after a new run")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
