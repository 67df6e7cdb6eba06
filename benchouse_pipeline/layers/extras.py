"""What a layer has beyond the reference. The same thing under several names counts once."""

from sqlglot import exp

from benchouse_pipeline.layers.measuring import Measured
from benchouse_pipeline.layers.neutral import TABLES, Query, Unreadable, quoted
from benchouse_pipeline.layers.probes import DRAWS, Prober
from benchouse_pipeline.layers.units import without_unit
from benchouse_pipeline.layers.views import parse, to_sql

_EMPTY = {"metric": "it has no value", "dimension": "it is NULL in every row", "join": "it pairs no rows"}


def _identity(measured: Measured, name: str) -> str:
    kind, values = name.partition(":")[0], measured.results[name].values
    if name not in measured.metrics:
        return f"{kind} {values}"
    return f"{kind} {without_unit(values)} {measured.compiler.variant(measured.fields[name].key)}"


def _plumbing(measured: Measured) -> set[str]:
    """Keys, and the dimensions that joins compare. Some formats need them as dimensions and others do not."""
    compared = {operand for link in measured.joins.values() for end in link.operands.values() for operand in end}
    return {
        name
        for name, dimension in measured.dimensions.items()
        if measured.fields[name].is_key or to_sql(parse(dimension.sql).unnest()) in compared
    }


def _with_fields(measured: Measured, table: str) -> exp.Expr:
    """A table with its dimensions as columns, before the physical ones so that they hide those."""
    compiler, items = measured.compiler, []
    frame = compiler.bare(table)
    for each in measured.layer.fields.values():
        if each.key[0] == table and each.kind == "dimension" and each.id not in measured.layer.unreadable:
            try:
                dimension = compiler.dimension(each)
            except Unreadable:
                continue
            if dimension.frame == frame:
                items.append(f"{dimension.sql} as {quoted(each.name)}")
    return parse(compiler.select([*items, "*"], frame))


def _query_identity(measured: Measured, prober: Prober, query: Query) -> str:
    """SQL is known by the rows that it gives, and a list of fields by what those give."""
    layer = measured.layer
    if not query.sql:
        names = [layer.fields[key].id if key in layer.fields else ".".join(filter(None, key)) for key in query.fields]
        hidden = {layer.fields[key].id for key in query.fields if key in layer.fields and layer.fields[key].is_hidden}
        if broken := [name for name in names if name not in measured.results and name not in hidden]:
            raise Unreadable(f"it asks for {broken[0]}, which is missing or cannot be read")
        if not names:
            raise Unreadable("it asks for nothing")
        return f"{sorted(name if name in hidden else _identity(measured, name) for name in names)} {query.detail}"
    tree = parse(query.sql)
    steps = {step.alias.lower() for step in tree.find_all(exp.CTE)}
    for table in list(tree.find_all(exp.Table)):
        name = table.name.lower().removeprefix("__")
        if not table.db and table.name.lower() not in steps and (TABLES, name) in layer.views:
            table.replace(
                exp.Subquery(
                    this=_with_fields(measured, name), alias=exp.TableAlias(this=exp.to_identifier(table.alias_or_name))
                )
            )
    sql = f"select count(*), sum(hash(row(*columns(*)))::hugeint) from ({measured.compiler.views.inline(to_sql(tree))})"
    return str([prober.rows(draw, sql) for draw in DRAWS])


def extras(measured: Measured, prober: Prober, accounted_for: set[str]) -> list[str]:
    """The first name of each. A definition that gives nothing in either draw is listed as unreadable."""
    layer, plumbing = measured.layer, _plumbing(measured)
    seen = {_identity(measured, name) for name in accounted_for}
    found: dict[str, str] = {}
    for name, result in measured.results.items():
        if name in accounted_for or name in plumbing or name in layer.unreadable:
            continue
        if result.is_empty:
            layer.unreadable[name] = _EMPTY[name.partition(":")[0]]
        elif (identity := _identity(measured, name)) not in seen:
            found.setdefault(identity, name)
    for name, query in layer.queries.items():
        with layer.reading(name):
            found.setdefault(f"query {_query_identity(measured, prober, query)}", name)
    for name, text in layer.instructions.items():
        found.setdefault(f"instruction {' '.join(text.casefold().split())}", name)
    return sorted(found.values())
