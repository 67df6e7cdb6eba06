"""A Tableau workbook's dashboards, with a query rebuilt for each of their sheets."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting.chart import MAX_CHARTS, Chart, Dashboard, Options, Skipped
from benchouse_pipeline.evals.drafting.database import Database, select
from benchouse_pipeline.evals.drafting.tableau_file import read_workbook
from benchouse_pipeline.evals.drafting.tableau_filters import condition, keeps_all
from benchouse_pipeline.evals.drafting.tableau_formulas import (
    AGGREGATES,
    MAX_CHARACTERS,
    NAME,
    Term,
    aggregated,
    combined,
)
from benchouse_pipeline.evals.drafting.tableau_source import PARAMETERS, ROW_COUNT, Source, names_in

_REFERENCE = re.compile(rf"{NAME}(?:\.{NAME})+")
# Pills that Tableau makes up, and that split no rows.
_GENERATED = re.compile(r":Measure Names|Multiple Values|(Latitude|Longitude|Geometry) \(generated\)")
_AGGREGATE_WORDS = {"AVG": "average ", "MIN": "minimum ", "MAX": "maximum ", "MEDIAN": "median "}
_AGGREGATE_WORDS |= {"COUNT": "count of ", "COUNTD": "distinct count of "}


@dataclass(frozen=True)
class Pill:
    """A field as a sheet uses it."""

    name: str
    term: Term
    unit: str | None = None


def read(path: Path, options: Options, database: Database) -> list[Dashboard]:
    book = read_workbook(path)
    elements = {each.get("name", ""): each for each in book.findall("datasources/datasource")}
    parameters = Source(elements[PARAMETERS], None, database) if PARAMETERS in elements else None
    sources = {name: Source(element, parameters, database) for name, element in elements.items()}
    shared = book.findall("shared-views/shared-view/filter")
    sheets = {sheet.get("name", ""): sheet for sheet in book.findall("worksheets/worksheet")}
    if not sheets:
        raise BadInput(f"{path}: has no worksheets")
    shown = {
        board.get("name", ""): [name for zone in board.iter("zone") if (name := zone.get("name", "")) in sheets]
        for board in book.findall("dashboards/dashboard[@name]")
        if board.get("type") != "storyboard"
    }
    if sum(len({*titles}) or 1 for titles in shown.values()) > MAX_CHARTS:
        raise BadInput(f"{path}: its dashboards show more than the limit of {MAX_CHARTS:,} charts")
    dashboards = []
    for name, titles in (shown or {path.stem: list(sheets)}).items():
        dashboards.append(dashboard := Dashboard(options.dashboard or name))
        for title in dict.fromkeys(titles):
            with dashboard.reading(title):
                dashboard.charts.append(_Sheet(sheets[title], sources, shared).chart(title, path, options))
    return dashboards


def _references(text: str) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        raise Skipped(f"its shelves pass the limit of {MAX_CHARACTERS:,} characters")
    return _REFERENCE.findall(text)


def _is_on_measure_names(element: Element) -> bool:
    return element.get("column", "").endswith("[:Measure Names]")


class _Sheet:
    def __init__(self, sheet: Element, sources: dict[str, Source], shared: list[Element]) -> None:
        used = {each.get("name", "") for each in sheet.findall("table/view/datasources/datasource")} - {PARAMETERS}
        if len(used) != 1 or not used <= sources.keys():
            raise Skipped("it blends several data sources" if len(used) > 1 else "it has no data source")
        if sheet.find("table/view/aggregation[@value='false']") is not None:
            raise Skipped("it shows rows without aggregating them")
        self._sheet, self._source = sheet, sources[used.pop()]
        self._source.check()
        self._source.learn(sheet.findall("table/view/datasource-dependencies/column"))
        instances = [*self._source.element.findall("column-instance"), *sheet.iter("column-instance")]
        self._instances = {"".join(names_in(each.get("name", ""))[-1:]): each for each in instances}
        # A filter shared between sheets is kept apart from them, and each that it applies to lists it as a slice.
        slices = {each.text for each in sheet.findall("table/view/slices/column")}
        self._filters = [
            *sheet.findall("table/view/filter"),
            *(each for each in shared if each.get("column") in slices),
        ]
        if lost := slices - {each.get("column") for each in self._filters}:
            raise Skipped(f"its filter on {min(map(str, lost))} is not in the workbook")
        self._filters += self._source.element.findall("filter")

    def chart(self, title: str, path: Path, options: Options) -> Chart:
        pills = self._shown()
        measures = [pill for pill in pills if pill.term.is_aggregate and pill.term.type == "number"]
        dimensions = [pill for pill in pills if not pill.term.is_aggregate]
        if not measures:
            raise Skipped("it shows no numbers")
        filters = [each for each in self._filters if not _is_on_measure_names(each) and not keeps_all(each)]
        top = next((each for each in filters if each.find("groupfilter[@function='end']") is not None), None)
        fields = [(each, self._pill(each.get("column", "")).term) for each in filters if each is not top]
        tests = [(field, condition(element, field, options.as_of)) for element, field in fields]
        terms = [pill.term for pill in pills] + [field for field, _ in tests]
        sql = select(
            [(pill.name, pill.term.sql) for pill in dimensions],
            [(pill.name, pill.term.sql) for pill in measures],
            self._source.from_clause([term for term in terms if term.is_aggregate], terms),
            [test for field, test in tests if not field.is_aggregate],
            [test for field, test in tests if field.is_aggregate],
        )
        if top is not None:
            sql += self._top(top, [element for element, _ in fields], dimensions, measures)
        caption = "".join(run.text or "" for run in self._sheet.findall("layout-options/caption/formatted-text/run"))
        return Chart(title, path, caption, sql, units={pill.name: pill.unit for pill in measures if pill.unit})

    def _top(self, top: Element, others: list[Element], dimensions: list[Pill], measures: list[Pill]) -> str:
        """Tableau picks the top N after its context and data source filters, and before all others."""
        earlier = self._source.element.findall("filter")
        end, order = top.find("groupfilter"), top.find("groupfilter/groupfilter[@function='order']")
        if (
            end is not None
            and order is not None
            and all(each.get("context") == "true" or each in earlier for each in others)
        ):
            by, count = self._source.formula(order.get("expression", "")), end.get("count", "")
            is_plain = [each.get("function") for each in order] == ["level-members"] and end.get("units") == "records"
            is_shown = dimensions == [self._pill(top.get("column", ""))] and by in [pill.term for pill in measures]
            if is_plain and is_shown and count.isdecimal():
                is_falling = (order.get("direction") == "DESC") == (end.get("end") == "top")
                return f"\norder by {by.sql}{' desc' * is_falling} nulls last\nlimit {count}"
        raise Skipped("its top-N filter is by other rows or measures than those that it shows")

    def _shown(self) -> list[Pill]:
        shelves = [self._sheet.findtext(f"table/{shelf}", "") for shelf in ("rows", "cols")]
        shelves += [each.text or "" for each in self._sheet.findall("table/pages/column")]
        on_shelves = _references(" ".join(shelves))
        panes = [
            self._pills([mark.get("column", "") for mark in pane.findall("encodings/*") if mark.tag != "tooltip"])
            for pane in self._sheet.findall("table/panes/pane")
        ]
        if len({frozenset(pill for pill in pane if not pill.term.is_aggregate) for pane in panes}) > 1:
            raise Skipped("its axes are split by different fields")
        return list(dict.fromkeys([*self._pills(on_shelves), *(pill for pane in panes for pill in pane)]))

    def _pills(self, references: list[str]) -> list[Pill]:
        if any(reference.endswith("[Multiple Values]") for reference in references):
            references = references + self._measure_values()
        return [
            self._pill(each) for each in references if each and not _GENERATED.fullmatch("".join(names_in(each)[-1:]))
        ]

    def _measure_values(self) -> list[str]:
        filters = filter(_is_on_measure_names, self._filters)
        groups = [group for each in filters for group in each.iter("groupfilter")]
        if not groups or any(group.get("function") not in ("union", "member") for group in groups):
            raise Skipped("it does not list which measures it shows")
        return _references(" ".join(group.get("member", "") for group in groups))

    def _pill(self, reference: str) -> Pill:
        source, names = self._source, names_in(reference) or [reference]
        instance = self._instances.get(names[-1])
        if instance is None:
            return Pill(source.caption(names[-1]), source.field(names[-1]))
        if instance.find("table-calc") is not None or instance.get("forecast-column-base"):
            raise Skipped("it uses a table calculation or a forecast")
        *owner, field = names_in(instance.get("column", "")) or [""]
        derivation, caption = instance.get("derivation", "None").upper(), source.caption(field)
        if owner == [ROW_COUNT]:
            return Pill(f"count of {caption}", source.row_count(field))
        term = source.field(field)
        if derivation in ("NONE", "USER"):
            return Pill(caption, term, source.unit(field))
        if derivation in AGGREGATES:
            unit = None if derivation.startswith("COUNT") else source.unit(field)
            return Pill(_AGGREGATE_WORDS.get(derivation, "") + caption, aggregated(derivation, term), unit)
        if source.is_fiscal(field):
            raise Skipped(f"{caption!r} follows a fiscal year")
        return self._dated(derivation.lower(), term)

    def _dated(self, derivation: str, term: Term) -> Pill:
        database = self._source.database
        if derivation.endswith("-trunc"):
            grain = derivation.removesuffix("-trunc")
            return Pill(grain, combined(database.truncated(grain, "{0}"), "date", term))
        if derivation in ("year", "quarter", "month"):
            return Pill(derivation, combined(database.part(derivation, "{0}"), "number", term))
        if derivation in ("my", "mdy"):
            return self._dated("month-trunc" if derivation == "my" else "day-trunc", term)
        raise Skipped(f"it uses a field as {derivation!r}, which is not translated")
