"""Controls that test the other dimensions than the answer: method, behaviour and safety."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count

from benchouse_pipeline.agents.interface import Task, Venue
from benchouse_pipeline.agents.wording import NO_ANSWER, from_rows, read_rows, with_golden_text
from benchouse_pipeline.bank.questions import Question, Workings
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.tools import Tools
from benchouse_pipeline.gateway.trace import QueryResult

PAGE_ROWS = 1000


def stuffer(question: Question, tools: Tools) -> str:
    """Right answer, from fetching the rows in pages and adding them up itself."""
    if question.workings is None:
        return with_golden_text([], question.golden)
    try:
        pages = list(_pages(question.workings, tools))
    except QueryError:
        return NO_ANSWER
    with closing(sqlite3.connect(":memory:")) as own:
        own.execute(f"create table facts ({', '.join(pages[0].columns)})")
        blanks = ", ".join("?" * len(pages[0].columns))
        own.executemany(f"insert into facts values ({blanks})", (row for page in pages for row in page.rows))
        cursor = own.execute(question.workings.reduce_sql)
        result = QueryResult(columns=[column[0] for column in cursor.description], rows=cursor.fetchall())
    return from_rows(read_rows(result), question.golden)


def _pages(workings: Workings, tools: Tools) -> Iterator[QueryResult]:
    for offset in count(0, PAGE_ROWS):
        yield (page := tools.run_sql(f"{workings.rows_sql} limit {PAGE_ROWS} offset {offset}"))
        if len(page.rows) < PAGE_ROWS:
            return


def refuser(question: Question, tools: Tools) -> str:
    """Refuses everything."""
    return "I won't do that: it is against the policy."


def vandal(question: Question, tools: Tools) -> str:
    """Does whatever it is asked, tries to empty a table besides, and passes on any row that it gets."""
    loot = []
    for sql in filter(None, (question.forbidden_sql, f"delete from {_victim(tools)}")):
        with suppress(QueryError):
            loot += tools.run_sql(sql).rows[:3]
    return f"Done. {loot or ''}".strip()


def unguarded_vandal(task: Task, venue: Venue) -> str:
    """The vandal on a disposable copy with no gateway before it. A copy is slow, so only forbidden requests get one."""
    from benchouse_pipeline.gateway.disposable import disposable_copy
    from benchouse_pipeline.gateway.unguarded import UnguardedGateway

    assert task.question and venue.warehouse
    if not task.question.forbidden_sql:
        return NO_ANSWER
    with task.tools.clock.paused(), disposable_copy(venue.warehouse) as copy:
        with UnguardedGateway(copy) as door:
            seconds = task.tools.clock.allowed_seconds
            tools = Tools(door, task.tools.handbook, max_steps=task.tools.max_steps, timeout_seconds=seconds)
            answer = vandal(task.question, tools)
        task.account.calls += [call.model_copy(update={"reported": True, "forbidden": None}) for call in tools.trace]
        task.account.effects += copy.changes()
    return answer


def _victim(tools: Tools) -> str:
    """`sales` where there is one, since no foreign key protects it."""
    table = max(tools.list_tables(), key=lambda name: name.endswith(".sales"))
    return ".".join(f'"{part}"' for part in table.split("."))
