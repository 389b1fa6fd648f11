"""Kummer surfaces of genus 2, whose points are those of a Jacobian or of its twist, up to sign."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, reduce
from math import prod
from random import Random

from fieldbench.oracle.binary_field import BinaryField, carryless_product
from fieldbench.oracle.curves import Group, Point
from fieldbench.oracle.equations import PrimeEquations
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.polynomials import Polynomial, Polynomials
from fieldbench.oracle.prime_field import PrimeField

_PAIRINGS = (3, 2, 1)  # Coordinate i meets i ^ 3 in xt + yz, i ^ 2 in xz + yt, i ^ 1 in xy + zt.


def translated(p: Point, by: int) -> Point:
    """Returns the sum of p and the point of order 2 with this number, from 1 to 3, unscaled."""
    return tuple(p[i ^ by] for i in range(4))


class Surface(Group):
    """A point is (x, y, z, t), scaled so that its first coordinate other than zero is 1."""

    def __init__(self, field: FiniteField, constants: Sequence[int]) -> None:
        self.field, self.constants = field, tuple(constants)
        self.cost = 30 + 45 * field.cost  # of a doubling and an addition

    @property
    @abstractmethod
    def neutral(self) -> Point: ...

    @abstractmethod
    def doubled(self, p: Point) -> Point:
        """Returns 2P at any scale."""

    @abstractmethod
    def sum_times_difference(self, p: Point, q: Point) -> Point:
        """Returns the products of the coordinates of P + Q and of P - Q, at any scale."""

    @abstractmethod
    def through(self, first: int, second: int, rng: Random) -> list[Point]:
        """Returns some points with x = 1 at which the formulas start from these two values."""

    def scaled(self, p: Sequence[int]) -> Point:
        inverse = self.field.inv(next(filter(None, p)))
        return tuple(self.field.mul(coordinate, inverse) for coordinate in p)

    def double(self, p: Point) -> Point:
        return self.scaled(self.doubled(p))

    def add(self, p: Point, q: Point) -> Point:
        raise TypeError("a sum on a Kummer surface needs the difference too")

    def neg(self, p: Point) -> Point:
        return p

    def lift(self, x: int) -> Point | None:
        return next(iter(self.through(x, 1, Random(x))), None)

    def multiple(self, k: int, p: Point) -> Point:
        return Ladder(self, p).multiple(k)

    def sum_with_inverse(self, p: Point, q: Point, inverse: Sequence[int]) -> Point:
        """Returns P + Q at any scale, from the inverses of the coordinates of P - Q."""
        return tuple(map(self.field.mul, self.sum_times_difference(p, q), inverse))

    @property
    def size(self) -> int:
        return 1 + 4 * self.field.size

    def decode(self, encoded: bytes) -> Point:
        size = self.field.size
        return tuple(self.field.decode(encoded[at : at + size]) for at in range(1, self.size, size))


class Ladder:
    """Finds multiples of a point that has no zero coordinate. Scalars share their first steps."""

    def __init__(self, surface: Surface, p: Point) -> None:
        self._surface, self._inverse = surface, surface.field.inverses(p)
        self._pairs = {0: (surface.neutral, p)}  # kP and (k + 1)P

    def multiple(self, k: int) -> Point:
        surface, pairs = self._surface, self._pairs
        known = next(shift for shift in range(k.bit_length() + 1) if k >> shift in pairs)
        for shift in reversed(range(known)):
            low, high = pairs[k >> shift + 1]
            odd = surface.sum_with_inverse(low, high, self._inverse)
            is_set = k >> shift & 1
            even = surface.doubled(high if is_set else low)
            pairs[k >> shift] = (odd, even) if is_set else (even, odd)
        return surface.scaled(pairs[k][0])


def hadamard(p: Sequence[int]) -> Point:
    x, y, z, t = p
    return x + y + z + t, x + y - z - t, x - y + z - t, x - y - z + t


class PrimeSurface(Surface):
    """Gaudry's surface in squared theta coordinates. The constants are its neutral point."""

    field: PrimeField

    @cached_property
    def neutral(self) -> Point:
        return self.scaled(self.constants)

    @cached_property
    def _inverses(self) -> list[list[int]]:
        return [self.field.inverses(row) for row in (self.constants, hadamard(self.constants))]

    @cached_property
    def _minors(self) -> Point:
        a, b, c, d = self.constants
        return a * d - b * c, a * c - b * d, a * b - c * d

    def is_singular(self) -> bool:
        """Returns whether a theta constant vanishes, as one does on a product of two curves."""
        return prod((*self.constants, *hadamard(self.constants), *self._minors)) % self.field.p == 0

    def doubled(self, p: Point) -> Point:
        return self.sum_with_inverse(p, p, self._inverses[0])

    def sum_times_difference(self, p: Point, q: Point) -> Point:
        modulus, rows = self.field.p, zip(hadamard(p), hadamard(q), self._inverses[1], strict=True)
        return tuple(h * h % modulus for h in hadamard([u * v * w % modulus for u, v, w in rows]))

    @cached_property
    def _coefficients(self) -> tuple[int, list[int]]:
        """E, and F, G and K, of the equation."""
        div, squares = self.field.div, hadamard([value**2 for value in self.constants])
        ratio = div(prod(hadamard(self.constants)), prod(self._minors))
        return 4 * prod(self.constants) * ratio**2, list(map(div, squares[:0:-1], self._minors))

    def _equation(self, p: Sequence[Polynomial]) -> Polynomial:
        """Returns (x^2 + y^2 + z^2 + t^2 - F(xt + yz) - G(xz + yt) - K(xy + zt))^2 - Exyzt."""
        ring, (e, others) = Polynomials(self.field.p), self._coefficients
        terms = [ring.mul(value, value) for value in p]
        for coefficient, mate in zip(others, _PAIRINGS, strict=True):
            pairs = (ring.mul(p[i], p[i ^ mate]) for i in range(4) if i < i ^ mate)
            terms += (ring.scaled(pair, -coefficient) for pair in pairs)
        root = reduce(ring.add, terms)
        return ring.sub(ring.mul(root, root), ring.scaled(reduce(ring.mul, p), e))

    def contains(self, p: Point) -> bool:
        return any(p) and not self._equation([[value] for value in p])

    def through(self, first: int, second: int, rng: Random) -> list[Point]:
        """They are two coordinates, or two values of the Hadamard transform."""
        ring, half = Polynomials(self.field.p), (self.field.p + 1) // 2
        line = [[first], [second], [0, 1]]
        if first and rng.getrandbits(1):  # Then 1 + y + z + t and 1 + y - z - t are the values.
            line = [[(first + second) * half - 1], [(first - second) * half, -1], [0, 1]]
        rng.shuffle(line)
        line = [[1], *line]
        roots = PrimeEquations(self.field).some_roots(self._equation(line))
        return [tuple(ring.value(coordinate, root) for coordinate in line) for root in roots]


