"""Comparing a layer with the reference row by row, although it has its own tables, names and rows.

Each reference table has an anchor: a column, such as an order's id, whose values the raw data holds too. A table
of the layer stands for a reference table if it reads the same raw table and some column holds those values.
"""

import re
from dataclasses import dataclass, field

from benchouse_pipeline.layers.compiler import Compiler, Frame, row
from benchouse_pipeline.layers.measuring import Measured
from benchouse_pipeline.layers.neutral import Unreadable, quoted, text_literal
from benchouse_pipeline.layers.probes import DRAWS, Prober, holds, labels_of
from benchouse_pipeline.layers.reference import Reference

SAMPLE_SIZE = 100
# A reference table can be the union of several raw ones.
HELD_SHARE = 0.1
_ANCHOR_TYPES = re.compile(r"U?(BIG|HUGE)?INT(EGER)?|VARCHAR|DATE|TIMESTAMP")


@dataclass(frozen=True)
class Alignment:
    # The reference table, and the layer's column that holds its anchor.
    table: str
    anchor: str
    # Whether the layer's table has one row for each anchor.
    is_unique: bool
    # How many times more rows one table has than the other. The nearer 1, the likelier they are the same thing.
    distance: float


def among(anchor: str, values: list[str]) -> str:
    return f"({anchor})::varchar in ({', '.join(map(text_literal, values)) or 'null'})"


