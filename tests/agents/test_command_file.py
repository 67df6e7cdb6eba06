"""A `command` agent's file and fingerprint. Nothing here needs bubblewrap."""

import shutil
import venv

import pytest

from benchouse_pipeline.agents import command_files
from benchouse_pipeline.agents.registry import check_agent, read_agent
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import PACKAGE
from tests.support.programs import ProgramBench


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return ProgramBench(tmp_path_factory.mktemp("toy")).folder / "toy"


@pytest.fixture
def bench(tmp_path, toy, monkeypatch):
    (tmp_path / "toy").symlink_to(toy)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCHOUSE_HOME", str(tmp_path / "home"))
    return ProgramBench(tmp_path)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"command": None}, "command: give either"),
        ({"entry": "agent.py:answer"}, "command: give either"),
        ({"command": None, "entry": "agent.py"}, "entry: write it as"),
        ({"command": "python 'agent.py"}, "command: No closing quotation"),
        ({"command": "no-such-program"}, "command: no-such-program was not found"),
        ({"command": "./agent.py"}, "agent.py is not executable"),
        ({"command": "python agnet.py"}, "command: agnet.py is not in"),
        ({"command": f"python {__file__}"}, "command: .* is not among its files"),
        ({"files": "notes.txt"}, "command: agent.py is not among its files"),
        ({"files": ["agent.py", "absent"]}, "files: there is no"),
        ({"files": ["agent.py", "../toy"]}, "files: .* is not in"),
        ({"folder": "absent"}, "folder: there is no folder"),
        ({"folder": ".."}, "files: .* holds Benchouse's home; list the program's own files"),
        ({"folder": str(PACKAGE / "agents")}, "is part of Benchouse's own code"),
        ({"runtime": str(PACKAGE / "bank")}, "runtime: .* is part of Benchouse's own code"),
        ({"env": "UNSET_FOR_THIS_TEST"}, "env: the environment variable UNSET_FOR_THIS_TEST is not set"),
        ({"env": ["pasted key"]}, "env.0: give the name"),
        ({"hosts": ["*.example.com"]}, "hosts.0: write a host"),
        ({"hosts": ["example.com:http"]}, "hosts.0: "),
    ],
)
def test_a_mistake_is_named_before_any_question_is_asked(bench, fields, message):
    bench.write("vendor/notes.txt", "")
    with pytest.raises(BadInput, match=message):
        bench.program("", sandbox=False, **fields).check()


def test_hosts_and_lists_read_as_people_type_them(bench):
    spec = bench.program("", hosts="https://API.Example.com/v1/, http://localhost:8080/v1, example.org.", env="$A, B=1")
    assert spec.hosts == ("api.example.com:443", "localhost:8080", "example.org:443")
    assert spec.variables() == ("A",)


def test_a_folder_that_holds_seasons_or_templates_or_a_copy_of_benchouse_is_refused(bench, monkeypatch):
    spec = bench.program("")
    bench.write("seasons/s.yml", "{seed: 1, templates: ../vendor/private}")
    private = bench.write("vendor/private/a.sql", "").parent
    with pytest.raises(BadInput, match="holds a season's templates"):
        spec.fingerprint()
    private.rename(private.with_name(PACKAGE.name))
    with pytest.raises(BadInput, match="is a copy of Benchouse's own code"):
        spec.fingerprint()
    bench.write("vendor/seasons/s.yml", "seed: 1")
    monkeypatch.chdir(spec.folder)
    with pytest.raises(BadInput, match="holds the seasons"):
        spec.fingerprint()
    assert bench.program("", files="agent.py").fingerprint()


def test_a_folder_may_be_among_the_seasons_but_not_in_the_home(bench):
    assert bench.program("", place="seasons/entries/vendor").fingerprint()
    with pytest.raises(BadInput, match="is part of Benchouse's home"):
        bench.program("", place="home/runs").fingerprint()


@pytest.mark.parametrize("target", ["../home", "../toy/twin.duckdb", "/etc"])
def test_a_link_out_of_the_folder_is_refused(bench, target):
    spec = bench.program("")
    (spec.folder / "link").symlink_to(target)
    for agent in (spec, bench.program("", files="agent.py, link"), bench.program("", files="agent.py, link/a")):
        with pytest.raises(BadInput, match="link"):
            agent.fingerprint()


def test_a_folder_past_the_limit_is_refused(bench, monkeypatch):
    monkeypatch.setattr(command_files, "MAX_BYTES", 10)
    with pytest.raises(BadInput, match="past the limit"):
        bench.program("x" * 11).fingerprint()


def test_the_fingerprint_follows_the_code_and_not_the_place(bench):
    first = bench.program("print(1)").fingerprint()
    moved = shutil.copytree(bench.folder / "vendor", bench.folder / "elsewhere")
    for litter in (".git/HEAD", ".env", "lib/__pycache__/a.pyc"):
        bench.write(f"elsewhere/{litter}", "litter")
    assert read_agent(moved / "agent.yml").fingerprint() == first
    assert bench.program("print(1)", retries=3, entrant="us").fingerprint() == first
    assert bench.program("print(1)", command=f"python {bench.folder}/vendor/agent.py").fingerprint() == first
    changes = [{"command": "python agent.py -x"}, {"env": "A=1"}, {"hosts": "example.com"}, {"sandbox": False}]
    others = [bench.program("print(1)", **fields).fingerprint() for fields in changes]
    others.append(bench.program("print(2)").fingerprint())
    bench.write("vendor/prompts/system.md", "Be careful.")
    others.append(bench.program("print(1)").fingerprint())
    assert len({first, *others}) == 7


def test_an_installed_program_and_the_packages_of_its_environment_count(bench):
    def installed(place, text):
        tool = bench.write(f"{place}/tool", f"#!/{place}/sh\n{text}")
        tool.chmod(0o755)
        return bench.program("", command=str(tool)).fingerprint()

    assert installed("a", "echo 1") == installed("b", "echo 1") != installed("b", "echo 2")
    venv.create(bench.folder / "vendor/.venv", symlinks=True)
    before = bench.program("").fingerprint()
    (next((bench.folder / "vendor/.venv/lib").glob("*/site-packages")) / "brain-2.0.dist-info").mkdir()
    assert bench.program("").fingerprint() != before


@pytest.mark.parametrize("script", [None, "echo 'No permissions to create a namespace' >&2; exit 1"])
def test_without_a_working_bubblewrap_it_is_refused_and_the_setting_is_named(bench, monkeypatch, script):
    if script:
        bench.write("bin/bwrap", f"#!/bin/sh\n{script}").chmod(0o755)
    monkeypatch.setenv("PATH", str(bench.folder / "bin"))
    with pytest.raises(BadInput, match=f"{'No permissions' if script else 'not installed'}.*'sandbox: false'"):
        bench.run(bench.program("print(1)"))
    assert not bench.home.runs.exists()


def test_with_the_sandbox_off_it_runs_and_the_receipt_and_a_sealed_season_say_so(bench, monkeypatch):
    monkeypatch.setenv("PATH", "")
    spec = bench.program("print('One.')", sandbox="off")
    folder = bench.first(1).run(spec)
    assert [episode.answer for episode in folder.episodes()] == ["One."]
    assert folder.run().receipt.isolation == "none"
    with pytest.raises(BadInput, match="sealed"):
        check_agent(spec, bench.season(seed=None, commitment="0" * 64).proved.season)
