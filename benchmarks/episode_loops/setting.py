"""What the three loops share. Each is called with a number of episodes and how many to have at once."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

import duckdb

MODEL = "claude-sonnet-4-6"
EPISODES, CONCURRENCY = map(int, sys.argv[1:3])
QUESTIONS = [f"Question {number}: what is the average order from France?" for number in range(EPISODES)]
WAREHOUSE = "warehouse.duckdb"

T = TypeVar("T")


def write_warehouse() -> None:
    with duckdb.connect(WAREHOUSE) as connection:
        connection.execute("""
            create table orders as
            select n as id, ['France', 'Spain', 'Spain', 'France'][1 + n % 4] as country, 1000 + n as cents
            from range(100) as numbers(n)
        """)


def in_process_sql() -> Callable[[str], str]:
    """For the peers, which run SQL with no policy, limit or process of its own."""
    connection = duckdb.connect(WAREHOUSE, read_only=True, config={"threads": 1})
    return lambda sql: json.dumps(connection.execute(sql).fetchall())


def measure(run: Callable[[], T], answers: Callable[[T], Iterable[str]]) -> None:
    """Prints the time of `run`, with that of the processes which it starts, once every answer is seen to be right."""
    started, cpu = time.perf_counter(), sum(os.times()[:4])
    result = run()
    figures = {"seconds": time.perf_counter() - started, "cpu_seconds": sum(os.times()[:4]) - cpu}
    if (done := sum(answer == "Done." for answer in answers(result))) != EPISODES:
        raise SystemExit(f"only {done} of {EPISODES} episodes ended well")
    print(json.dumps(figures))
