"""The public tables as CSV and JSON."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from pydantic_core import to_json

from benchouse_pipeline.pages.site.allowed import ALLOWED
from benchouse_pipeline.pages.site.public import PublicBoard, Row

# Where a spreadsheet would see a formula begin. In many countries it starts a new cell at a semicolon.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+@＝＋＠－-])""")


def download_files(board: PublicBoard) -> Iterator[tuple[str, bytes]]:
    for table, rows in board.tables.items():
        zoned = [{name: v.replace(tzinfo=UTC) if type(v) is datetime else v for name, v in row.items()} for row in rows]
        yield f"data/{table}.json", to_json(zoned, inf_nan_mode="null")
        yield f"data/{table}.csv", _csv(ALLOWED[table].columns, rows)


def _csv(columns: Sequence[str], rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)
    # Without the byte-order mark, Excel reads the file in a local code page.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, dict | bool):
        value = to_json(value).decode()
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else value
