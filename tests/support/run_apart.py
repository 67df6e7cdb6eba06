"""A run in a process of its own, forked from one that has done the importing."""

import multiprocessing
import os
import resource
import signal
import sys

from benchouse_pipeline.agents.registry import read_agent
from benchouse_pipeline.runs.runner import RunIncomplete, RunInterrupted
from tests.support.anthropic_stand_in import KEY
from tests.support.toy_runs import Bench

INTERRUPTED, DISK_FULL = 130, 28


def start_run(folder, file_size_limit=resource.RLIM_INFINITY, **options):
    """Of the agent in the folder's sonnet.yml."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "benchouse_pipeline.agents.anthropic_wire", "genai_prices.data"])
    process = context.Process(target=_run, args=(folder, file_size_limit, options), daemon=True)
    process.start()
    return process


def _run(folder, file_size_limit, options):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ["ANTHROPIC_API_KEY"] = KEY
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))
    try:
        Bench(folder).run(read_agent(folder / "sonnet.yml"), **options)
    except RunInterrupted:
        sys.exit(INTERRUPTED)
    except RunIncomplete as stop:
        sys.exit(DISK_FULL if "File too large" in stop.cause else stop.cause)