@dataclass
class Anchors:
    reference: Reference
    measured: Measured
    prober: Prober
    _found: dict[str, list[Alignment]] = field(default_factory=dict)

    def reference_anchor(self, name: str) -> str:
        table = self.reference.manifest.tables[name]
        return f"{row(name)}.{quoted(table.anchor or table.key)}"

    def alignments(self, table: str) -> list[Alignment]:
        """The reference tables that one of the layer's stands for."""
        if table not in self._found:
            try:
                self._found[table] = self._align(table)
            except Unreadable:
                # A column that no definition uses can fail, and then the table is compared only as a whole.
                self._found[table] = []
        return self._found[table]

    def _sample(self, name: str) -> tuple[list[str], int]:
        """Some of a reference table's anchors, and its number of rows."""
        compiler, anchor = self.reference.compiled.compiler, f"{self.reference_anchor(name)}::varchar"
        items = [f"list(distinct {anchor} order by {anchor})", "count(*)"]
        spread = f"list_transform(list_sort(list_transform(a, lambda x: (hash(x), x)))[:{SAMPLE_SIZE}], lambda x: x[2])"
        sql = f"select {spread}, n from ({compiler.select(items, compiler.bare(name))}) as counted(a, n)"
        sample, rows = self.reference.remembered(f"sample-{name}", lambda: self.prober.rows(0, sql)[0])
        return sample or [], rows

    def _align(self, table: str) -> list[Alignment]:
        compiler = self.measured.compiler
        frame = compiler.bare(table)
        names = [name for name, each in self.reference.manifest.tables.items() if frame.reads.raw & {*each.recorded_in}]
        if not names:
            return []
        described = self.prober.rows(0, f"describe {compiler.select(['*'], frame)}")
        columns = [f"{row(table)}.{quoted(name)}" for name, kind, *_ in described if _ANCHOR_TYPES.fullmatch(kind)]
        samples = {name: self._sample(name) for name in names}
        # The first cell of each row is a blank that every sample holds, so that the same pass counts the rows.
        cells = ", ".join(["''", *(f"{column}::varchar" for column in columns)])
        wanted = " union all ".join(
            f"select {text_literal(name)} as name, unnest([{', '.join(map(text_literal, ['', *sample]))}]) as cell"
            for name, (sample, _) in samples.items()
        )
        cells = compiler.select([f"unnest([{cells}]) as cell", f"unnest(range({len(columns) + 1})) as place"], frame)
        found_in = f"({cells}) join ({wanted}) using (cell)"
        sql = f"select name, place, count(distinct cell), count(*) from {found_in} group by all"
        counts, alignments = sorted(self.prober.rows(0, sql)), []
        for name, (sample, size) in samples.items():
            found = [each[1:] for each in counts if each[0] == name]
            place, held, rows = max(found[1:], key=lambda each: each[1], default=(0, 0, 0))
            if held > max(HELD_SHARE * len(sample), len(sample) > 1):
                ratio = found[0][2] / size
                alignments.append(Alignment(name, columns[place - 1], held == rows, max(ratio, 1 / ratio)))
        return alignments

    def same_dimensions(self, frame: Frame, dimensions: dict[str, str], alignment: Alignment) -> list[tuple[str, str]]:
        """Pairs of one of these `dimensions`, given with their SQL, and a reference dimension that it equals."""
        own = self.reference.compiled
        right = {name: each for name, each in own.dimensions.items() if each.frame.table == alignment.table}
        theirs = list(dimensions.items())
        theirs += [(name, f"not {holds(sql)}") for name, sql in theirs if self.measured.results[name].is_boolean]
        pairs = self._equal(
            _by_anchor(
                own.compiler,
                own.compiler.bare(alignment.table),
                self.reference_anchor(alignment.table),
                [e.sql for e in right.values()],
            ),
            _by_anchor(self.measured.compiler, frame, alignment.anchor, [sql for _, sql in theirs]),
            (len(right), len(theirs)),
        )
        return [(theirs[j][0], list(right)[i]) for i, j in pairs]

    def same_joins(self, name: str) -> list[tuple[str, float]]:
        """The reference joins that pair the same rows as this one, each with how well its tables fit."""
        own, link, found = self.reference.compiled, self.measured.joins[name], []
        for start, end in ((link.left, link.right), (link.right, link.left)):
            for near in self.alignments(start):
                for far in (each for each in self.alignments(end) if each.is_unique):
                    for other, right in own.joins.items():
                        if (right.left, right.right) != (near.table, far.table):
                            continue
                        anchors = self.reference_anchor(near.table), self.reference_anchor(far.table)
                        ours = _by_anchor(own.compiler, own.compiler.pairs(right, near.table), anchors[0], [anchors[1]])
                        pairs = self.measured.compiler.pairs(link, start)
                        if self._equal(
                            ours, _by_anchor(self.measured.compiler, pairs, near.anchor, [far.anchor]), (1, 1)
                        ):
                            found.append((other, near.distance * far.distance))
        return found

    def _equal(self, ours: str, theirs: str, widths: tuple[int, int]) -> list[tuple[int, int]]:
        """Which of our columns equal which of theirs, on every anchor that both have, in both draws."""
        our_columns, their_columns = ([f"{side}.c{i}" for i in range(n)] for side, n in zip("ot", widths, strict=True))
        shared = "filter (where t.anchor is not null)"
        digests = [f"sum(hash(o.anchor, {column})::hugeint) {shared}" for column in our_columns + their_columns]
        # A dimension is not shown right on rows where it never varies.
        varies = [f"count(distinct {c}) {shared} >= least(2, count(distinct {c}))" for c in our_columns]
        sql = (
            f"select count(t.anchor) * 2 > count(*) or count(*) = 0, [{', '.join(varies)}], {', '.join(digests)}"
            f" from ({ours}) as o left join ({theirs}) as t on t.anchor = o.anchor"
        )
        pairs = {(i, j) for i in range(widths[0]) for j in range(widths[1])}
        for draw in DRAWS:
            if pairs:
                is_shared, varied, *sums = self.prober.rows(draw, sql)[0]
                pairs = {(i, j) for i, j in pairs if is_shared and varied[i] and sums[i] == sums[widths[0] + j]}
        return sorted(pairs)


def _by_anchor(compiler: Compiler, frame: Frame, anchor: str, values: list[str]) -> str:
    items = [f"({anchor})::varchar as anchor", *(f"{labels_of(sql)} as c{i}" for i, sql in enumerate(values))]
    return compiler.select(items, frame, "group by 1")
