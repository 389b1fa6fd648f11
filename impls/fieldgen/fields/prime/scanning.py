"""Writes the sums that run on an accumulator, and the functions that stay in loops."""

from collections.abc import Iterable

from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.reductions.by_columns import settle, words_of
from fieldgen.fields.rolled import sweeps
from fieldgen.ir.function import Part
from fieldgen.ir.word import Number, Value, WordProgram
from fieldgen.ir.word.accumulator import Accumulator


def _settled_sum(kernels: Kernels, acc: Accumulator, *rows: Iterable[Value]) -> Number:
    u = []
    for column in zip(*rows, strict=True):
        acc.add(*column)
        u.append(acc.shift_out())
    return settle(acc, kernels.modulus, u)


def sums(kernels: Kernels) -> list[Part]:
    """Returns add and sub, whose u of `settle` are a + b + (R - p) and a + ~b + 1."""

    def add(code: WordProgram) -> Number:
        (a, b), offset = kernels.operands(code), words_of(kernels.modulus, -kernels.modulus.p)
        return _settled_sum(kernels, Accumulator(code), a.words, b.words, offset)

    def sub(code: WordProgram) -> Number:
        (a, b), acc = kernels.operands(code), Accumulator(code)
        acc.add(1)
        return _settled_sum(kernels, acc, a.words, (code.xor(x, code.ones) for x in b.words))

    programs = {"add": kernels.program(add), "sub": kernels.program(sub)}
    return [kernels.function(name, code) for name, code in programs.items()]


def rolled(kernels: Kernels, name: str) -> list[Part]:
    """Returns add, sub, imul or isqr in loops."""
    loops = sweeps(name, kernels.modulus.words)
    return kernels.template("prime/rolled", name, name=name, sweeps=loops)
