import os
import signal

import pytest

from benchouse_pipeline.bank.project import Project, compiled_manifest
from benchouse_pipeline.home import Home

# A job started in the background ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def no_real_service():
    """No test can reach a paid service or the user's own home, whatever the shell has set."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name
            for name in os.environ
            if name.startswith(
                ("ANTHROPIC_", "OPENAI_", "SNOWFLAKE_", "LIGHTDASH_", "GRAPHJIN_", "BENCHOUSE_", "DAGSTER_")
            )
        ]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def dbt_home(pytestconfig):
    """Kept between test runs, since compiling the dbt project is slow and depends only on its files."""
    return Home(pytestconfig.cache.mkdir("benchouse"))


@pytest.fixture(scope="session")
def project(dbt_home):
    return Project.read(compiled_manifest(dbt_home))
