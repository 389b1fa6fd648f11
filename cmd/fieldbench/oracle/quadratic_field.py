"""GF(p)[z] / (z^2 - c) for a prime of any size, by the schoolbook formulas."""

from collections.abc import Iterable

from fieldbench.oracle.extension_field import ExtensionField
from fieldbench.oracle.prime_field import PrimeField


class QuadraticField(ExtensionField):
    """It gives the results of its parent several times as fast, but may choose the other root."""

    def __init__(self, p: int, constant: int) -> None:
        super().__init__(p, 2, constant)
        self.base = PrimeField(p)
        self.signed_constant = constant - p if 2 * constant > p else constant
        self.cost = 0.8 + 3 * self.base.cost
        self._mask = (1 << self._width) - 1

    @property
    def root_cost(self) -> float:
        return 2.5 * self.base.root_cost

    def pair(self, a0: int, a1: int) -> int:
        """Returns a0 + a1 z, for any two integers."""
        return a0 % self.p | a1 % self.p << self._width

    def element(self, coefficients: Iterable[int]) -> int:
        a0, a1, *_ = *coefficients, 0, 0
        return self.pair(a0, a1)

    def coefficients(self, a: int) -> list[int]:
        return [a & self._mask, a >> self._width]

    def add(self, a: int, b: int) -> int:
        mask, width = self._mask, self._width
        return self.pair((a & mask) + (b & mask), (a >> width) + (b >> width))

    def sub(self, a: int, b: int) -> int:
        mask, width = self._mask, self._width
        return self.pair((a & mask) - (b & mask), (a >> width) - (b >> width))

    def mul(self, a: int, b: int) -> int:
        mask, width = self._mask, self._width
        a0, a1, b0, b1 = a & mask, a >> width, b & mask, b >> width
        return self.pair(a0 * b0 + self.signed_constant * a1 * b1, a0 * b1 + a1 * b0)

    def norm(self, a: int) -> int:
        a0, a1 = self.coefficients(a)
        return (a0 * a0 - self.signed_constant * a1 * a1) % self.p

    def inv(self, a: int) -> int:
        (a0, a1), scale = self.coefficients(a), self.base.inv(self.norm(a))
        return self.pair(a0 * scale, -a1 * scale)

    def sqrt(self, a: int) -> int | None:
        """Returns a root x. Its trace 2 x0 squares to 2 (a0 + N(x)), and N(x)^2 is N(a)."""
        base, (a0, a1) = self.base, self.coefficients(a)
        if a1 == 0:
            root = base.sqrt(a0)
            return (
                self.pair(0, base.sqrt(base.div(a0, self.constant)) or 0) if root is None else root
            )
        if (norm := base.sqrt(self.norm(a))) is None:
            return None
        trace = base.sqrt(2 * (a0 + norm) % self.p) or base.sqrt(2 * (a0 - norm) % self.p)
        assert trace, "the two candidates multiply to c times a square, so one of them is a square"
        return self.pair(trace * (self.p + 1 >> 1), base.div(a1, trace))
