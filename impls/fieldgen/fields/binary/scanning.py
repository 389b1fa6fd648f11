"""Multiplies on MIPS32's carry-less accumulator, after Großschädl and Savaş."""

from dataclasses import replace

from fieldgen.algebra.digits import diagonal
from fieldgen.fields.binary.context import Context
from fieldgen.fields.rolled import sweeps
from fieldgen.ir.function import Part
from fieldgen.ir.word.accumulator import Accumulator
from fieldgen.targets import MIPS32


def product(field: Context) -> list[Part]:
    """Returns imul, by Comba's method."""
    if field.rolled:
        loops = sweeps("imul", field.words)
        return field.template("scan_rolled", "imul", name="imul", sweeps=loops)
    code, n = MIPS32.program(), field.words
    acc, a, b = Accumulator(code), field.load(code, "a"), field.load(code, "b")
    for k in range(2 * n):
        for i, j in diagonal(k, n, n):
            acc.add_carryless(a[i], b[j])
        code.store("r", [acc.shift_out()], k)
    return [replace(field, target=MIPS32).function("imul", code, "r = ab, column by column.")]


def square(field: Context) -> list[Part]:
    if field.rolled:
        return field.template("scan_rolled", "isqr", name="isqr")
    acc = Accumulator(code := MIPS32.program())
    for i, word in enumerate(field.load(code, "a")):
        acc.set_carryless(word, word)
        code.store("r", acc.read(), 2 * i)
    return [replace(field, target=MIPS32).function("isqr", code, "r = a^2, a word at a time.")]
