import json
import shutil

import pytest

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.pages.site.build import build_site
from benchouse_pipeline.pages.site.folder import MANIFEST, write_site
from tests.board.made_runs import write_run

FIRST = {"index.html": b"first", "runs/a.html": b"a"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def out(tmp_path):
    write_site(tmp_path / "out", FIRST.items())
    return tmp_path / "out"


def test_a_rebuild_leaves_no_stale_page(home, tmp_path):
    write_run(home, "RRR")
    gone = write_run(home, "RRR", season="gone", run_id="gone")
    build_site(home, tmp_path / "out")
    assert "runs/gone.html" in contents(tmp_path / "out")
    shutil.rmtree(gone.path)
    build_site(home, tmp_path / "out")
    assert [name for name in contents(tmp_path / "out") if "gone" in name] == []


def test_what_somebody_added_to_a_site_stays(out):
    (out / "CNAME").write_bytes(b"mine")
    (out / "runs/notes.txt").write_bytes(b"mine")
    write_site(out, [("index.html", b"second")])
    assert contents(out) == {"index.html": b"second", "CNAME": b"mine", "runs/notes.txt": b"mine"}
    with pytest.raises(BadInput, match="CNAME is not the earlier site's"):
        write_site(out, [("index.html", b"third"), ("CNAME", b"ours")])
    assert contents(out) == {"index.html": b"second", "CNAME": b"mine", "runs/notes.txt": b"mine"}


@pytest.mark.parametrize(("name", "cause"), [("", "not an earlier site"), ("index.html", "is a file")])
def test_what_is_not_a_site_is_refused_untouched(tmp_path, name, cause):
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(BadInput, match=cause):
        write_site(tmp_path / name, FIRST.items())
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("index.html", b"mine")]


def test_a_new_git_checkout_counts_as_empty(tmp_path):
    (tmp_path / ".git").write_bytes(b"gitdir")
    write_site(tmp_path, FIRST.items())
    assert contents(tmp_path) == FIRST | {".git": b"gitdir"}


def test_a_failed_build_leaves_the_earlier_site(out):
    def failing():
        yield "index.html", b"second"
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        write_site(out, failing())
    assert contents(out) == FIRST


@pytest.mark.parametrize("listed", ["../mine/a.html", "link/a.html"])
def test_nothing_outside_the_folder_is_removed(out, tmp_path, listed):
    shutil.copytree(out / "runs", tmp_path / "mine")
    (out / "link").symlink_to(tmp_path / "mine")
    (out / MANIFEST).write_text(json.dumps({"files": [listed]}))
    with pytest.raises(BadInput, match="leads out of"):
        write_site(out, [])
    assert (tmp_path / "mine/a.html").exists()


def test_a_site_is_never_built_around_the_private_home(home):
    write_run(home, "RRR")
    with pytest.raises(BadInput, match="which is private"):
        build_site(home, home.root.parent)


def test_with_no_runs_nothing_is_written(home, tmp_path):
    with pytest.raises(BadInput, match="no runs to show"):
        build_site(home, tmp_path / "out")
    assert list(tmp_path.iterdir()) == []
