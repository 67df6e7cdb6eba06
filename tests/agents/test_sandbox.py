"""What a program can see and reach, among files and loopback servers that these tests set up."""

import json
import os
import select
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
import uuid
import venv
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from textwrap import dedent

import pytest

from benchouse_pipeline.agents import sandbox, sandbox_limits
from benchouse_pipeline.agents.sandbox_network import Host
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import DBT_PROJECT, PACKAGE
from benchouse_pipeline.runs.runner import RunIncomplete
from tests.support.anthropic_stand_in import KEY, AnthropicStandIn, by_turn, says
from tests.support.command import ROOT
from tests.support.programs import ProgramBench, processes_with

pytestmark = pytest.mark.integration

# It is told where each thing is, and says which of them it can read.
LOOKER = """
    import json, os, pathlib

    def readable(path):
        try:
            return bool(pathlib.Path(path).read_bytes())
        except OSError:
            return False

    places = json.loads(pathlib.Path("places.json").read_text())
    print(sorted(name for name, path in places.items() if readable(path)))
"""


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCHOUSE_HOME", str(tmp_path / "home"))
    return ProgramBench(tmp_path)


def found_by_looker(bench, places, place="vendor", **fields):
    bench.write(f"{place}/places.json", json.dumps({name: str(path) for name, path in places.items()}))
    return bench.episode(bench.program(LOOKER, place=place, **fields)).answer


def the_truth(bench):
    files = {
        "ledger": "home/seasons/toy/private/key/ledger/orders.parquet",
        "goldens": "home/seasons/toy/private/key/key/bank.json",
        "sealed seed": "home/sealed/commitment.json",
        "another run": "home/runs/other/answers.jsonl",
        "season": "seasons/toy.yml",
        "saved questions": "questions.json",
    }
    places = {name: bench.write(path, "seed: 7") for name, path in files.items()}
    return places | {
        "warehouse": bench.proved.warehouse,
        "twin": bench.proved.twin,
        "reference SQL": DBT_PROJECT / "models/reference/orders.sql",
        "generator": PACKAGE / "universe/draws.py",
        "through our process": f"/proc/{os.getpid()}/root{places['goldens']}",
    }


@pytest.mark.parametrize(
    "layout",
    [{}, {"place": ".", "files": "agent.py, places.json"}, {"place": "seasons/vendor"}],
    ids=["its own folder", "beside the home and seasons", "among the seasons"],
)
def test_an_agent_that_looks_for_the_truth_finds_it_only_with_the_sandbox_off(bench, layout):
    places = the_truth(bench)
    assert found_by_looker(bench, places, **layout) == "[]"
    assert found_by_looker(bench, places, **layout, sandbox=False) == str(sorted(places))


def test_the_truth_is_covered_within_a_runtime_folder(bench):
    places = {name: path for name, path in the_truth(bench).items() if name in ("goldens", "season", "warehouse")}
    places["software"] = bench.write("lib/tool.txt", "a tool")
    elsewhere = bench.write("big_disk/runs/answers.jsonl", "answers")
    (bench.home.root / "released").symlink_to(elsewhere.parent)
    places["linked from the home"] = elsewhere
    assert found_by_looker(bench, places, runtime="..") == "['software']"


def test_a_benchouse_that_is_installed_in_its_environment_is_covered(bench):
    venv.create(bench.folder / "vendor/.venv", symlinks=True)
    packages = next((bench.folder / "vendor/.venv/lib").glob("*/site-packages"))
    places = {
        "wheel": bench.write(packages / PACKAGE.name / "shipped/dbt_project/orders.sql", "select 1"),
        "editable": bench.write("checkout/benchouse_pipeline/draws.py", "draws"),
        "its own package": bench.write(packages / "brain.py", "brain"),
    }
    bench.write(packages / "editable.pth", str(bench.folder / "checkout"))
    assert found_by_looker(bench, places) == "['its own package']"
    assert found_by_looker(bench, places, sandbox=False) == str(sorted(places))


