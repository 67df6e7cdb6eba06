import os
import subprocess
import sys

from benchouse_pipeline import temporary
from tests.support.command import ROOT

KILLED = """
import os, pathlib, sys
from benchouse_pipeline.temporary import temporary_folder
with temporary_folder(pathlib.Path(sys.argv[1])) as folder:
    (folder / "warehouse").touch()
    os.kill(os.getpid(), 9)
"""


def test_a_killed_processs_folder_is_cleared_and_no_other(tmp_path):
    with temporary.temporary_folder(tmp_path) as in_use:
        subprocess.run([sys.executable, "-c", KILLED, tmp_path], cwd=ROOT)
        [left] = set(tmp_path.iterdir()) - {in_use}
        (other := tmp_path / "benchouse-notes").mkdir()
        for folder in (in_use, left, other):
            os.utime(folder, (0, 0))
        (just_made := tmp_path / f"{temporary.PREFIX}new").mkdir()
        temporary._sweep.cache_clear()
        with temporary.temporary_folder(tmp_path):
            pass
        assert set(tmp_path.iterdir()) == {in_use, other, just_made}
    assert not in_use.exists()
