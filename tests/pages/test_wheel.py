import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from benchouse_pipeline.home import PACKAGE
from tests.support.command import ROOT


@pytest.mark.integration
def test_every_template_and_static_file_ships(tmp_path):
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "build", "-q", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, ROOT], check=True)
    needed = {path for path in (PACKAGE / "pages").rglob("*.*") if path.suffix != ".pyc"}
    assert {".html", ".css", ".js", ".svg", ".py"} == {path.suffix for path in needed}
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert needed <= {ROOT / name for name in wheel.namelist()}