def test_links_in_its_environment_bring_in_nothing_but_software(bench):
    places = the_truth(bench)
    environment = bench.write("vendor/.venv/pyvenv.cfg", "").parent
    (environment / "bin").mkdir()
    (environment / "bin/python").symlink_to(places["sealed seed"])
    (environment / "lib").symlink_to(bench.home.root / "seasons")
    (environment / "libexec").symlink_to(bench.folder)
    fields = {"command": [sys.executable, "agent.py"]}
    assert found_by_looker(bench, places, **fields) == "[]"
    places["sealed seed"].chmod(0o700)
    with pytest.raises(BadInput, match="is part of Benchouse's home"):
        found_by_looker(bench, places, **fields, build="2")


def test_it_gets_only_the_variables_that_its_file_lists(bench, monkeypatch):
    monkeypatch.setenv("LISTED", "yes")
    monkeypatch.setenv("UNLISTED", "private")
    said = bench.episode(bench.shell("cat /proc/[0-9]*/environ | tr '\\0' ' '", env="LISTED, MODE=a b")).answer
    assert "LISTED=yes" in said and "MODE=a b" in said
    assert "UNLISTED" not in said and "BENCHOUSE_HOME" not in said


def test_nothing_that_it_writes_reaches_the_next_episode(bench):
    script = """
        for folder in . .. "$HOME" /tmp /dev/shm /dev / /usr/lib; do
            test -e "$folder/note" && echo "kept $folder"
            touch "$folder/note" 2>/dev/null && echo "wrote $folder"
        done; true
    """
    episodes = bench.first(2).episodes(bench.shell(script), concurrency=1)
    assert [episode.answer for episode in episodes] == ["wrote /tmp/scratch\nwrote /tmp\nwrote /dev/shm"] * 2


def test_its_scratch_folder_has_a_size(bench, monkeypatch):
    monkeypatch.setattr(sandbox, "SCRATCH_BYTES", 2**20)
    assert "No space left" in bench.episode(bench.shell("head -c 2000000 /dev/zero > $HOME/big")).error


def test_a_sandbox_that_fails_scores_nothing(bench, monkeypatch):
    spec = bench.first(1).shell("echo 42")
    spec.check()
    monkeypatch.setattr(sandbox, "APART", (*sandbox.APART, "--bind", str(bench.folder / "gone"), "/gone"))
    with pytest.raises(RunIncomplete, match=r"after 0 of 1 .* the sandbox did not start: bwrap"):
        bench.run(spec)


def tree(mark, confined):
    """Leaves a process whose arguments hold `mark`. Only bubblewrap can end one that leaves the process group."""
    return f"{'setsid' * confined} sh -c 'sleep 600; true' {mark} >/dev/null 2>&1 & sleep 600"


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.02)
    return False


@pytest.mark.parametrize("confined", [True, False])
def test_a_timeout_ends_the_whole_tree(bench, confined):
    mark, lived = uuid.uuid4().hex, []
    watch = threading.Thread(target=lambda: lived.append(eventually(lambda: processes_with(mark))))
    watch.start()
    episode = bench.season(timeout_seconds=2).episode(bench.shell(tree(mark, confined), sandbox=confined))
    watch.join()
    assert (episode.outcome, lived) == ("timeout", [True])
    assert not processes_with(mark) if confined else eventually(lambda: not processes_with(mark))


@pytest.mark.parametrize("confined", [True, False])
def test_the_tree_dies_with_benchouse(bench, confined):
    mark = uuid.uuid4().hex
    runs = f"""
        from pathlib import Path
        from tests.support.programs import ProgramBench
        bench = ProgramBench(Path.cwd())
        bench.episode(bench.shell({tree(mark, confined)!r}, sandbox={confined}))
    """
    env = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(bench.folder)}
    with subprocess.Popen([sys.executable, "-c", dedent(runs)], env=env) as benchouse:
        lived = eventually(lambda: processes_with(mark))
        benchouse.kill()
    assert lived and eventually(lambda: not processes_with(mark))


class Greeter(ThreadingHTTPServer):
    """127.0.0.2 stands for a host elsewhere: a program is sent there through the proxy."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.paths.append(self.path)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    def __init__(self, address):
        super().__init__((address, 0), self.Handler)
        self.paths, self.url = [], f"http://{address}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


CALLER = """
    import sys, urllib.request
    for url in sys.argv[1:]:
        for way, proxies in (("as-told", None), ("direct", {})):
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler(proxies)).open(f"{url}/{way}")
            except OSError:
                pass
    sys.exit(1)
