"""A warehouse's tables, in the same terms for every engine."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from benchouse_pipeline.errors import BadInput, unknown


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def listed(names: Iterable[str], spell: Callable[[str], str] = quoted) -> str:
    return ", ".join(map(spell, names))


@dataclass
class Column:
    name: str
    type: str
    comment: str | None = None
    required: bool = False
    generated: bool = False
    restricted: bool = False


@dataclass
class Key:
    # primary key, unique or foreign key.
    kind: str
    columns: list[str]
    # For a foreign key: the other table, as `schema.table`, and its columns.
    target: str = ""
    target_columns: list[str] = field(default_factory=list)


@dataclass
class Table:
    schema: str
    name: str
    is_view: bool = False
    comment: str | None = None
    columns: list[Column] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)

    @property
    def full_name(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def sql_name(self) -> str:
        return f"{quoted(self.schema)}.{quoted(self.name)}"

    @property
    def restricted(self) -> list[str]:
        return [column.name for column in self.columns if column.restricted]

    @property
    def readable(self) -> list[str]:
        return [column.name for column in self.columns if not column.restricted]

    def restrict(self, names: Iterable[str]) -> None:
        """A generated column may be made from a restricted one, so it is restricted with it."""
        wanted = {name.lower() for name in names}
        for column in self.columns if wanted else ():
            column.restricted |= column.name.lower() in wanted or column.generated

    def without_restricted(self) -> "Table":
        keys = [key for key in self.keys if not set(key.columns) & set(self.restricted)]
        return replace(self, columns=[column for column in self.columns if not column.restricted], keys=keys)


def mark_restricted(tables: list[Table], names: Iterable[str]) -> None:
    """Marks the named columns, and those that hold the same values by a foreign key.

    A name that matches nothing is an error: ignored, a misspelling would leave a column open.
    """
    for name in names:
        _mark(tables, name)
    by_name = {table.full_name: table for table in tables}
    links = [(table, key, by_name[key.target]) for table in tables for key in table.keys if key.target in by_name]
    marked = 0
    while marked != (marked := sum(len(table.restricted) for table in tables)):
        for table, key, target in links:
            for ours, theirs in zip(key.columns, key.target_columns, strict=False):
                if ours in table.restricted or theirs in target.restricted:
                    table.restrict([ours])
                    target.restrict([theirs])


def _mark(tables: list[Table], name: str) -> None:
    table_name, _, column = name.strip().replace('"', "").lower().rpartition(".")
    # Loaded into SQLite, shopify.customer is shopify_customer; loaded into PostgreSQL, main is public.
    spellings = {table_name, table_name.replace(".", "_"), table_name.removeprefix("main.")}
    matches = [
        table
        for table in tables
        if spellings & {table.name.lower(), table.full_name.lower()}
        and column in (known.name.lower() for known in table.columns)
    ]
    if not matches:
        raise unknown("restricted column", name, (f"{t.name}.{c.name}" for t in tables for c in t.columns))
    if all(table.is_view for table in matches):
        raise BadInput(f"restricted column {name!r} is in a view; restrict the table's column that it comes from")
    for table in matches:
        if not table.is_view:
            table.restrict([column])


def key_clause(key: Key, spell: Callable[[str], str], table_names: dict[str, str]) -> str:
    """As in CREATE TABLE. `table_names` has each table's name in SQL, by `schema.table`."""
    clause = f"{key.kind} ({listed(key.columns, spell)})"
    if key.target:
        return f"{clause} references {table_names[key.target]} ({listed(key.target_columns, spell)})"
    return clause


def sqlite_definition(table: Table, type_of: Callable[[Column], str], names: dict[str, str]) -> str:
    """A CREATE TABLE with a line for each column. Its SQL comments are the only comments that SQLite keeps."""

    def remark(comment: str | None) -> str:
        return f" -- {' '.join(comment.split())}" if comment else ""

    lines = [(f"{quoted(c.name)} {type_of(c)}{' not null' * c.required}", c.comment) for c in table.columns]
    lines += [(key_clause(key, quoted, names), None) for key in table.keys]
    body = "".join(f"\n  {line}{',' * (n < len(lines))}{remark(note)}" for n, (line, note) in enumerate(lines, 1))
    return f"create table {names[table.full_name]} ({remark(table.comment)}{body}\n)"
