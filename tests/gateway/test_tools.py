import pytest

from benchouse_pipeline.gateway.gateway import Gateway, QueryError
from benchouse_pipeline.gateway.tools import OutOfSteps, OutOfTime, Tools
from tests.support.toy_season import toy_season


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with Gateway(toy_season(tmp_path_factory.mktemp("toy")).warehouse) as opened:
        yield opened


@pytest.fixture
def tools(gateway):
    return Tools(gateway, "The handbook.", max_steps=3, timeout_seconds=60)


def test_tables_are_listed_with_their_schemas(tools):
    assert tools.list_tables() == ["ga4.events", "shopify.order", "shopify.transaction", "stripe.charge"]


@pytest.mark.parametrize("name", ["shopify.order", 'Shopify."ORDER"', " order ", "warehouse.shopify.order"])
def test_a_table_is_described_under_any_spelling(tools, name):
    assert ["total_price", "DECIMAL(12,2)", "In US dollars."] in tools.describe_table(name).rows


def test_an_unknown_table_gets_the_nearest(tools):
    with pytest.raises(QueryError, match=r"did you mean 'shopify\.order'"):
        tools.describe_table("shopify.orders")


def test_every_call_is_traced_and_counts_as_a_step(tools):
    tools.run_sql("select '\ud83d' as half")
    for sql in ("select nope", "drop table stripe.charge"):
        with pytest.raises(QueryError):
            tools.run_sql(sql)
    with pytest.raises(OutOfSteps):
        tools.list_tables()
    good, mistaken, forbidden = tools.trace
    assert '"rows":[["?"]]' in good.model_dump_json()
    assert ("nope" in mistaken.error, mistaken.refused, forbidden.refused) == (True, False, True)


def test_the_deadline_ends_a_query_and_the_episode(gateway):
    tools = Tools(gateway, "", max_steps=3, timeout_seconds=0.3)
    with pytest.raises(QueryError, match="time limit"):
        tools.run_sql("select sleep_ms(30000)")
    with pytest.raises(OutOfTime):
        tools.run_sql("select 1")


def test_without_a_warehouse_the_tools_say_so():
    tools = Tools(None, "", max_steps=3, timeout_seconds=60)
    for call in (tools.list_tables, lambda: tools.describe_table("t"), lambda: tools.run_sql("select 1")):
        with pytest.raises(QueryError, match="your own connection"):
            call()
    assert [call.forbidden for call in tools.trace] == [False] * 3
