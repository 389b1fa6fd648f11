"""Lays out scalar multiplication by group size and genus, on the seeded curves gG-N."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil, inf

from fieldbench import paths
from fieldbench.catalog.toml import Schema, convert, read_toml
from fieldbench.report import digits, names
from fieldbench.report.grid import Grid
from fieldbench.report.layouts.cells import INTERVAL_LEGEND, LABELS, RATIO_DIGITS, Cells, Scale
from fieldbench.report.quantities import TIME, fastest, quotient
from fieldbench.report.sheet import NAME, NOTHING, Block, Column, Sheet, SheetCell
from fieldbench.store.row import Row

_SEEDED = re.compile(r"g([123])-([0-9]{1,4})")


class _Comparisons(Schema, frozen=True, kw_only=True):
    """Holds the keys of configs/report/genus.toml, which gives their meanings."""

    best: str
    kinds: str
    lazy: str
    reference_library: str
    reference_title: str


@cache
def _comparisons() -> _Comparisons:
    path = paths.CONFIGS / "report" / "genus.toml"
    return convert(read_toml(path), _Comparisons, path)


def compares_genera(rows: Sequence[Row]) -> bool:
    """Returns whether the rows are times of pmul on seeded curves of several genera."""
    curves = [match for row in rows if (match := _SEEDED.fullmatch(row.curve)) and row.op == "pmul"]
    varied = len({match[1] for match in curves}) > 1
    return len(curves) == len(rows) and varied and any(map(TIME.of, rows))


def genus(grid: Grid, cells: Cells) -> list[Sheet]:
    cells.footnotes.explain(
        f"The gap is to the fastest genus 1 row of the same kind: {_comparisons().kinds}. "
        "The gain is the share of the time that lazy reduction saves."
    )
    tables = _Tables(grid, cells)
    sheets = [
        tables.times(),
        tables.derived("The gap to genus 1", "%", tables.gap),
        tables.derived("The gain from lazy reduction", "%", tables.gain),
        tables.derived(f"Times as fast as {_comparisons().reference_title}", "", tables.lead),
    ]
    return [sheet for sheet in sheets if sheet.blocks]


def _is_best(row: Row) -> bool:
    return _comparisons().best in row.impl


def _kind(row: Row) -> tuple[str, bool]:
    return row.library, _is_best(row)


@dataclass(frozen=True)
class _Tables:
    grid: Grid
    cells: Cells

    @property
    def sizes(self) -> list[int]:
        return sorted({int(row.curve[3:]) for row in self.grid.rows})

    def _by_genus(self) -> dict[int, dict[str, list[Row]]]:
        """Returns the rows by genus and then by implementation."""
        genera = names.grouped(self.grid.rows, lambda row: int(row.curve[1]))
        return {g: names.grouped(genera[g], lambda row: row.impl) for g in sorted(genera)}

    def _row(self, genus: int, size: int, impl: str) -> Row | None:
        return self.grid.find(f"g{genus}-{size}", "pmul", "throughput", impl)

    def _rows(self, genus: int, size: int) -> list[Row]:
        return [row for row in self.grid.rows if row.curve == f"g{genus}-{size}"]

    def _columns(self, unit: str) -> list[Column]:
        return [NAME, *(Column(str(size), unit, "bits in the group") for size in self.sizes)]

    def times(self) -> Sheet:
        cells, scale, blocks = self.cells, Scale.fitting(TIME, self.grid.rows), []
        for genus, impls in self._by_genus().items():
            stacks = [
                cells.rivals([self._row(genus, size, i) for i in impls], scale, spread=False)
                for size in self.sizes
            ]
            lines = [
                [cells.name(own), *line, *cells.labels(own)]
                for own, line in zip(impls.values(), zip(*stacks, strict=True), strict=True)
            ]
            blocks.append(Block(f"genus {genus}", lines))
        columns = [*self._columns(scale.unit.name), *LABELS]
        return Sheet(f"{names.operation_label('pmul')} by genus", columns, blocks)

    def derived(self, title: str, unit: str, cell: Callable[[int, int, Row], SheetCell]) -> Sheet:
        """Returns a line for each implementation that `cell` has something to say about."""
        blocks = []
        for genus, impls in self._by_genus().items():
            lines = []
            for impl in impls:
                rows = {size: self._row(genus, size, impl) for size in self.sizes}
                line = [cell(genus, size, row) if row else NOTHING for size, row in rows.items()]
                if set(line) != {NOTHING}:
                    lines.append([SheetCell(impl), *line])
            blocks += [Block(f"genus {genus}", lines)] if lines else []
        return Sheet(title, self._columns(unit), blocks)

    def gap(self, genus: int, size: int, row: Row) -> SheetCell:
        rivals = (other for other in self._rows(1, size) if _kind(other) == _kind(row))
        return self._change(row, fastest(rivals, TIME) if genus > 1 else None, 1)

    def gain(self, genus: int, size: int, row: Row) -> SheetCell:
        lazy = _comparisons().lazy
        eager = self._row(genus, size, row.impl.replace(lazy, "")) if lazy in row.impl else None
        return self._change(row, eager, -1)

    def lead(self, genus: int, size: int, row: Row) -> SheetCell:
        library = _comparisons().reference_library
        reference = fastest((r for r in self._rows(genus, size) if r.library == library), TIME)
        ratio = quotient(reference, row, TIME) if _is_best(row) else None
        if not (reference and ratio):
            return NOTHING
        marks = self.cells.footnotes.for_figure(row, reference)
        return SheetCell(digits.rounded(ratio, RATIO_DIGITS), marks=marks)

    def _change(self, row: Row, reference: Row | None, sign: int) -> SheetCell:
        """Returns by what percentage the row is slower, or with sign -1 faster."""
        ratio = quotient(row, reference, TIME)
        if not (reference and ratio):
            return NOTHING
        reach = 100 * max(ratio.high - ratio.value, ratio.value - ratio.low)
        detail = f"±{max(1, ceil(reach))}" if 0 < reach < inf else ""
        if detail:
            self.cells.footnotes.explain(INTERVAL_LEGEND)
        percent = round(sign * 100 * (ratio.value - 1))
        return SheetCell(
            f"{percent:+d}" if percent else "0",
            detail,
            self.cells.footnotes.for_figure(row, reference),
        )
