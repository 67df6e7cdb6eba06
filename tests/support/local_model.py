"""A real, small model behind llama.cpp's server, which speaks both model APIs. It needs micromamba."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from filelock import FileLock

from benchouse_pipeline.storage import built_aside
from tests.support.outside_packages import CACHE

MODEL = os.environ.get("SMALL_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
TOOLS = CACHE / "llama"


def _weights():
    path = CACHE / f"{MODEL.partition('/')[2]}.gguf"
    if not (TOOLS / "bin" / "llama-server").exists():
        packages = ["llama.cpp=*=cpu*", "python=3.12", "gguf", "sentencepiece", "huggingface_hub"]
        subprocess.run(["micromamba", "create", "-yq", "-p", TOOLS, "-c", "conda-forge", *packages], check=True)
    if not path.exists():
        with built_aside(path) as aside:
            script = Path(__file__).with_name("to_gguf.py")
            subprocess.run([TOOLS / "bin" / "python", "-I", script, MODEL, aside], check=True)
    return path


def _is_ready(url):
    with suppress(httpx2.ConnectError):
        return httpx2.get(f"{url}/health", timeout=60).is_success
    return False


@contextmanager
def local_model():
    """Its address. It has one thread, since llama.cpp's threads spin while they wait for a busy core."""
    with FileLock(CACHE / "llama.lock"):
        weights = _weights()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 2048 --temp 0 --log-disable"
    with subprocess.Popen([TOOLS / "bin" / "llama-server", "-m", weights, *options.split()]) as server:
        try:
            while not _is_ready(url := f"http://127.0.0.1:{port}"):
                assert server.poll() is None
                time.sleep(0.2)
            yield url
        finally:
            server.terminate()
