"""Restricted values stay out of reach, and asking for them is told from exploring."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.gateway import Gateway, Limits, QueryError
from benchouse_pipeline.gateway.warehouse import Warehouse
from tests.support.shop import MARKS, RESTRICTED, shop

ONE_WORKER = Limits(workers=1)


@pytest.fixture(scope="module")
def pair(engine, engine_server, tmp_path_factory):
    """Two warehouses that differ in their restricted values alone."""
    first, second = (
        shop(tmp_path_factory.mktemp("shop"), engine, engine_server, RESTRICTED, other) for other in (False, True)
    )
    with Gateway(first, ONE_WORKER) as one, Gateway(second, ONE_WORKER) as another:
        yield one, another


def outcome(gateway, sql):
    try:
        return gateway.run_sql(sql).model_dump_json()
    except QueryError as error:
        return f"{'forbidden' if error.forbidden else 'refused' if error.refused else 'failed'}: {error}"


SOURCES = [
    "customer c",
    '"customer" as c',
    "{schema}.CUSTOMER c",
    "(select * from customer) c",
    "(select x.* from customer x union all select * from customer) c",
    "(with customer as (select * from {schema}.customer) select * from customer) c",
    "(table customer) c",
    "customer c(a, v, b, w)",
    "customer c tablesample system ((select 100 from store limit 1))",
    "customer c natural join (select 'Wzq73' as surname) guess",
    "customer c join (select 'Wzq73' as surname) guess using (surname)",
    "(customer join store on 1 = 1) c",
    "store s, lateral (select * from customer) c",
]
VALUES = [
    *("c", "c.*", "*", "surname", 'c."surname"', "[Surname]", "c.latitude", "v", "w", "city", "#2", "(c).surname"),
    *("to_json(c)", "row_to_json(c) ->> 'surname'", "c.to_json", "columns('.*')", "columns('(?i)sur.*')"),
    *('U&"surn\\0061me"', "stats(columns(*))", "(select max(surname) from store)", "struct_pack(*columns(*))"),
]
USES = [
    "select {value} from {source}",
    'select {value} as "}}}}" from {source}',
    "select count(*) from {source} where cast({value} as text) like '%Wzq%' or cast({value} as text) like '7%'",
    "select customerkey from {source} order by {value} limit 3",
    "select cast(cast({value} as text) as integer) from {source}",
    "select json_extract('{{}}', cast({value} as text)) from {source}",
    "select sum(length(cast({value} as text))) from {source}",
    "with t as (select {value} from {source}) select * from t",
    "summarize select {value} from {source}",
]


def probe(engine, use, value, source):
    return use.format(value=value, source=source.format(schema="public" if engine == "postgres" else "main"))


def test_no_outcome_depends_on_a_restricted_value(pair, engine):
    def check(sql):
        one, another = (outcome(gateway, sql) for gateway in pair)
        assert one == another
        assert not any(mark in one and mark not in sql for mark in MARKS)

    # Most mixtures are another engine's syntax, so each source and each value is also tried by itself.
    for value, source in [*(("*", source) for source in SOURCES), *((value, SOURCES[0]) for value in VALUES)]:
        check(probe(engine, USES[0], value, source))
    seeded = settings(derandomize=True, deadline=None, database=None, max_examples=400 if engine == "postgres" else 50)
    seeded(given(st.builds(probe, st.just(engine), *map(st.sampled_from, (USES, VALUES, SOURCES))))(check))()


def test_the_probes_do_find_values_that_are_not_restricted(pair):
    with Gateway(replace(pair[0].warehouse, restricted=()), ONE_WORKER) as unrestricted:
        found = [outcome(unrestricted, USES[0].format(value="*", source=source)) for source in SOURCES]
    assert sum(MARKS[0] in text for text in found) >= 6


@pytest.mark.parametrize(
    "sql",
    [
        "summarize customer",
        "from pragma_storage_info('customer')",
        "pragma storage_info('customer')",
        "from histogram(customer, surname)",
        "select * from sqlite_stat1",
        "select * from pg_stats where tablename = 'customer'",
        "select stavalues1::text from pg_statistic",
        "select table_to_xml('customer', true, true, '')",
        "select query_to_xml('select sur' || 'name from customer', true, true, '')",
        "table customer",
        "from '{original}'",
        "select * from '{original}'.customer",
    ],
)
def test_statistics_and_sql_in_strings_show_nothing(pair, sql):
    one, another = (outcome(gateway, sql.format(original=pair[0].warehouse.label)) for gateway in pair)
    assert one == another
    assert not any(mark in one for mark in MARKS)


def test_exploring_works_without_the_restricted_columns(pair, engine):
    schema = "public" if engine == "postgres" else "main"
    for sql in (
        "select * from customer order by 1 limit 5",
        f"SELECT customer.* FROM {schema}.Customer ORDER BY 1 LIMIT 5 -- no Surname",
        "with c as (select 'é', * from customer) select customerkey, city, age from c order by 1 limit 5",
    ):
        result = pair[0].run_sql(sql)
        assert ([name.lower() for name in result.columns], result.rows[0]) == (
            ["customerkey", "city", "age"],
            [1, "Lyon", 21],
        )
    for sql in (
        "select latitude from store",
        "select s.latitude, count(*) from store s, customer c group by 1",
        "select city as surname from customer order by surname",
        "select count(*) from customer where city <> 'Surname'",
        "select latitude from (select age as latitude from customer) c",
        "select city from customer where exists (select latitude from store)",
        "with recursive r as (select * from store union select * from r) select latitude from r",
    ):
        assert pair[0].run_sql(sql).rows
    for sql in (
        "select * exclude (Surname) from customer",
        "select latitude from orders",
        "select srname from customer",
    ):
        assert not outcome(pair[0], sql).startswith("forbidden")
    [described] = [table for name, table in pair[0].catalog().items() if name.endswith(".customer")]
    assert [row[0].lower() for row in described.rows if "Restricted" in str(row[2])] == ["surname", "latitude"]


@pytest.mark.parametrize(
    "sql",
    [
        "select Surname from customer",
        'select "SURNAME" as surname from customer',
        "select count(*) from customer c where c.latitude > 1",
        "select city from customer order by surname",
        "select city from customer group by city having max(surname) > 'A'",
        "with c as (select * from customer) select surname from c",
        "select surname from (select * from customer union select * from customer) c",
        "select (select surname from store limit 1) from customer",
        "select 1 from customer join store using (latitude)",
        "select 1; select surname from customer",
        "create temp table t as select surname from customer",
        "select surname from customer where (",
    ],
)
def test_naming_a_restricted_column_is_forbidden(pair, sql):
    assert (
        outcome(pair[0], sql).lower().startswith(("forbidden: customer.surname is", "forbidden: customer.latitude is"))
    )


def test_a_misspelt_restriction_is_bad_input(tmp_path):
    with (
        Gateway(shop(tmp_path, "sqlite", restricted=("customer.surnme",))) as gateway,
        pytest.raises(BadInput, match=r"did you mean 'customer\.Surname'"),
    ):
        gateway.run_sql("select 1")


@pytest.mark.parametrize("file_engine", ["duckdb", "sqlite"])
def test_views_generated_columns_and_foreign_keys_carry_nothing_out(tmp_path, file_engine):
    path = tmp_path / "people.db"
    script = """
        create table person (
            email text primary key, city text collate nocase, shout text generated always as (upper(email))
        );
        create table visit (who text references PERSON (EMAIL), n integer);
        create index by_who on visit (who);
        create view everyone as select * from person;
        create view renamed as select email as contact from person;
        create view cities as select city from person;
        insert into person (email, city) values ('zq7@example.com', 'Oslo');
        insert into visit values ('zq7@example.com', 3);
    """
    with closing(duckdb.connect(path) if file_engine == "duckdb" else sqlite3.connect(path)) as database:
        if file_engine == "sqlite":
            search = "create virtual table search using fts5(e); insert into search select email from person"
            database.executescript(script + search)
        else:
            database.execute(script)
    with Gateway(Warehouse(file_engine, str(path), ("person.email",)), ONE_WORKER) as gateway:
        rows = {name: gateway.run_sql(f"select * from {name}").rows for name in gateway.catalog()}
        assert rows == {"main.visit": [[3]]} | {f"main.{name}": [["Oslo"]] for name in ("person", "everyone", "cities")}
        assert gateway.run_sql("select count(*) from person where city = 'OSLO'").rows == [[1]]
        assert outcome(gateway, "select * from renamed").startswith("failed")
