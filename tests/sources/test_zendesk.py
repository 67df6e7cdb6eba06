import duckdb
import polars as pl
import pytest

from benchouse_pipeline.sources.zendesk.wording import REQUESTS
from tests.support.sources import land


@pytest.fixture(scope="module")
def landed(tmp_path_factory):
    return land(tmp_path_factory.mktemp("zendesk"), scale=0.1, traps="all", sources=("zendesk",), chunk_rows=700)


@pytest.fixture(scope="module")
def rows(landed):
    with duckdb.connect(landed.warehouse, read_only=True) as database:
        database.execute("use zendesk")
        yield lambda sql: database.execute(sql).fetchall()


@pytest.mark.parametrize(
    ("table", "column", "parent"),
    [
        ("ticket", "requester_id", "user"),
        ("ticket", "assignee_id", "user"),
        ("ticket", "group_id", "group"),
        ("ticket_comment", "ticket_id", "ticket"),
        ("ticket_comment", "user_id", "user"),
        ("ticket_field_history", "ticket_id", "ticket"),
        ("ticket_tag", "ticket_id", "ticket"),
        ("satisfaction_rating", "ticket_id", "ticket"),
    ],
)
def test_every_key_finds_exactly_one_parent(rows, table, column, parent):
    [(children,)] = rows(f"select count(*) from {table}")
    joined = rows(f'select count(*) from {table} as child join "{parent}" as parent on parent.id = child.{column}')
    assert children > 0 and joined == [(children,)]


@pytest.mark.parametrize(
    ("table", "time"),
    [
        ("ticket", "created_at"),
        ("user", "created_at"),
        ("ticket_comment", "created"),
        ("satisfaction_rating", "created_at"),
    ],
)
def test_ids_rise_with_time_so_that_planted_rows_do_not_stand_out(rows, landed, table, time):
    times = [at for (at,) in rows(f'select {time} from "{table}" order by id')]
    assert times == sorted(times) and times[-1] < landed.plan.landing(landed.ledger).end


def test_a_tickets_history_ends_in_its_status_at_its_last_update(rows):
    assert rows("""
        select distinct ticket.status = last.status and ticket.updated_at = last.updated
        from ticket join (
            select ticket_id, arg_max(value, rowid) filter (field_name = 'status') as status, max(updated) as updated
            from ticket_field_history group by 1
        ) as last on last.ticket_id = ticket.id
    """) == [(True,)]


def test_a_ticket_opens_with_its_description_and_no_blank_is_left_unfilled(rows):
    assert rows("""
        select distinct ticket.description = opening.body and ticket.requester_id = opening.user_id
        from ticket left join (select distinct on (ticket_id) * from ticket_comment order by id) as opening
            on opening.ticket_id = ticket.id
    """) == [(True,)]
    texts = "select body as text from ticket_comment union all select subject from ticket"
    assert rows(f"from ({texts}) where text is null or regexp_matches(text, '[{{}}]|  | [.?,]')") == []


def test_requests_name_their_product_and_vary(rows, landed):
    descriptions = "\n".join(text for (text,) in rows("select description from ticket"))
    assert all(product in descriptions for product in landed.ledger.read("tickets")["product"].drop_nulls().unique())
    assert all(request in descriptions for request in REQUESTS["Delivery"])


def test_both_tables_give_the_same_last_rating_as_the_ledger(rows, landed):
    ratings = rows("""
        select ticket_id, arg_max(score, created_at) from satisfaction_rating where score != 'offered'
        group by 1 order by 1
    """)
    assert ratings == rows("""
        select ticket_id, arg_max(value, updated) from ticket_field_history
        where field_name = 'satisfaction_score' and value != 'offered' group by 1 order by 1
    """)
    assert sorted(score for _, score in ratings) == sorted(landed.ledger.read("tickets")["rating"].drop_nulls())


def test_a_merged_ticket_is_listed_on_an_earlier_one_from_the_same_person(rows):
    assert rows("""
        select distinct kept.requester_id = merged.requester_id and kept.id < merged.id
        from ticket as merged
        join ticket_tag on ticket_tag.ticket_id = merged.id and tag = 'closed_by_merge'
        left join ticket as kept on kept.merged_ticket_ids = '[' || merged.id || ']'
    """) == [(True,)]


def test_a_hire_joins_on_the_storys_day_and_takes_no_tickets(rows, landed):
    calendar, days = landed.plan.company.calendar, landed.plan.story.innocent_days("support_hire")
    idle = rows("""
        select created_at from "user"
        where role = 'agent' and id not in (select assignee_id from ticket union select user_id from ticket_comment)
        order by 1
    """)
    joined = pl.Series([at for (at,) in idle]).dt.convert_time_zone(calendar.time_zone).dt.date()
    assert days and joined.to_list() == [calendar.date(day) for day in days]
