"""Weaves the AVX2 instructions of a VectorFold among a program's own.

In a block of their own they would fill the CPU's queues and leave the scalar units idle. They touch
no flag and no general register, so they can stand anywhere after the store of their word.
"""

import zlib
from collections import deque
from collections.abc import Iterator

from fieldgen.ir.word.vector_fold import PIECE_BITS, PIECE_STARTS, VectorFold
from fieldgen.targets.x86_64.registers import Registers

_VECTOR_BYTES = 32


def _label(fold: VectorFold) -> str:
    return f".Lfold{zlib.crc32(repr(fold.constants).encode()):08x}"


def _for_word(fold: VectorFold, index: int) -> Iterator[str]:
    """Yields the instructions that add the products of one word's pieces to the sums."""
    word = f"%[word{index % 2}]"
    for number, start in enumerate(PIECE_STARTS, index * len(PIECE_STARTS)):
        if start:
            yield f"vpsrlq ${start}, {word}, %[piece]"
        if start != PIECE_STARTS[-1]:
            yield f"vpand %[mask], {'%[piece]' if start else word}, %[piece]"
        for v in range(fold.vectors):
            digits = f"{_label(fold)}+{_VECTOR_BYTES * (number * fold.vectors + v)}(%%rip)"
            yield f"vpmuludq {digits}, %[piece], %[{'term' if number else f'sum{v}'}]"
            if number:
                yield f"vpaddq %[term], %[sum{v}], %[sum{v}]"


def woven(registers: Registers, fold: VectorFold) -> list[str]:
    """Returns the program's lines, with a vector instruction after each while any is waiting."""
    lines: list[str] = []
    waiting: deque[tuple[int, str]] = deque()
    for position, line in enumerate(registers.lines):
        lines.append(line)
        index, address = registers.stores.get(position, (fold.words, ""))
        if index < fold.words:
            # Two registers take the words by turns, so the last but one must be done with.
            while waiting and waiting[0][0] <= index - 2:
                lines.append(waiting.popleft()[1])
            lines.append(f"vpbroadcastq {address}, %[word{index % 2}]")
            waiting += ((index, instruction) for instruction in _for_word(fold, index))
        elif waiting:
            lines.append(waiting.popleft()[1])
    return [*lines, *(instruction for _, instruction in waiting)]


def table(fold: VectorFold) -> list[str]:
    """Returns the constants, which are assembled once however often a file has them."""
    rows = [f".quad {', '.join(map(hex, row))}" for row in fold.digits]
    label = _label(fold)
    opening = [f".ifndef {label}", ".pushsection .rodata", f".balign {_VECTOR_BYTES}", f"{label}:"]
    return [*opening, *rows, ".popsection", ".endif"]


def _names(fold: VectorFold) -> list[str]:
    return [*(f"sum{v}" for v in range(fold.vectors)), "word0", "word1", "piece", "term"]


def declarations(fold: VectorFold) -> list[str]:
    mask = f"const __m256i mask = _mm256_set1_epi64x({(1 << PIECE_BITS) - 1:#x});"
    return [mask, f"__m256i {', '.join(_names(fold))};"]


def outputs(fold: VectorFold) -> list[str]:
    return [f'[{name}] "=&x"({name})' for name in _names(fold)]


INPUTS = '[mask] "x"(mask)'


def stores(fold: VectorFold) -> list[str]:
    """Returns the C that turns each pair of lanes, x + 2^32 y, into a word and what exceeds it."""
    pair = "0x0b0a090803020100, (long long)0xffffffff0f0e0d0c"
    lines = [f"const __m256i gather = _mm256_setr_epi64x({pair},", f"    {pair});"]
    for v in range(fold.vectors):
        lines += [
            f"term = _mm256_slli_si256(_mm256_srli_epi64(sum{v}, 32), 8);",
            f"term = _mm256_shuffle_epi8(_mm256_add_epi64(sum{v}, term), gather);",
            f"_mm256_storeu_si256((__m256i *){fold.output} + {v}, term);",
        ]
    return lines