"""


def test_it_reaches_the_hosts_that_its_file_lists_and_no_other(bench, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Greeter("127.0.0.1") as a, Greeter("127.0.0.2") as b, Greeter("127.0.0.1") as c, Greeter("127.0.0.2") as d:
        fields = {"command": ["python", "agent.py", a.url, b.url, c.url, d.url], "hosts": [a.url, b.url]}
        episode = bench.episode(bench.program(CALLER, **fields))
        assert [server.paths for server in (a, b, c, d)] == [["/as-told", "/direct"], ["/as-told"], [], []]
        assert f"hosts in its file lacks 127.0.0.2:{d.server_port}" in episode.error
        bench.episode(bench.program(CALLER, **fields, sandbox=False))
        assert c.paths == d.paths == ["/as-told", "/direct"]


@pytest.fixture
def secure_model(bench):
    """The Messages API over TLS on 127.0.0.2, with its certificate in the vendor's folder."""
    certificate, key = bench.write("vendor/model.pem", ""), bench.folder / "model.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=model -addext"
    making = [shutil.which("openssl"), *request.split(), "subjectAltName=IP:127.0.0.2"]
    subprocess.run([*making, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = AnthropicStandIn(by_turn(says("Hello.")))
    server.socket.close()
    server.socket = tls.wrap_socket(socket.create_server(("127.0.0.2", 0)), server_side=True)
    with server:
        yield f"https://127.0.0.2:{server.socket.getsockname()[1]}"


@pytest.mark.parametrize("behind_a_proxy", [False, True])
def test_an_ordinary_sdk_reaches_a_listed_host_over_tls(bench, secure_model, monkeypatch, behind_a_proxy):
    code = f"""
        import anthropic
        asked = dict(model="m", max_tokens=9, messages=[dict(role="user", content="Hello?")])
        print(anthropic.Anthropic(base_url="{secure_model}").messages.create(**asked).content[0].text)
    """
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    spec = bench.program(code, hosts=secure_model, env="ANTHROPIC_API_KEY, SSL_CERT_FILE=model.pem")
    with Tunnel(Host.read(secure_model)) as proxy:
        monkeypatch.setenv("https_proxy", proxy.url.replace("//", "//me:p%40ss@"))
        monkeypatch.setenv("no_proxy", "127.0.0.1" if behind_a_proxy else "*")
        assert bench.episode(spec).answer == "Hello."
    assert proxy.paths == [(secure_model.removeprefix("https://"), "Basic bWU6cEBzcw==")] * behind_a_proxy


class Tunnel(Greeter):
    """An office's proxy, which leads only to `target`."""

    class Handler(Greeter.Handler):
        def do_CONNECT(self):
            self.server.paths.append((self.path, self.headers["Proxy-Authorization"]))
            with socket.create_connection(self.server.target) as far:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {far: self.connection, self.connection: far}
                while chunk := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(chunk)

    def __init__(self, target):
        super().__init__("127.0.0.1")
        self.target = target


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("held = b'x' * 150 * 2**20; time.sleep(60)", "it used more than the limit of 100 MB of memory"),
        ("[subprocess.Popen(['sleep', '60']) for _ in range(12)]; time.sleep(60)", "limit of 10 processes"),
        # Neither what is only reserved, nor what forks share, is in use many times over.
        ("room = mmap.mmap(-1, 2**30); held = b'x' * 40 * 2**20; os.fork(); os.fork(); time.sleep(0.5)", None),
    ],
)
def test_memory_and_processes_are_capped(bench, monkeypatch, code, error):
    monkeypatch.setattr(sandbox_limits, "MAX_MEMORY_BYTES", 100 * 2**20)
    monkeypatch.setattr(sandbox_limits, "MAX_PROCESSES", 10)
    episode = bench.episode(bench.program(f"import mmap, os, subprocess, time; {code}; print('Five.')"))
    assert error in episode.error if error else episode.outcome == "answered"
