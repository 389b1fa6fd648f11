"""Inversion as a power: 1/a = (a^(2^(m-1) - 1))^2. Long runs of squarings become linear maps."""

from collections import Counter
from collections.abc import Callable
from itertools import combinations
from typing import Literal, NamedTuple

from fieldgen.binary import gf2x
from fieldgen.binary.context import Context, Part
from fieldgen.render import split

# `masked` reads a whole matrix and is constant-time; `indexed` looks up four bits at a time.
Tables = Literal["none", "masked", "indexed"]

_MOST_BYTES = {"none": 0, "masked": 192 << 10, "indexed": 576 << 10}
_FIRST_CACHE_BYTES = 32 << 10
_SECOND_CACHE_BYTES_PER_CYCLE = 24


class Link(NamedTuple):
    """From b_k = a^(2^k - 1) to b_2k = b_k^(2^k) b_k, and on to b_(2k+1) if `and_one`."""

    k: int
    and_one: bool


def chain(m: int) -> list[Link]:
    n = m - 1
    return [Link(n >> i + 1, bool(n >> i & 1)) for i in reversed(range(n.bit_length() - 1))]


def route(k: int, maps: tuple[int, ...]) -> list[int]:
    """k squarings as tabulated maps, the longest first, and then single squarings."""
    steps = []
    for length in (*sorted(maps, reverse=True), 1):
        steps += [length] * (k // length)
        k %= length
    return steps


def inverse(field: Context, tables: Tables, square_cycles: float) -> Part:
    links = chain(field.m)
    maps = _best_maps(field, tables, [link.k for link in links], square_cycles)
    images = gf2x.frobenius_of_z(field.modulus)
    text = field.render(
        "itoh_tsujii",
        tables=tables,
        rows={k: _rows(field, tables, gf2x.powers(images[k], field.modulus)) for k in maps},
        links=[(link, Counter(route(link.k, maps))) for link in links],
    )
    return Part(text, leaks=tables == "indexed" and bool(maps))


def _rows(field: Context, tables: Tables, images: list[int]) -> list[list[int]]:
    if tables == "indexed":
        images = [row for i in range(0, field.m, 4) for row in gf2x.span(images[i : i + 4])]
    return [split(image, field.stored_words, field.word_bits) for image in images]


def _best_maps(
    field: Context, tables: Tables, runs: list[int], square_cycles: float
) -> tuple[int, ...]:
    """The lengths of run to tabulate that give the lowest estimate of cycles."""
    row_bytes = field.limbs * field.limb_bits // 8
    table_bytes = field.m * row_bytes * (4 if tables == "indexed" else 1)
    map_cycles = _map_cycles(field, tables, row_bytes)

    def cycles(maps: tuple[int, ...]) -> float:
        each = map_cycles(len(maps) * table_bytes > _FIRST_CACHE_BYTES)
        return sum(square_cycles if step == 1 else each for k in runs for step in route(k, maps))

    most = _MOST_BYTES[tables] // table_bytes
    long_runs = [k for k in runs if k > 1]
    choices = (maps for count in range(most + 1) for maps in combinations(long_runs, count))
    return min(choices, key=cycles)


def _map_cycles(field: Context, tables: Tables, row_bytes: int) -> Callable[[bool], float]:
    rows = field.m / 4 if tables == "indexed" else field.m
    per_limb = 1 if tables == "indexed" or "avx512vl" in field.features else 2
    work = (3 + per_limb * field.limbs) / 3
    waiting = (row_bytes + 64 * (tables == "indexed")) / _SECOND_CACHE_BYTES_PER_CYCLE
    return lambda evicted: 25 + rows * (max(work, waiting) if evicted else work)
