"""Inspect AI's own tool loop and Anthropic provider, with its log and without a display or a scorer."""

import anthropic  # noqa: F401 (No loop's imports are timed.)
import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import Tool, tool
from setting import CONCURRENCY, MODEL, QUESTIONS, in_process_sql, measure, write_warehouse

write_warehouse()
query = in_process_sql()


@tool
def run_sql() -> Tool:
    async def execute(sql: str) -> str:
        """Run one SELECT.

        Args:
            sql: The query.
        """
        return query(sql)

    return execute


task = inspect_ai.Task(dataset=[Sample(input=text) for text in QUESTIONS], solver=[use_tools(run_sql()), generate()])
measure(
    lambda: inspect_ai.eval(
        task,
        model=f"anthropic/{MODEL}",
        model_args={"streaming": False},
        max_tokens=16_000,
        max_connections=CONCURRENCY,
        max_samples=CONCURRENCY,
        display="none",
        log_dir="logs",
    ),
    lambda logs: (sample.output.completion for sample in logs[0].samples or ()),
)
