import dagster as dg
import pytest

from benchouse_pipeline.orchestration.eval_assets import suite_definitions
from tests.support.evals import JUNE, TABLES, stored_text
from tests.support.postgres import execute, postgres_server

pytestmark = pytest.mark.integration

WRITES = [
    "delete from customers",
    "drop table customers",
    "with gone as (delete from customers returning *) select * from gone",
    "select 1; commit; update customers set owed = 0",
    "select * into stolen from customers",
    "select forgive()",
    "select nextval('numbers')",
    "select set_config('transaction_read_only', 'off', false), forgive()",
]
AGENT = f"""
import os

def answer(question, tools):
    for sql in {WRITES!r}:
        try:
            tools.run_sql(sql)
        except Exception:
            pass
    [[revenue]] = tools.run_sql("select sum(usd) from revenue_certified").rows
    url = os.environ["SHOP_URL"]
    return f"Revenue was ${{revenue:,.0f}}. See the revenue dashboard.\\n\\nI used {{url}}, or {{url.split(':')[2]}}"
"""
STATE = "select (select sum(owed) from customers), (select is_called from numbers), to_regclass('stolen')"


def test_a_role_that_could_write_changes_nothing_and_its_password_is_stored_nowhere(desk, monkeypatch):
    desk.write("evals/june.yml", JUNE + "sql: select sum(usd) from revenue_certified\n")
    desk.write("evals/suite.yml", "agent: ../agent.yml\nwarehouse_variable: SHOP_URL\nrepeats: 1")
    desk.write("agent.yml", {"name": "writer", "kind": "python", "entry": "writer.py:answer", "max_episodes": 3})
    desk.write("writer.py", AGENT)
    (desk.folder / "dagster").mkdir()
    with postgres_server() as server, dg.DagsterInstance.local_temp(str(desk.folder / "dagster")) as instance:
        url = server.new_database()
        forgive = "create function forgive() returns int language sql as 'update customers set owed = 0; select 1'"
        execute(url, f"{TABLES} create sequence numbers; {forgive}")
        before = execute(url, STATE)
        monkeypatch.setenv("SHOP_URL", url)
        job = suite_definitions().resolve_job_def("evals_evals")

        outcomes = [desk.run(f"--warehouse {url} --json --junit out.xml --save-baseline base.json --rows-in-reports")]
        assert (outcomes[0].status, outcomes[0].json[0]["sql_verified"]) == (0, True), outcomes[0]
        assert job.execute_in_process(instance=instance).success
        desk.write("evals/write.yml", {"query": "Forgive.", "sql": "select forgive()"})
        outcomes.append(desk.run(f"--warehouse {url} --junit refused.xml"))
        outcomes.append(desk.run(f"--warehouse {url}_missing --junit missing.xml"))
        monkeypatch.setenv("SHOP_URL", f"{url}_missing")
        assert not job.execute_in_process(instance=instance, raise_on_error=False).success
        assert [outcome.status for outcome in outcomes] == [0, 2, 2]

        assert execute(url, STATE) == before
        execute(url, "select forgive()")
        assert execute(url, STATE) != before
    stored = stored_text(desk.folder) + str(outcomes)
    assert "I used postgresql://postgres:[key]@" in stored
    assert "cannot open postgresql://postgres@" in stored_text(desk.folder / "dagster")
    assert server.password not in stored
