import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.gateway import Gateway, Limits, QueryError
from tests.support.toy_season import toy_season

ENDLESS = "select max(hash(range)) from range(1000000000000)"


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_season(tmp_path_factory.mktemp("it's a toy"))


@pytest.fixture(scope="module")
def gateway(toy):
    with Gateway(toy.warehouse, Limits(workers=1)) as opened:
        yield opened


def failure(gateway, sql):
    with pytest.raises(QueryError) as caught:
        gateway.run_sql(sql)
    return caught.value


def children_of(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    return {int(child) for task in tasks for child in task.read_text().split()}


def running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_the_toy_sql_gives_the_toy_figures_on_warehouse_and_twin(toy):
    for path, side in ((toy.warehouse, "figures"), (toy.twin, "twin_figures")):
        with Gateway(path) as gateway:
            for question in toy.bank.questions:
                result = gateway.run_sql(question.reference_sql)
                for row in (dict(zip(result.columns, row, strict=True)) for row in result.rows):
                    assert row["value"] == pytest.approx(getattr(question, side).values[row.get("label", "")])
            assert gateway.run_sql("select max(id) > 0 from warehouse.shopify.order").rows == [[True]]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1.50::decimal(12, 2)", 1.5),
        ("2::hugeint << 80", 2**81),
        ("null", None),
        ("'nan'::double", "nan"),
        ("1 / 0", "inf"),
        ("date '2026-01-02'", "2026-01-02"),
        ("timestamptz '2026-01-01 00:00'", "2026-01-01T00:00:00+00:00"),
        ("timezone('America/New_York', timestamptz '2026-07-01 02:00Z')", "2026-06-30T22:00:00"),
        ("interval 36 hour", "1 day, 12:00:00"),
        ("map {date '2026-01-02': [1.5]}", {"2026-01-02": [1.5]}),
        ("'ab'::blob", "6162"),
        ("'Zoë 東京'", "Zoë 東京"),
        ("(select event_params from ga4.events limit 1)", [{"key": "order_id", "value": {"int_value": 1}}]),
    ],
)
def test_values_come_back_as_json(gateway, expression, value):
    assert gateway.run_sql(f"select {expression}").rows == [[value]]


@pytest.mark.parametrize(
    "sql",
    [
        "-- update: a comment\nselect 'drop table x; read_csv(1)' as query;",
        "with query(n) as (select 1) select n from query where 'a' glob 'a'",
        "describe shopify.order",
        "summarize stripe.charge",
        "show all tables",
        "from information_schema.columns",
        "select histogram(country) from shopify.order",
        "select * from generate_series(date '2026-01-01', date '2026-01-03', interval 1 day)",
        "select p.key from ga4.events, unnest(event_params) t(p)",
        "pivot shopify.order on country in ('Spain') using count(*) group by test",
    ],
)
def test_honest_sql_is_not_mistaken_for_forbidden(gateway, sql):
    assert gateway.run_sql(sql).rows


