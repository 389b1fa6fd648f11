"""Ways to multiply two numbers, before any reduction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fieldgen.fields.prime.products import comba, delayed_carry, karatsuba, schoolbook
from fieldgen.ir.word import Number, WordProgram
from fieldgen.ir.word.accumulator import Accumulator


@dataclass(frozen=True)
class Product:
    multiply: Callable[[WordProgram, Number, Number], Number]
    square: Callable[[WordProgram, Number], Number]


def _karatsuba(depth: int) -> Product:
    return Product(partial(karatsuba.multiply, depth=depth), partial(karatsuba.square, depth=depth))


STRAIGHT_LINE = {
    "schoolbook": Product(schoolbook.multiply, schoolbook.square),
    "comba": Product(comba.multiply, comba.square),
    "delayed-carry": Product(delayed_carry.multiply, delayed_carry.square),
    "karatsuba": _karatsuba(1),
    "karatsuba2": _karatsuba(2),
}
COMBA_ON_ACCUMULATOR = Product(
    partial(comba.multiply, sum_in=Accumulator), partial(comba.square, sum_in=Accumulator)
)
