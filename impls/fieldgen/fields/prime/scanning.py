"""The functions that run on an accumulator and are no product or reduction: sums, and loops."""

from collections.abc import Iterable

from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.reductions.by_columns import settle, words_of
from fieldgen.ir.word.accumulator import Accumulator
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import Value, WordProgram
from fieldgen.targets.render import render


def _settled_sum(kernels: Kernels, acc: Accumulator, *rows: Iterable[Value]) -> Number:
    u = []
    for column in zip(*rows, strict=True):
        acc.add(*column)
        u.append(acc.shift_out())
    return settle(acc, kernels.modulus, u)


def define_sums(kernels: Kernels) -> None:
    """Defines add and sub, whose u of `settle` are a + b + (R - p) and a + ~b + 1."""

    def add(code: WordProgram) -> Number:
        (a, b), offset = kernels.operands(code), words_of(kernels.modulus, -kernels.modulus.p)
        return _settled_sum(kernels, Accumulator(code), a.words, b.words, offset)

    def sub(code: WordProgram) -> Number:
        (a, b), acc = kernels.operands(code), Accumulator(code)
        acc.add(1)
        return _settled_sum(kernels, acc, a.words, (code.xor(x, code.ones) for x in b.words))

    kernels.define("add", kernels.program(add))
    kernels.define("sub", kernels.program(sub))


def define_rolled(kernels: Kernels, *names: str) -> None:
    """Defines those of add, sub, imul and isqr that are named, as loops."""
    modulus = kernels.modulus
    values = {"P": kernels.prefix, "N": modulus.words, "wide_words": modulus.wide_words}
    for name in names:
        kernels.bodies[name] = render("prime/rolled.h.j2", name=name, **values).rstrip("\n")
