"""What each definition of a layer gives, on the warehouse and on the twin."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from benchouse_pipeline.layers.compiler import Compiler, Expression, Formula, Frame, Link
from benchouse_pipeline.layers.neutral import Field, Layer, Unreadable, text_literal
from benchouse_pipeline.layers.probes import DRAWS, Prober, holds, label, tally_of
from benchouse_pipeline.layers.views import Reads
from benchouse_pipeline.storage import Record

# The nearest ones, for each table.
MAX_JOINED_TABLES = 20
T = TypeVar("T")
C = TypeVar("C")
Values = dict[Expression, list[Any] | Unreadable]


class Measurement(Record):
    # One for each draw. A metric's value, or a digest of all of a dimension's values or a join's pairs.
    values: list[Any]
    # How many rows it lies on in the warehouse.
    rows: int = 0
    is_boolean: bool = False
    is_empty: bool = False

    @property
    def totals(self) -> list[Any]:
        """One figure for each draw."""
        return [value[-1] if isinstance(value, list) and value else value for value in self.values]


@dataclass
class Measured:
    """A layer's definitions that run, by id. The others are in its `unreadable`."""

    compiler: Compiler
    metrics: dict[str, Formula] = field(default_factory=dict)
    dimensions: dict[str, Expression] = field(default_factory=dict)
    joins: dict[str, Link] = field(default_factory=dict)
    fields: dict[str, Field] = field(default_factory=dict)
    results: dict[str, Measurement] = field(default_factory=dict)
    # Dimensions as other tables see them through joins, such as a product's category on an order line.
    joined: list[tuple[str, Expression]] = field(default_factory=list)

    @property
    def layer(self) -> Layer:
        return self.compiler.layer

    @property
    def tables(self) -> list[str]:
        """Those on which some metric or dimension lies."""
        rows = [*self.dimensions.values(), *(part for each in self.metrics.values() for part in each.parts)]
        return list(dict.fromkeys(each.frame.table for each in (*rows, *(each for _, each in self.joined))))

    def follow_joins(self, dimensions: list[str]) -> None:
        by_table: dict[str, list[str]] = {}
        for name in dimensions:
            by_table.setdefault(self.fields[name].key[0], []).append(name)
        for start in dict.fromkeys(end for link in self.joins.values() for end in (link.left, link.right)):
            for table in list(self.compiler.paths_from(start))[1 : 1 + MAX_JOINED_TABLES]:
                for name in by_table.get(self.layer.copies.get(table, table), []):
                    # A path can lead through a table that is listed as unreadable already.
                    with suppress(Unreadable):
                        seen = self.compiler.dimension(replace(self.fields[name], table=table), start)
                        self.joined.append((name, seen))


def _compiled(layer: Layer, definitions: Iterable[tuple[str, T]], compile_one: Callable[[T], C]) -> dict[str, C]:
    compiled = {}
    for name, definition in definitions:
        with layer.reading(name):
            compiled[name] = compile_one(definition)
    return compiled


def compile_layer(layer: Layer) -> Measured:
    compiler = Compiler(layer)
    shown = {each.id: each for each in layer.fields.values() if not each.is_hidden}

    def link(join: Any) -> Link:
        found = compiler.link(join)
        compiler.pairs(found, found.left)
        return found

    return Measured(
        compiler,
        _compiled(layer, ((name, f) for name, f in shown.items() if f.kind == "metric"), compiler.metric),
        _compiled(layer, ((name, f) for name, f in shown.items() if f.kind == "dimension"), compiler.dimension),
        _compiled(layer, layer.joins.items(), link),
        shown,
    )


def _value(values: Values, expression: Expression) -> list[Any]:
    found = values[expression]
    if isinstance(found, Unreadable):
        raise found
    return found


def _dimension_probe(dimension: Expression) -> Expression:
    sql = dimension.sql
    trues = f"sum(if(typeof({sql}) = 'BOOLEAN', {holds(f'try_cast({sql} as boolean)')}::int, null))"
    counts = f"count(*), count({sql}), {tally_of(sql)}, {trues}"
    return Expression(dimension.frame, f"[{counts}]::hugeint[]")


def _dimension_result(draws: list[list[int]]) -> Measurement:
    is_boolean = draws[0][3] is not None
    # A condition and its opposite part the rows alike.
    values = [
        sorted([true or 0, rows - (true or 0)]) if is_boolean else [rows, hashed] for rows, _, hashed, true in draws
    ]
    return Measurement(values=values, rows=draws[0][0], is_boolean=is_boolean, is_empty=not any(d[1] for d in draws))


