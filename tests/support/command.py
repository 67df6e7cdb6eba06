"""The `benchouse` command as users call it: a process, in a folder of its own."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb

ROOT = Path(__file__).parents[2]
BENCHOUSE = Path(sys.executable).with_name("benchouse")


@dataclass(frozen=True)
class Shell:
    folder: Path
    executable: Path = BENCHOUSE

    @property
    def home(self):
        return self.folder / ".benchouse"

    def sharing_dbt_cache(self, dbt_home):
        (self.home / "cache").mkdir(parents=True)
        (self.home / "cache" / "dbt").symlink_to(dbt_home.cache / "dbt")
        return self

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def start(self, line, output=subprocess.PIPE, **env):
        pipes = {"stdout": output, "stderr": output, "text": True}
        return subprocess.Popen(
            [self.executable, *line.split()], cwd=self.folder, env=os.environ | env, start_new_session=True, **pipes
        )

    def __call__(self, line, status=0, **env):
        process = self.start(line, **env)
        stdout, stderr = process.communicate()
        assert process.returncode == status, stderr
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(line, status, stdout, stderr)

    def json(self, line, **env):
        return json.loads(self(f"{line} --json", **env).stdout)

    def query(self, sql):
        with duckdb.connect(self.home / "leaderboard.duckdb", read_only=True) as board:
            return board.execute(sql).fetchall()


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