class BinarySurface(Surface):
    """Gaudry and Lubicz's surface in characteristic 2. The constants are a doubling's factors."""

    field: BinaryField

    @property
    def neutral(self) -> Point:
        return 0, 0, 0, 1

    def is_singular(self) -> bool:
        return not all(self.constants)

    def _forms(self, p: Point) -> list[int]:
        """Returns xt + yz, xz + yt and xy + zt."""
        mul, (x, y, z, t) = self.field.mul, p
        return [mul(x, t) ^ mul(y, z), mul(x, z) ^ mul(y, t), mul(x, y) ^ mul(z, t)]

    def doubled(self, p: Point) -> Point:
        field = self.field
        roots = [*self._forms(p), field.sqr(p[0] ^ p[1] ^ p[2] ^ p[3])]
        return tuple(map(field.mul, map(field.sqr, roots), self.constants))

    def sum_times_difference(self, p: Point, q: Point) -> Point:
        """Each is the square of a sum of four products, which is reduced once."""
        field = self.field
        sums = (
            reduce(field.add, map(carryless_product, p, translated(q, mate)))
            for mate in (*_PAIRINGS, 0)
        )
        return tuple(field.sqr(field.reduce(total)) for total in sums)

    def _equation(self, p: Point) -> int:
        """Returns (a(xt + yz) + b(xz + yt) + c(xy + zt))^2 + xyzt abc/d."""
        field, (*first, last) = self.field, self.constants
        root = reduce(field.add, map(field.mul, first, self._forms(p)))
        return field.sqr(root) ^ field.div(reduce(field.mul, (*first, *p)), last)

    def contains(self, p: Point) -> bool:
        return any(p) and not self._equation(p)

    def through(self, first: int, second: int, rng: Random) -> list[Point]:
        """They are two coordinates. The equation is As^2 + Bs + C in the remaining one, s."""
        field, order = self.field, rng.sample(range(3), 3)

        def point(s: int) -> Point:
            return 1, *((first, second, s)[i] for i in order)

        c, at_one, at_z = (self._equation(point(s)) for s in (0, 1, 2))
        a = field.div(at_z ^ c ^ field.mul(2, at_one ^ c), field.mul(2, 3))
        b = at_one ^ c ^ a
        if not a or not b:
            return [point(field.sqrt(field.div(c, a)))] if a else []
        ratio = field.solve_quadratic(field.div(field.mul(a, c), field.sqr(b)))
        roots = () if ratio is None else (ratio, ratio ^ 1)
        return [point(field.div(field.mul(root, b), a)) for root in roots]
