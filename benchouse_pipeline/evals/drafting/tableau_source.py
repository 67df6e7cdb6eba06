"""A Tableau data source: its tables, joins and fields, as SQL."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from benchouse_pipeline.evals.drafting.chart import FRACTION, Skipped
from benchouse_pipeline.evals.drafting.database import Database
from benchouse_pipeline.evals.drafting.tableau_formulas import NAME, Formula, Term, combined
from benchouse_pipeline.evals.drafting.text_numbers import SIGNS
from benchouse_pipeline.layers.neutral import quoted

PARAMETERS = "Parameters"
ROW_COUNT = "__tableau_internal_object_id__"
MAX_REFERENCE_DEPTH = 30
MAX_NAME_CHARACTERS = 2000
_TYPES = {"integer": "number", "real": "number", "datetime": "date"}
_NOT_IN_A_WAREHOUSE = re.compile(r"excel.*|textscan|hyper|dataengine|sqlproxy|google-sheets|cloudfile.*|ogr.*|pdf")


def names_in(reference: str) -> list[str]:
    """The parts of [a].[b]."""
    return [name[1:-1].replace("]]", "]") for name in re.findall(NAME, reference[:MAX_NAME_CHARACTERS])]


def _last_name(reference: str | None) -> str:
    return ["", *names_in(reference or "")][-1]


class Source:
    def __init__(self, element: Element, parameters: "Source | None", database: Database) -> None:
        self.element, self._parameters, self.database = element, parameters, database
        self._columns = {_last_name(column.get("name")): column for column in element.findall("column")}
        records = element.findall("connection/metadata-records/metadata-record[@class='column']")
        self._records = {_last_name(record.findtext("local-name")): record for record in records}
        self._places = {
            _last_name(each.get("key")): names_in(each.get("value", ""))
            for each in element.findall("connection/cols/map")
        }
        # Since 2020.2 a source is logical tables, each with its own joins, and relationships between them.
        self._objects = {
            each.get("id", ""): relation
            for each in element.findall("object-graph/objects/object")
            if (relation := each.find("properties[@context='']/relation")) is not None
        } or dict(zip([""], element.findall("connection/relation"), strict=False))
        self._owners = {
            relation.get("name", ""): name
            for name, top in self._objects.items()
            for relation in top.iter("relation")
            if relation.get("type") != "join"
        }
        self._terms: dict[str, Term] = {}
        self._repeats: dict[tuple[str, str], bool] = {}
        self._open: list[str] = []

    def learn(self, columns: Iterable[Element]) -> None:
        """A calculation typed on a shelf is kept with its sheet."""
        for column in columns:
            self._columns.setdefault(_last_name(column.get("name")), column)

    def check(self) -> None:
        """Raises Skipped if the warehouse does not hold what the workbook shows."""
        top = self.element.find("connection")
        for connection in top.iter("connection") if top is not None else ():
            if _NOT_IN_A_WAREHOUSE.fullmatch(kind := connection.get("class", "")):
                raise Skipped(f"its data is in a file or a published source ({kind}), not in a warehouse")
            if connection.get("one-time-sql"):
                raise Skipped("its connection runs initial SQL")
        for extract in self.element.findall("extract[@enabled='true']"):
            if extract.get("count", "-1") != "-1" or extract.find(".//filter") is not None:
                raise Skipped("its extract is filtered or sampled")

    def caption(self, name: str) -> str:
        return self._attribute(name, "caption") or name

    def unit(self, name: str) -> str | None:
        style = self._attribute(name, "default-format")
        if style.startswith("p") or style.endswith("0%"):
            return FRACTION
        return next((unit for sign, unit in SIGNS.items() if sign in style and sign != "%"), None)

    def is_fiscal(self, name: str) -> bool:
        starts = [each.get("fiscal-year-start", "") for each in self.element.findall("date-options")]
        return any(
            start.lower() not in ("", "1", "january") for start in [*starts, self._attribute(name, "fiscal-year-start")]
        )

    def _attribute(self, name: str, attribute: str) -> str:
        return self._columns[name].get(attribute, "") if name in self._columns else ""

    def row_count(self, table: str) -> Term:
        relations = frozenset(relation for relation, owner in self._owners.items() if owner == table)
        return Term("count(*)", "number", True, relations)

    def field(self, name: str) -> Term:
        if name in self._open or len(self._open) > MAX_REFERENCE_DEPTH:
            raise Skipped(f"the field {self.caption(name)!r} uses itself, or too long a chain of others")
        if name not in self._terms:
            self._open.append(name)
            try:
                self._terms[name] = self._field(name)
            finally:
                self._open.pop()
        return self._terms[name]

    def formula(self, text: str) -> Term:
        return Formula(text, self._referred, self.database).term()

    def _field(self, name: str) -> Term:
        calculation = self._columns[name].find("calculation") if name in self._columns else None
        if calculation is not None:
            if calculation.get("class") != "tableau" or len(calculation):
                raise Skipped(f"{self.caption(name)!r} is a group, a bin or a table calculation")
            return self.formula(calculation.get("formula", ""))
        record = self._records.get(name)
        if record is None:
            raise Skipped(f"{self.caption(name)!r} is a set, or another field that is not a column")
        stored = record.findtext("local-type", "")
        if self._attribute(name, "datatype") not in ("", stored):
            raise Skipped(f"Tableau converts {self.caption(name)!r} to another type")
        place = self._places.get(name, [])
        if len(place) != 2:
            place = [_last_name(record.findtext("parent-name")), record.findtext("remote-name", name)]
        return Term(".".join(map(quoted, place)), _TYPES.get(stored, stored), relations=frozenset(place[:1]))

    def _referred(self, reference: str) -> Term:
        *owner, name = names_in(reference)
        if owner == [PARAMETERS] and self._parameters:
            return self._parameters.field(name)
        if owner == [ROW_COUNT]:
            return Term("1", "number", relations=self.row_count(name).relations)
        if owner and owner != [self.element.get("name")]:
            raise Skipped("it blends several data sources")
        return self.field(name)

    def from_clause(self, measures: list[Term], others: list[Term]) -> str:
        """Tableau aggregates each logical table's measures on that table's own rows."""
        homes, needed = (self._objects_of(terms) for terms in (measures, [*measures, *others]))
        if not self._objects or (len(self._objects) > 1 and len(homes) != 1):
            raise Skipped("its measures are not all of one table of its data source")
        home = homes.pop() if homes else next(iter(self._objects))
        return self._relation(self._objects[home]) + "".join(
            self._related(home, each) for each in sorted(needed - {home})
        )

    def _objects_of(self, terms: list[Term]) -> set[str]:
        relations = {relation for term in terms for relation in term.relations}
        if missing := relations - self._owners.keys():
            raise Skipped(f"its data source has no table {min(missing)!r}")
        return {self._owners[relation] for relation in relations}

    def _related(self, home: str, other: str) -> str:
        for relationship in self.element.findall("object-graph/relationships/relationship"):
            ends = {end.get("object-id"): end for end in relationship if end.tag.endswith("end-point")}
            if ends.keys() == {home, other}:
                on = self._condition(relationship.find("expression")).sql
                join = f"\nleft join {self._relation(self._objects[other], nested=True)} on {on}"
                if ends[other].get("unique-key") == "true" or not self._repeats_rows(home, join):
                    return join
        raise Skipped("it crosses several relationships, or one that would repeat its measures' rows")

    def _repeats_rows(self, home: str, join: str) -> bool:
        """Most relationships are left at Tableau's default, many-to-many, whatever the data is."""
        if (home, join) not in self._repeats:
            count = f"select count(*) from {self._relation(self._objects[home])}"
            [[alone, joined]] = self.database.run(f"select ({count}), ({count}{join})").rows
            self._repeats[home, join] = alone != joined
        return self._repeats[home, join]

    def _relation(self, relation: Element, nested: bool = False) -> str:
        kind, alias, sides = relation.get("type"), quoted(relation.get("name", "")), relation.findall("relation")
        if kind == "table":
            *_, schema, name = ["", "", *names_in(relation.get("table", ""))]
            return f"{self.database.table(schema, name)} as {alias}"
        if kind == "text":
            return f"{self.database.nested(self._custom_sql(relation.text or ''))} as {alias}"
        if (
            kind != "join"
            or len(sides) != 2
            or (join := relation.get("join")) not in ("inner", "left", "right", "full")
        ):
            raise Skipped(f"its data source has a {kind}, which is not translated")
        on = self._condition(relation.find("clause/expression")).sql
        sql = f"{self._relation(sides[0])}\n{join} join {self._relation(sides[1], nested=True)} on {on}"
        return f"({sql})" if nested else sql

    def _custom_sql(self, text: str) -> str:
        """Tableau doubles < and > there, to tell them from its parameters."""

        def written(found: re.Match[str]) -> str:
            return self._referred(found[1]).sql if found[1] else found[0][0]

        return re.sub(rf"<<|>>|<(\[{PARAMETERS}\]\.\[[^\]]{{1,200}}\])>", written, text)

    def _condition(self, expression: Element | None) -> Term:
        operator = "" if expression is None else expression.get("op", "")
        terms = [self._condition(each) for each in (() if expression is None else expression)]
        if len(terms) > 1 and operator.upper() in ("AND", "OR", "=", "<>", "<", "<=", ">", ">="):
            return combined(f"({f' {operator.lower()} '.join(['{}'] * len(terms))})", "boolean", *terms)
        if terms or not re.fullmatch(rf"{NAME}(\.{NAME})?", operator):
            raise Skipped("a join of its data source is on a calculation")
        names = names_in(operator)
        return self.field(names[0]) if len(names) == 1 else Term(".".join(map(quoted, names)))