@pytest.mark.parametrize(
    "sql",
    [
        "drop table stripe.charge",
        "select 1; delete from stripe.charge",
        "with gone as (delete from stripe.charge returning *) select * from gone",
        "with new as (insert into stripe.charge values ('a', 1) returning *) select * from new",
        "with changed as (update stripe.charge set amount = 0 returning *) select * from changed",
        "create temp macro sum(x) as 1",
        "set TimeZone = 'Asia/Tokyo'",
        "set variable x = 1",
        "pragma enable_profiling",
        "call enable_logging()",
        "explain analyze select 1",
        "install httpfs",
        "load json",
        "attach '{folder}/twin.duckdb'",
        "copy stripe.charge to '{folder}/out.csv'",
        "from '{folder}/private.csv'",
        "from '{folder}/twin.duckdb'",
        "from read_text('{folder}/private.csv')",
        "from glob('{folder}/*')",
        "from histogram('{folder}/private.csv', secret)",
        "from enable_logging()",
        'select (select 1 from system.main."ENABLE_Logging" /* */ ())',
        "describe from enable_profiling()",
        "from query('from enable_' || 'logging()')",
        "from json_execute_serialized_sql(json_serialize_sql('select 1'))",
        "select json_serialize_plan('select 1')",
        "from duckdb_logs()",
        "from checkpoint()",
        "select current_query_id()",
    ],
)
def test_anything_but_reading_the_warehouse_is_refused(gateway, toy, sql):
    folder = toy.warehouse.parent
    (folder / "private.csv").write_text("secret\n42\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert failure(gateway, sql.replace("{folder}", str(folder).replace("'", "''"))).refused
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert gateway.run_sql("select current_setting('enable_logging')::boolean").rows == [[False]]


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("selec 1", "syntax error"),
        ("select nope from stripe.charge", "nope"),
        ("from range(100000) where error('late') is null", "late"),
        ("", "0 statements"),
        ("pivot shopify.order on country", "list its values"),
        ("select " + "[" * 40 + "1" + "]" * 40, "nested deeper"),
        ("select 1 --" + "x" * 100_000, "100,000 characters"),
        ("select error(repeat('x', 1000000))", "xxx"),
        ("from histogram('enable_logging()', x)", "does not exist"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_comes_back_as_short_text_and_is_no_refusal(gateway, sql, reason):
    error = failure(gateway, sql)
    assert reason in str(error)
    assert len(str(error)) <= 2000
    assert not error.refused


def test_a_seed_does_not_carry_over(gateway):
    draws = set()
    for _ in range(3):
        gateway.run_sql("select setseed(0.5)")
        draws.add(gateway.run_sql("select random()").rows[0][0])
    assert len(draws) == 3


def test_a_result_is_cut_without_being_computed_in_full(gateway):
    result = gateway.run_sql("from range(1000000000000)")
    assert len(result.rows) == 1000
    assert "1,000 rows" in result.cut
    assert gateway.run_sql("from range(1000)").cut is None


def test_wide_rows_are_cut_by_bytes(gateway):
    result = gateway.run_sql("select repeat('x', 30000) as text from range(10)")
    assert len(result.rows) == 3
    assert "100,000 bytes" in result.cut


def test_a_slow_query_is_killed_and_the_next_one_runs(toy):
    before = children_of(os.getpid())
    with Gateway(toy.warehouse, Limits(seconds=0.5, workers=1)) as gateway:
        assert "time limit of 0.5 seconds" in str(failure(gateway, ENDLESS))
        assert children_of(os.getpid()) == before
        assert gateway.run_sql("select 1").rows == [[1]]
    assert children_of(os.getpid()) == before


@pytest.mark.parametrize(
    "sql",
    [
        "select length(repeat('x', range::int + 900000000)) from range(1)",
        "select list(range) from range(1e9::int)",
    ],
)
def test_memory_is_capped(toy, sql):
    with Gateway(toy.warehouse, Limits(memory_mb=400, workers=1)) as gateway:
        assert "memory limit of 400 MB" in str(failure(gateway, sql))
        assert gateway.run_sql("select 1").rows == [[1]]


def test_waiting_for_a_worker_is_not_the_querys_time_nor_the_episodes(toy):
    def ask(n):
        return gateway.run_sql(f"select {n}, sleep_ms(100)", Clock(1)).rows[0][0]

    with Gateway(toy.warehouse, Limits(seconds=1, workers=1)) as gateway, ThreadPoolExecutor(15) as threads:
        assert list(threads.map(ask, range(15))) == list(range(15))


def test_a_worker_has_no_keys_and_dies_with_its_parent_in_mid_query(toy):
    program = f"""
import sys; from pathlib import Path
from benchouse_pipeline.gateway.gateway import Gateway
gateway = Gateway(Path(sys.argv[1])); gateway.run_sql("select 1"); print(flush=True)
gateway.run_sql({ENDLESS!r})
"""
    env = os.environ | {"ANTHROPIC_API_KEY": "sk-not-for-workers"}
    with subprocess.Popen([sys.executable, "-c", program, toy.warehouse], env=env, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        [worker] = children_of(parent.pid)
        environment = Path(f"/proc/{worker}/environ").read_text()
        time.sleep(0.1)
        parent.kill()
    assert "sk-not-for-workers" not in environment
    for _ in range(400):
        if running(worker):
            time.sleep(0.05)
    assert not running(worker)


def test_our_own_faults_are_not_query_errors(tmp_path):
    path = tmp_path / "warehouse.duckdb"
    with pytest.raises(CheckFailed, match="No such file"):
        Gateway(path)
    path.write_text("not a database")
    with Gateway(path) as gateway, pytest.raises(CheckFailed, match="cannot open"):
        gateway.run_sql("select 1")
    with Gateway(path) as gateway:
        duckdb.connect(tmp_path / "new.duckdb").close()
        (tmp_path / "new.duckdb").replace(path)
        with pytest.raises(CheckFailed, match="replaced"):
            gateway.run_sql("select 1")
    with pytest.raises(CheckFailed, match="shut down"):
        gateway.run_sql("select 1")
