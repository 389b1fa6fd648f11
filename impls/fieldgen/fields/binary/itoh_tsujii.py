"""Inverts by 1/a = (a^(2^(m-1) - 1))^2, where long runs of squarings become linear maps."""

from collections import Counter
from itertools import combinations
from typing import Literal, NamedTuple

from fieldgen.algebra import gf2x
from fieldgen.algebra.chain import doublings
from fieldgen.algebra.digits import split
from fieldgen.fields.binary.context import Context
from fieldgen.ir.function import Part
from fieldgen.targets import cores

# `masked` reads a whole matrix and is constant-time. So does `parity`, which needs a mask only for
# each byte and so is quicker in AVX2. `indexed` looks up four bits at a time.
Tables = Literal["none", "masked", "parity", "indexed"]

# For all tables together. More would be quicker in a loop, and slower whenever the cache is cold.
_MOST_BYTES = {"none": 0, "masked": 64 << 10, "parity": 64 << 10, "indexed": 160 << 10}


class Cycles(NamedTuple):
    """A product and a square take roughly so many cycles."""

    mul: float
    sqr: float


class TableLayout(NamedTuple):
    """The runs of squarings in `maps` have a table, which covers `span` bits of an element.

    With g = z^(2^k), k squarings send a(z) to a(g). A table of the first `span` powers of g
    evaluates a piece of a, and Horner's rule in g^span joins the pieces.
    """

    tables: Tables
    maps: tuple[int, ...]
    span: int


def route(k: int, maps: tuple[int, ...]) -> list[int]:
    """Returns k squarings as tabulated maps, the longest first, and then single squarings."""
    steps = []
    for length in (*sorted(maps, reverse=True), 1):
        steps += [length] * (k // length)
        k %= length
    return steps


def inverse(field: Context, layout: TableLayout) -> list[Part]:
    links = doublings(field.m - 1)
    tables, maps, span = layout
    images = gf2x.frobenius_of_z(field.modulus)
    powers = {k: gf2x.powers(images[k], field.modulus, span + 1) for k in maps}
    return field.template(
        "itoh_tsujii",
        "inv",
        leaks=tables == "indexed" and bool(maps),
        tables=tables,
        span=span,
        top=(field.m - 1) // span * span,
        rows={k: _rows(field, tables, each) for k, each in powers.items()},
        links=[(link, Counter(route(link.k, maps))) for link in links],
    )


def _rows(field: Context, tables: Tables, powers: list[int]) -> list[list[int]]:
    """Returns the rows of one table, of which the last is g^span."""
    *rows, last = powers
    if tables == "indexed":
        rows = [row for i in range(0, len(rows), 4) for row in gf2x.span(rows[i : i + 4])]
    if tables == "parity":
        rows = [row for i in range(0, len(rows), 8) for row in _transposed(field, rows[i : i + 8])]
    return [split(row, field.stored_words, field.word_bits) for row in (*rows, last)]


def _transposed(field: Context, rows: list[int]) -> list[int]:
    """Returns eight rows, in which each block of 8 by 8 bits of the given ones is transposed."""
    lowest = int.from_bytes(b"\1" * -(-field.m // 8))
    return [sum((row >> k & lowest) << b for b, row in enumerate(rows)) for k in range(8)]


def best_layout(field: Context, tables: Tables, cycles: Cycles) -> TableLayout:
    if tables == "masked" and "avx2" in field.features:
        tables = "parity"
    runs = [link.k for link in doublings(field.m - 1)]
    row_bytes = field.limbs * field.limb_bits // 8
    rows_per_bit = 4 if tables == "indexed" else 1

    def size(layout: TableLayout) -> int:
        return len(layout.maps) * layout.span * rows_per_bit * row_bytes

    def estimate(layout: TableLayout) -> float:
        lookups = _lookup_cycles(field, tables, row_bytes, size(layout))
        each = lookups + (field.m - 1) // layout.span * cycles.mul
        return sum(each if step > 1 else cycles.sqr for k in runs for step in route(k, layout.maps))

    long_runs = [k for k in runs if k > 1]
    spans = {min(field.m, -(-field.m // (64 * pieces)) * 64) for pieces in range(1, 9)}
    layouts = (
        TableLayout(tables, maps, span)
        for count in range(6)
        for maps in combinations(long_runs, count)
        for span in sorted(spans)
    )
    return min((each for each in layouts if size(each) <= _MOST_BYTES[tables]), key=estimate)


def _lookup_cycles(field: Context, tables: Tables, row_bytes: int, size: int) -> float:
    """Returns the cycles of one map, if all tables together have `size` bytes."""
    indexed, evicted = tables == "indexed", size > cores.FIRST_CACHE_BYTES
    per_limb = 1 if indexed or "avx512vl" in field.features else 2
    work = (cores.PER_MAP_ROW + per_limb * field.limbs) / cores.SUSTAINED_ISSUE
    if tables == "parity":
        work = field.limbs * cores.PER_PARITY_LIMB
    fetched: float = row_bytes + cores.CACHE_LINE_BYTES * indexed if evicted else 0
    if indexed and "avx2" in field.features:
        # A load takes two limbs of an aligned row, and some of the rows are in the first cache.
        work = (cores.PER_MAP_ROW + -(-field.limbs // 2)) / cores.SUSTAINED_ISSUE
        missed = 1 - cores.FIRST_CACHE_BYTES / size if evicted else 0
        lines = -(-row_bytes // cores.CACHE_LINE_BYTES)
        fetched = missed * lines * cores.CACHE_LINE_BYTES
    waiting = fetched / cores.SECOND_CACHE_BYTES_PER_CYCLE
    return cores.LINEAR_MAP_CYCLES + field.m / (4 if indexed else 1) * max(work, waiting)
