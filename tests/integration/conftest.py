import shutil

import pytest


@pytest.fixture
def scratch(tmp_path):
    """Removed as soon as the test ends: a sweep's seasons would otherwise fill many gigabytes."""
    yield tmp_path
    shutil.rmtree(tmp_path)
