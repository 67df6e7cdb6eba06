import pytest

from tests.support.postgres import postgres_server


@pytest.fixture(scope="session")
def server():
    with postgres_server() as started:
        yield started


@pytest.fixture(scope="module", params=["duckdb", "sqlite", pytest.param("postgres", marks=pytest.mark.integration)])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def engine_server(engine, request):
    """The server, if the engine has one."""
    return request.getfixturevalue("server") if engine == "postgres" else None
