"""The Jacobian of y^2 = f(x), for a monic f of odd degree, by Cantor's algorithm."""

import hashlib
from collections.abc import Iterator
from functools import reduce
from itertools import count, islice, product
from random import Random

from fieldbench.oracle.curves import INFINITY, Group, Point
from fieldbench.oracle.polynomials import Polynomial, Polynomials
from fieldbench.oracle.prime_field import PrimeField

# From here on, Weil's bound leaves a curve of genus 3 some points.
_ALWAYS_HAS_POINTS = 37


def _unpack(divisor: Point) -> tuple[Polynomial, Polynomial]:
    weight = len(divisor) // 2
    v = list(divisor[weight:])
    while v and not v[-1]:
        v.pop()
    return [*divisor[:weight], 1], v


def _pack(u: Polynomial, v: Polynomial) -> Point:
    return (*u[:-1], *v, *[0] * (len(u) - 1 - len(v)))


class HyperellipticJacobian(Group):
    """A divisor (u, v) of weight w is the w lower coefficients of u, then the w of v."""

    field: PrimeField

    def __init__(self, field: PrimeField, f: Polynomial) -> None:
        self.field, self.f, self.ring = field, f, Polynomials(field.p)
        self.genus = (len(f) - 2) // 2
        self.cost = self.genus**2 * (30 + 60 * field.cost)

    def add(self, p: Point, q: Point) -> Point:
        if not p or not q:
            return p or q
        return self._reduce(*self._compose(*_unpack(p), *_unpack(q)))

    def _compose(
        self, u1: Polynomial, v1: Polynomial, u2: Polynomial, v2: Polynomial
    ) -> tuple[Polynomial, Polynomial]:
        ring = self.ring
        add, mul = ring.add, ring.mul
        d, e1, e2 = ring.gcd(u1, u2)
        u, v = mul(u1, u2), add(mul(mul(e1, u1), v2), mul(mul(e2, u2), v1))
        if len(d) > 1:
            d, c1, c2 = ring.gcd(d, add(v1, v2))
            u = ring.divmod(u, mul(d, d))[0]
            v = ring.divmod(add(mul(c1, v), mul(c2, add(mul(v1, v2), self.f))), d)[0]
        return u, ring.divmod(v, u)[1]

    def _reduce(self, u: Polynomial, v: Polynomial) -> Point:
        ring = self.ring
        while len(u) - 1 > self.genus:
            u = ring.monic(ring.divmod(ring.sub(self.f, ring.mul(v, v)), u)[0])
            v = ring.divmod(ring.scaled(v, -1), u)[1]
        return _pack(u, v)

    def neg(self, p: Point) -> Point:
        weight = len(p) // 2
        return (*p[:weight], *map(self.field.neg, p[weight:]))

    def contains(self, p: Point) -> bool:
        ring, (u, v) = self.ring, _unpack(p)
        return not ring.divmod(ring.sub(self.f, ring.mul(v, v)), u)[1]

    def lift(self, x: int) -> Point | None:
        y = self.field.sqrt(self.ring.value(self.f, x))
        return None if y is None else (self.field.neg(x), y)

    def is_singular(self) -> bool:
        return len(self.ring.gcd(self.f, self.ring.derivative(self.f))[0]) > 1

    def points(self, rng: Random) -> Iterator[Point]:
        """Yields random divisors of weight 1; none in a field so small that there may be none."""
        while self.field.p >= _ALWAYS_HAS_POINTS:
            if point := self.lift(self.field.random(rng)):
                yield self.neg(point) if rng.getrandbits(1) else point

    def random(self, rng: Random) -> Point:
        """Returns a non-zero divisor. It sums more points than the genus, so u seldom splits."""
        while True:
            if points := list(islice(self.points(rng), 2 * self.genus + 1)):
                divisor = reduce(self.add, points)
            else:
                weight = rng.choice([*range(1, self.genus), *[self.genus] * 8 * self.field.p])
                divisor = tuple(self.field.random(rng) for _ in range(2 * weight))
            if divisor and self.contains(divisor):
                return divisor

    def elements(self) -> list[Point]:
        """Returns all divisors, by trying every u and v."""
        ring, found = self.ring, [INFINITY]
        for weight in range(1, self.genus + 1):
            lower = list(product(range(self.field.p), repeat=weight))
            excess = [(v, ring.sub(self.f, ring.mul(v, v))) for v in lower]
            found += [u + v for u in lower for v, e in excess if not ring.divmod(e, (*u, 1))[1]]
        return found

    @property
    def size(self) -> int:
        return 1 + 2 * self.genus * self.field.size

    def encode(self, p: Point) -> bytes:
        weight = len(p) // 2
        unused = [0] * (self.genus - weight)
        coefficients = [*unused, *p[:weight][::-1], *unused, *p[weight:][::-1]]
        return bytes([weight]) + b"".join(map(self.field.encode, coefficients))

    def decode(self, encoded: bytes) -> Point:
        weight, size = encoded[0], self.field.size
        numbers = [self.field.decode(encoded[at : at + size]) for at in range(1, self.size, size)]
        u, v = numbers[: self.genus][::-1], numbers[self.genus :][::-1]
        return (*u[:weight], *v[:weight])


def seeded_element(label: str, p: int) -> int:
    """Returns an element that is the same on every machine and in every release."""
    stream = hashlib.shake_256(f"fieldbench {label}".encode())
    return int.from_bytes(stream.digest(p.bit_length() // 8 + 16)) % p


def seeded_polynomial(name: str, p: int, genus: int) -> tuple[int, ...]:
    """Returns a random squarefree f. Its x^2g term is zero, as a shift of x would make it."""
    for attempt in count():
        f = (*(seeded_element(f"{name} f{i} {attempt}", p) for i in range(2 * genus)), 0, 1)
        if not HyperellipticJacobian(PrimeField(p), f).is_singular():
            return f
    raise AssertionError("unreachable")
