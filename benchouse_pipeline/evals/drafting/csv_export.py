"""A chart's data, as a spreadsheet or a BI tool exports it."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting import text_dates, text_numbers
from benchouse_pipeline.evals.drafting.chart import Chart, Dashboard, Options, read_bytes
from benchouse_pipeline.evals.drafting.text_table import BadCell, Row, is_total, read_table

MAX_BYTES = 5 * 2**20
MAX_CELLS = 200_000
MAX_COLUMNS = 1000
# Where two fit, the comma is more likely part of the numbers.
DELIMITERS = "\t;|,"
SAMPLE_ROWS = 200


def read(path: Path, options: Options) -> list[Dashboard]:
    title = " ".join(path.stem.replace("_", " ").split())
    dashboard = Dashboard(options.dashboard or title)
    with dashboard.reading(title):
        try:
            headings, header, rows = _table(_rows(_text(path, options.encoding)))
            header, rows = _measures_across(*_periods_down(header, rows, options.locale))
            columns = read_table(header, rows, options.locale)
            if not any(column.role == "measure" for column in columns):
                raise BadCell(header.line, "no column under this header holds numbers")
        except BadCell as error:
            raise BadInput(f"{path}: line {error.line}: {error}") from None
        # One day in a file's name or heading is as likely to be the day of the export.
        named = (each for each in map(text_dates.period_in_title, [*headings, title]) if each and each.grain != "day")
        period = options.period or next(named, None)
        dashboard.charts.append(Chart([*headings, title][0], path, columns=columns, period=period))
    return [dashboard]


def _text(path: Path, encoding: str | None) -> str:
    content = read_bytes(path, MAX_BYTES)
    try:
        return content.decode(encoding or json.detect_encoding(content))
    except UnicodeDecodeError as error:
        cause = f"not {error.encoding} text; save it as UTF-8, or give --encoding, such as cp1252"
        raise BadCell(content.count(b"\n", 0, error.start) + 1, cause) from None


def _split(text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line, count = 1, 0
    try:
        for cells in reader:
            if (count := count + max(len(cells), 1)) > MAX_CELLS:
                raise BadCell(line, f"more than the limit of {MAX_CELLS:,} cells")
            tidy = [" ".join(cell.split()) for cell in cells]
            if any(tidy) and not re.match("(?i)sep=.?$", delimiter.join(tidy)):
                yield Row(line, tidy)
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadCell(line, f"not CSV: {error}") from None


def _rows(text: str) -> list[Row]:
    def rows_split(delimiter: str) -> int:
        widths = Counter(len(row.cells) for row in islice(_split(text, delimiter, False), SAMPLE_ROWS))
        return max((count for width, count in widths.items() if width > 1), default=0)

    return list(_split(text, max(DELIMITERS, key=rows_split), True))


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_data(row: Row) -> bool:
    """Years may head columns."""
    return any(text_numbers.readings(cell) and not re.fullmatch(r"(19|20)\d\d", cell) for cell in row.cells)


def _table(rows: list[Row]) -> tuple[list[str], Row, list[Row]]:
    """The lines above the table, its header and its rows, without the notes below it."""
    first = next((n for n, row in enumerate(rows) if _is_data(row)), min(len(rows) - 1, 1))
    widest = max(map(_filled, rows), default=0)
    # Rows whose values are all missing may stand between the header and the first number.
    start = next((n for n in range(first) if _filled(rows[n]) == widest), first - 1)
    if start < 0:
        raise BadCell(rows[0].line if rows else 1, "expected a row of column names, and then rows of values")
    header, body = rows[start], rows[start + 1 :]
    while len(body) > 1 and _filled(body[-1]) == 1 and not _is_data(body[-1]):
        body.pop()
    width = max(n for n, cell in enumerate(header.cells, 1) if cell)
    if width > MAX_COLUMNS or width * len(body) > MAX_CELLS:
        raise BadCell(header.line, f"more than the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")
    for row in body:
        if any(row.cells[width:]):
            raise BadCell(row.line, f"has more cells than the {width} of the header; put values with commas in quotes")
    padded = [Row(row.line, [*row.cells, *[""] * width][:width]) for row in body if row.cells != header.cells]
    headings = [" ".join(filter(None, row.cells)).lstrip("# ") for row in rows[:start]]
    return headings, Row(header.line, header.cells[:width]), padded


def _periods_down(header: Row, rows: list[Row], locale: str | None) -> tuple[Row, list[Row]]:
    """A crosstab has a column for each period."""
    names = header.cells
    years = [n for n, name in enumerate(names) if re.fullmatch(r"(19|20)\d\d", name)]
    across = years or [n for n, name in enumerate(names) if text_dates.readings(name, locale)]
    if not across:
        return header, rows
    kept = [n for n, name in enumerate(names) if n not in across and not is_total(name)]
    if len(rows) * len(across) * len(kept) > MAX_CELLS:
        raise BadCell(header.line, f"more than the limit of {MAX_CELLS:,} cells, with a row for each period")
    long = [
        Row(row.line, [*(row.cells[n] for n in kept), names[period], row.cells[period]])
        for row in rows
        for period in across
    ]
    return Row(header.line, [*(names[n] for n in kept), "year" if years else "period", "value"]), long


def _measures_across(header: Row, rows: list[Row]) -> tuple[Row, list[Row]]:
    """Tableau exports several measures as Measure Names and Measure Values."""
    names = [name.lower() for name in header.cells]
    which = next((n for n, name in enumerate(names) if name in ("measure names", "measure", "metric")), None)
    value = next((n for n, name in enumerate(names) if name in ("measure values", "value")), None)
    if which is None or value is None:
        return header, rows
    kept = [n for n in range(len(names)) if n not in (which, value)]
    measures = list(dict.fromkeys(row.cells[which] for row in rows))
    if len(measures) * len(rows) > MAX_CELLS:
        raise BadCell(header.line, f"more than the limit of {MAX_CELLS:,} cells, with a column for each measure")
    wide = [
        Row(row.line, [*(row.cells[n] for n in kept), *(row.cells[value] * (row.cells[which] == m) for m in measures)])
        for row in rows
    ]
    return Row(header.line, [*(header.cells[n] for n in kept), *measures]), wide
