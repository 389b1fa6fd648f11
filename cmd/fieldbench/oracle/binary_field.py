"""GF(2^m), and the polynomials over GF(2) beneath it. Bit i is the coefficient of z^i."""

from functools import cache, cached_property
from itertools import chain
from random import Random

from fieldbench.oracle.field import FiniteField


def _multiples(a: int, width: int) -> list[int]:
    """Returns a times every polynomial of fewer than `width` bits."""
    table = [0]
    for bit in range(width):
        table += [entry ^ a << bit for entry in table]
    return table


def carryless_product(a: int, b: int) -> int:
    table = _multiples(a, 4)
    product = 0
    for byte in b.to_bytes(-(-b.bit_length() // 8)):
        product = product << 8 ^ table[byte >> 4] << 4 ^ table[byte & 15]
    return product


def carryless_quotient(a: int, b: int) -> int:
    """Returns the quotient of two polynomials, without the remainder."""
    quotient, length = 0, b.bit_length()
    while (gap := a.bit_length() - length) >= 0:
        a ^= b << gap
        quotient |= 1 << gap
    return quotient


def _gcd(a: int, b: int) -> int:
    while b:
        while (gap := a.bit_length() - b.bit_length()) >= 0:
            a ^= b << gap
        a, b = b, a
    return a


def exponents(polynomial: int) -> list[int]:
    """Returns the exponents of the terms, highest first."""
    return [i for i in reversed(range(polynomial.bit_length())) if polynomial >> i & 1]


class LinearMap:
    """A linear map on vectors of bits, given by the image of each bit, in echelon form."""

    def __init__(self, images: list[int]) -> None:
        self._size = len(images)
        self._rows: dict[int, int] = {}  # by length: an image, followed by the bits of its preimage
        self.kernel: list[int] = []  # a basis
        for i, image in enumerate(images):
            row = self._eliminated(image << self._size | 1 << i)
            if row >> self._size:
                self._rows[row.bit_length()] = row
            else:
                self.kernel.append(row)

    def _eliminated(self, row: int) -> int:
        while pivot := self._rows.get(row.bit_length()):
            row ^= pivot
        return row

    def preimage(self, image: int) -> int | None:
        row = self._eliminated(image << self._size)
        return None if row >> self._size else row


class BinaryField(FiniteField):
    """The ring modulo the polynomial: a field if `least_factor_degree` finds no factor."""

    characteristic = 2

    def __init__(self, polynomial: int) -> None:
        self.polynomial = polynomial
        self.degree = polynomial.bit_length() - 1
        self.order = 1 << self.degree
        self.size = -(-self.degree // 8)
        self._tail = exponents(polynomial)[1:]
        self._sparse = len(self._tail) <= 8 and all(2 * e <= self.degree for e in self._tail)
        self.cost = 3 + self.degree / (25 if self._sparse else 12)

    @cached_property
    def _cancellers(self) -> dict[int, int]:
        """The multiple of the polynomial that has each byte just above the degree."""
        return {entry >> self.degree: entry for entry in _multiples(self.polynomial, 8)}

    def reduce(self, a: int) -> int:
        m = self.degree
        if self._sparse:
            while high := a >> m:
                a ^= high << m
                for exponent in self._tail:
                    a ^= high << exponent
            return a
        for shift in range((a.bit_length() - m) // 8 * 8, -1, -8):
            a ^= self._cancellers[a >> (m + shift)] << shift
        return a

    def add(self, a: int, b: int) -> int:
        return a ^ b

    def sub(self, a: int, b: int) -> int:
        return a ^ b

    def mul(self, a: int, b: int) -> int:
        return self.reduce(carryless_product(a, b))

    def sqr(self, a: int) -> int:
        return self.reduce(int(f"{a:b}", 4))

    def inv(self, a: int) -> int:
        if a == 0:
            raise ZeroDivisionError("zero has no inverse")
        u, v, g, h = a, self.polynomial, 1, 0
        while u != 1:
            gap = u.bit_length() - v.bit_length()
            if gap < 0:
                u, v, g, h, gap = v, u, h, g, -gap
            u ^= v << gap
            g ^= h << gap
        return g

    @cached_property
    def _root_of_z(self) -> int:
        root = 2
        for _ in range(self.degree - 1):
            root = self.sqr(root)
        return root

    def sqrt(self, a: int) -> int:
        bits = f"{a:0{8 * self.size}b}"
        return int(bits[1::2], 2) ^ self.mul(int(bits[::2], 2), self._root_of_z)

    @cached_property
    def _square_plus_self(self) -> LinearMap:
        return LinearMap([self.reduce(1 << 2 * i) ^ 1 << i for i in range(self.degree)])

    def solve_quadratic(self, c: int) -> int | None:
        """Returns a root of s^2 + s = c, if there is one."""
        return self._square_plus_self.preimage(c)

    def contains(self, a: int) -> bool:
        return 0 <= a < self.order

    def random(self, rng: Random) -> int:
        return rng.getrandbits(self.degree)


def least_factor_degree(polynomial: int) -> int | None:
    """Returns the degree of the smallest factor, or None if the polynomial is irreducible."""
    ring = BinaryField(polynomial)
    power = 2  # z^(2^d) - z is the product of the irreducibles whose degree divides d
    for degree in range(1, ring.degree // 2 + 1):
        power = ring.sqr(power)
        if _gcd(polynomial, power ^ 2) != 1:
            return degree
    return None


@cache
def conventional_polynomial(m: int) -> int:
    """Returns the irreducible trinomial with the lowest middle term, or else such a pentanomial."""
    # No trinomial of a degree divisible by 8 is irreducible (Swan).
    trinomials = (1 << k for k in range(1, m // 2 + 1) if m % 8)
    pentanomials = (
        1 << a | 1 << b | 1 << c for a in range(3, m) for b in range(2, a) for c in range(1, b)
    )
    candidates = (1 << m | middle | 1 for middle in chain(trinomials, pentanomials))
    return next(f for f in candidates if least_factor_degree(f) is None)
