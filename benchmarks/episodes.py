"""Times the same episodes through Benchouse, Inspect AI and a bare SDK loop, and prints the tables of docs/speed.md.

    python benchmarks/episodes.py

An episode is three queries and an answer, from a scripted model on loopback. No paid service is called.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from peers import installed, markdown_table, timed

INSPECT = "inspect-ai==0.3.299"
LOOPS = Path(__file__).resolve().parent / "episode_loops"
CALLS_AN_EPISODE = 4
AT_ONCE = 16
SLOW_SECONDS, SLOW_AT_ONCE, SLOW_EPISODES = (1, 3), 64, 320
PARTS = ("peers", "slow", "memory")


@dataclass(frozen=True)
class Result:
    episodes: int
    peak_bytes: int
    seconds: float
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.episodes / self.seconds


@contextmanager
def model(seconds: float) -> Iterator[str]:
    with subprocess.Popen([sys.executable, LOOPS / "model.py", str(seconds)], stdout=subprocess.PIPE) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.kill()


def run_loop(loop: str, url: str, episodes: int, at_once: int = AT_ONCE, python: str | Path = sys.executable) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        # Inspect AI keeps its traces and its buffer under XDG_DATA_HOME.
        environment = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "stand-in", "XDG_DATA_HOME": folder}
        timing = timed([python, LOOPS / f"with_{loop}.py", str(episodes), str(at_once)], Path(folder), environment)
    result = Result(episodes, timing.peak_bytes, **json.loads(timing.output.splitlines()[-1]))
    print(f"{loop}, {episodes:,} episodes: {result.seconds:.2f} s", file=sys.stderr)
    return result


def beside_peers(episodes: int, repeats: int) -> str:
    """The loops take turns, and each one's median run is shown."""
    inspect_python = installed("episodes", INSPECT, "anthropic==2.25.0", "duckdb==2.0.1") / "python"
    inspect = f"Inspect AI {INSPECT.partition('==')[2]}"
    loops = {
        "Benchouse": ("benchouse", sys.executable),
        inspect: ("inspect", inspect_python),
        "A bare `anthropic` loop": ("sdk", sys.executable),
    }
    with model(0) as url:
        turns = [[run_loop(loop, url, episodes, python=path) for loop, path in loops.values()] for _ in range(repeats)]
    results = {
        name: sorted(runs, key=lambda run: run.seconds)[repeats // 2]
        for name, runs in zip(loops, zip(*turns, strict=True), strict=True)
    }
    rows = (
        [
            name,
            f"{result.rate:.0f}",
            f"{result.rate / results[inspect].rate:.1f}",
            f"{1000 * result.cpu_seconds / episodes:.1f}",
            f"{result.peak_bytes / 1e6:,.0f} MB",
        ]
        for name, result in results.items()
    )
    header = [f"{episodes:,} episodes", "A second", "Against Inspect AI", "CPU ms an episode", "Peak memory"]
    return markdown_table(header, rows)


def with_a_slow_model() -> str:
    rows = []
    for delay in SLOW_SECONDS:
        with model(delay) as url:
            seconds = run_loop("benchouse", url, SLOW_EPISODES, SLOW_AT_ONCE).seconds
        ideal = SLOW_EPISODES / SLOW_AT_ONCE * CALLS_AN_EPISODE * delay
        rows.append([f"{delay} s a call", f"{seconds:.1f}", f"{ideal:.1f}", f"{seconds / ideal - 1:.1%}"])
    return markdown_table([f"{SLOW_EPISODES} episodes, {SLOW_AT_ONCE} at once", "Seconds", "Ideal", "Over it"], rows)


def at_two_sizes() -> str:
    with model(0) as url:
        results = [run_loop("benchouse", url, episodes) for episodes in (1000, 10_000)]
    rows = ([f"{r.episodes:,} episodes", f"{r.rate:.0f}", f"{r.peak_bytes / 1e6:,.0f} MB"] for r in results)
    return markdown_table(["Benchouse", "A second", "Peak memory"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=PARTS, help="one of the three tables")
    parser.add_argument("--episodes", type=int, default=1000, help="beside the peers: a multiple of 10 (default 1000)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each loop beside the peers (default 3)")
    arguments = parser.parse_args()
    if arguments.episodes < 10 or arguments.episodes % 10 or arguments.repeats < 1:
        parser.error("--episodes must be a multiple of 10, and both must be above 0")
    tables = (lambda: beside_peers(arguments.episodes, arguments.repeats), with_a_slow_model, at_two_sizes)
    for part, table in zip(PARTS, tables, strict=True):
        if arguments.only in (None, part):
            print(table(), end="\n\n", flush=True)
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}.")


if __name__ == "__main__":
    main()
