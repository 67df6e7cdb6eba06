import itertools

import pytest

from benchouse_pipeline.layers.formats import find_format
from benchouse_pipeline.layers.measuring import measure
from benchouse_pipeline.layers.probes import open_prober
from benchouse_pipeline.layers.scoring import score
from tests.support.layers import toy_reference, write_files


@pytest.fixture(scope="package")
def toy(tmp_path_factory):
    return toy_reference(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="package")
def prober(toy):
    with open_prober(toy.warehouse, toy.twin) as opened:
        yield opened


@pytest.fixture
def read(tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())
    return lambda name, files: find_format(name).read(write_files(next(folders), files))


@pytest.fixture
def scored(toy, prober, read):
    return lambda name, files: score(toy, read(name, files), find_format(name), prober)


@pytest.fixture
def values(prober, read):
    """What each metric gives on the toy warehouse, by its bare name, and why each other definition cannot be read."""

    def run(name, files):
        measured = measure(read(name, files), prober)
        found = {measured.fields[each].name: measured.results[each].values[0] for each in measured.metrics}
        return found, measured.layer.unreadable

    return run
