"""Defines what every reduction offers."""

from dataclasses import dataclass, field

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.products import Product
from fieldgen.ir.word import Number, WordProgram


@dataclass(frozen=True)
class Reduction:
    """An element x is held as x * factor mod p, and `reduce` divides by the factor."""

    modulus: Modulus
    interleaved: bool = field(default=False, kw_only=True)

    @property
    def description(self) -> str:
        raise NotImplementedError

    @property
    def name(self) -> str:
        """Returns this reduction's part of the tokens mul= and sqr=, which users write."""
        raise NotImplementedError

    @property
    def factor(self) -> int:
        return 1

    def reduce(self, code: WordProgram, x: Number) -> Number:
        """Returns the canonical residue of x / factor, for x up to the modulus's `wide_limit`."""
        raise NotImplementedError

    def multiply(self, code: WordProgram, a: Number, b: Number, product: Product) -> Number:
        return self.reduce(code, product.multiply(code, a, b))

    def square(self, code: WordProgram, a: Number, product: Product) -> Number:
        return self.reduce(code, product.square(code, a))
