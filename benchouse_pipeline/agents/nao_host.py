"""Runs one nao for one question, inside its sandbox and on nao's own interpreter.

It prints an empty line once nao is ready, reads a request, and prints the reply's status and then its body.
`nao chat` is not used: it listens on every interface, opens a browser, and reports usage to its maker.
"""

import http.client
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

LOOPBACK = "127.0.0.1"


def free_ports() -> tuple[int, int]:
    with socket.create_server((LOOPBACK, 0)) as one, socket.create_server((LOOPBACK, 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def call(port: int, path: str, body: bytes | None = None, token: str = "") -> tuple[int, bytes]:
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    connection = http.client.HTTPConnection(LOOPBACK, port)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def is_up(port: int, path: str) -> bool:
    try:
        return call(port, path)[0] == 200
    except OSError:
        return False


def start(programs: Path, project: Path, scratch: Path) -> tuple[int, list[subprocess.Popen[bytes]]]:
    port, sql_port = free_ports()
    env = os.environ | {
        "NAO_DEFAULT_PROJECT_PATH": str(project),
        "FASTAPI_PORT": str(sql_port),
        "BETTER_AUTH_URL": f"http://{LOOPBACK}:{port}",
        "BETTER_AUTH_SECRET": secrets.token_hex(24),
        "DB_URI": f"sqlite:{scratch / 'nao.sqlite'}",
        "NAO_STORAGE_LOCAL_PATH": str(scratch / "storage"),
    }
    commands = {
        programs / "fastapi": [sys.executable, "-m", "uvicorn", "main:app", "--port", str(sql_port)],
        programs: [str(programs / "nao-chat-server"), "--port", str(port)],
    }
    servers = [
        subprocess.Popen([*command, "--host", LOOPBACK], cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=2)
        for folder, command in commands.items()
    ]
    while not (is_up(sql_port, "/health") and is_up(port, "/api/health")):
        require_alive(servers)
        time.sleep(0.1)
    return port, servers


def require_alive(servers: list[subprocess.Popen[bytes]]) -> None:
    for server in servers:
        if server.poll() is not None:
            sys.exit(f"one of its servers ended with status {server.returncode}")


def sign_up(port: int) -> str:
    user = {"email": "analyst@example.com", "password": secrets.token_hex(12), "name": "Analyst"}
    status, body = call(port, "/api/auth/sign-up/email", json.dumps(user).encode())
    if status != 200:
        sys.exit(f"signing up was answered with {status}: {body.decode(errors='replace')}")
    return str(json.loads(body)["token"])


def main() -> None:
    scratch, package = Path.home(), find_spec("nao_core")
    assert package and package.origin
    # nao can write to its project, so each episode has a copy.
    project = shutil.copytree(sys.argv[1], scratch / "project")
    (project / "nao_config.yaml").write_text(os.environ.pop("NAO_CONFIG"))
    port, servers = start(Path(package.origin).with_name("bin"), project, scratch)
    token = sign_up(port)
    print(flush=True)
    status, body = call(port, "/api/test/run", sys.stdin.buffer.read(), token)
    require_alive(servers)
    sys.stdout.buffer.write(b"%d\n%s" % (status, body))


if __name__ == "__main__":
    main()
