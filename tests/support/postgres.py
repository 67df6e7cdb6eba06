"""Debian's real PostgreSQL, on a private loopback port with its data in a temporary folder."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

SETTINGS = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off", "autovacuum": "off"}


@dataclass(frozen=True)
class Server:
    port: int
    password: str
    # The server may read and write here.
    folder: Path

    def url(self, database="postgres", user="postgres"):
        """The user `postgres` is a superuser."""
        return f"postgresql://{user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The superuser's URL for a new, empty database."""
        name = f"test_{secrets.token_hex(4)}"
        execute(self.url(), f"create database {name}")
        return self.url(name)


def execute(url, sql):
    """Runs and commits `sql`, and gives its rows, if any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    assert found[-1], "PostgreSQL is not installed: apt-get install postgresql"
    return Path(found[-1]).parent


def _wait_for(server, process):
    while process.poll() is None:
        try:
            return execute(server.url(), "select 1")
        except psycopg.OperationalError:
            time.sleep(0.05)
    raise AssertionError((server.folder / "log").read_text())


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory(prefix="benchouse-postgres-") as name:
        folder, programs, password = Path(name), _programs(), f"pw{secrets.token_hex(8)}"
        (folder / "password").write_text(password)
        # PostgreSQL refuses to run as root.
        owner = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}
        if owner:
            shutil.chown(folder, "nobody")
        options = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run([programs / "initdb", *options, "data"], cwd=folder, check=True, capture_output=True, **owner)
        with socket.create_server(("127.0.0.1", 0)) as free:
            server = Server(free.getsockname()[1], password, folder)
        settings = [f"--{key}={value}" for key, value in (SETTINGS | {"port": server.port}).items()]
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                [programs / "postgres", "-D", "data", *settings], cwd=folder, stderr=log, **owner
            )
        try:
            _wait_for(server, process)
            yield server
        finally:
            process.send_signal(signal.SIGQUIT)
            process.wait()