def _join_probes(compiler: Compiler, link: Link) -> list[Expression]:
    """Its pairs, then for each end that it declares single, how many of that end's keys repeat."""
    keys = [f"hash({label(operand)})::hugeint" for operand in link.operands.get(link.left, [])]
    probes = [Expression(compiler.pairs(link, link.left), f"[count(*), sum({' + '.join(keys) or 0})]::hugeint[]")]
    for end in sorted(link.single & link.operands.keys()) if link.is_declared else []:
        known = " and ".join(f"({operand}) is not null" for operand in link.operands[end])
        key, frame = f"row({', '.join(link.operands[end])})", compiler.bare(end)
        repeats = f"count(*) filter (where {known}) - count(distinct {key}) filter (where {known})"
        probes.append(Expression(Frame(end, frame.sql, frame.reads | link.reads), repeats))
    return probes


def _join_result(values: Values, probes: list[Expression]) -> Measurement:
    pairs = _value(values, probes[0])
    for probe in probes[1:]:
        if any(_value(values, probe)):
            raise Unreadable(f"it is declared to meet one row of {probe.frame.table}, but that table repeats its key")
    return Measurement(values=pairs, rows=pairs[0][0], is_empty=not any(count for count, _ in pairs))


def _number(value: object) -> str:
    return "null" if value is None else f"{text_literal(value)}::double"


def _combine(prober: Prober, compiler: Compiler, values: Values, formulas: dict[str, Formula]) -> dict[str, Any]:
    """The values of metrics whose parts lie on different rows, or why they have none."""
    wanted: dict[str, Expression | Unreadable] = {}
    for name, formula in formulas.items():
        try:
            parts = [_value(values, part) for part in formula.parts]
        except Unreadable as error:
            wanted[name] = error
            continue
        rows = [", ".join(f"{_number(part[draw])} as part_{i}" for i, part in enumerate(parts)) for draw in DRAWS]
        both = ", ".join(f"(select {formula.outer} from (select {row}))" for row in rows)
        wanted[name] = Expression(Frame("", "", Reads()), f"[{both}]")
    found = prober.values(compiler, (each for each in wanted.values() if isinstance(each, Expression)))
    results = {name: found[each] if isinstance(each, Expression) else each for name, each in wanted.items()}
    return {name: result if isinstance(result, Unreadable) else result[0] for name, result in results.items()}


def measure(layer: Layer, prober: Prober) -> Measured:
    measured = compile_layer(layer)
    compiler = measured.compiler
    dimensions = {name: _dimension_probe(dimension) for name, dimension in measured.dimensions.items()}
    joins = {name: _join_probes(compiler, link) for name, link in measured.joins.items()}
    metrics = [part for each in measured.metrics.values() for part in ([each.whole] if each.whole else each.parts)]
    varied = {name for name in measured.metrics if compiler.variant(measured.fields[name].key)}
    metrics += [part for name in sorted(varied) for part in measured.metrics[name].parts]
    sizes = {name: Expression(each.parts[0].frame, "count(*)") for name, each in measured.metrics.items()}
    values = prober.values(
        compiler, [*metrics, *sizes.values(), *dimensions.values(), *(p for each in joins.values() for p in each)]
    )
    combined = _combine(prober, compiler, values, {n: each for n, each in measured.metrics.items() if not each.whole})

    def metric_result(name: str) -> Measurement:
        whole = measured.metrics[name].whole
        draws = values[whole] if whole else combined[name]
        if isinstance(draws, Unreadable):
            raise draws
        if name in varied:
            # Over all time any growth rate is 0, so it is known by its parts.
            draws = list(map(list, zip(*(_value(values, part) for part in measured.metrics[name].parts), strict=True)))
        is_empty = all(value in (None, "nan", "inf", "-inf") for value in draws)
        return Measurement(values=draws, rows=_value(values, sizes[name])[0], is_empty=is_empty)

    measured.results = (
        _compiled(layer, ((name, name) for name in measured.metrics), metric_result)
        | _compiled(layer, dimensions.items(), lambda probe: _dimension_result(_value(values, probe)))
        | _compiled(layer, joins.items(), lambda probes: _join_result(values, probes))
    )
    for name in layer.unreadable.keys() - measured.results.keys():
        for definitions in (measured.metrics, measured.dimensions, measured.joins):
            definitions.pop(name, None)
    return measured
