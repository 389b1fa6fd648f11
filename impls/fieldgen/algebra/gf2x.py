"""Polynomials over GF(2) as integers, for the constants that generated code needs."""

from functools import cache


def degree(a: int) -> int:
    return a.bit_length() - 1


def exponents(a: int) -> list[int]:
    return [i for i, digit in enumerate(reversed(f"{a:b}")) if digit == "1"]


def multiply(a: int, b: int) -> int:
    product = 0
    for i in exponents(b):
        product ^= a << i
    return product


def square(a: int) -> int:
    return int(f"{a:b}", 4)


def divide(a: int, b: int) -> tuple[int, int]:
    """Returns the quotient and the remainder."""
    quotient = 0
    while (gap := a.bit_length() - b.bit_length()) >= 0:
        quotient |= 1 << gap
        a ^= b << gap
    return quotient, a


def inverse(a: int, modulus: int) -> int:
    """Returns 1/a by Euclid's algorithm, and 0 for 0."""
    u, v, g, h = a, modulus, 1, 0
    while u > 1:
        if u.bit_length() < v.bit_length():
            u, v, g, h = v, u, h, g
        shift = u.bit_length() - v.bit_length()
        u, g = u ^ v << shift, g ^ h << shift
    return g if a else 0


def unzip(a: int) -> tuple[int, int]:
    """Returns the e and o with a = e^2 + z o^2."""
    bits = f"{a:02b}"[::-1]
    return int(bits[0::2][::-1], 2), int(bits[1::2][::-1], 2)


def span(basis: list[int]) -> list[int]:
    """Returns every sum of the basis; bit i of an index says whether basis[i] is in it."""
    sums = [0]
    for element in basis:
        sums += [total ^ element for total in sums]
    return sums


class LinearMap:
    """Sends z^i to images[i], and so maps a polynomial a byte at a time."""

    def __init__(self, images: list[int]) -> None:
        self._tables = [span(images[i : i + 8]) for i in range(0, len(images), 8)]

    def __call__(self, a: int) -> int:
        image = 0
        for table, byte in zip(self._tables, a.to_bytes(len(self._tables), "little"), strict=True):
            image ^= table[byte]
        return image


def multiples(a: int, modulus: int, count: int) -> list[int]:
    """Returns a, az, az^2 and so on, reduced."""
    result = []
    for _ in range(count):
        result.append(a)
        a = min(a << 1, a << 1 ^ modulus)
    return result


@cache
def frobenius_of_z(modulus: int) -> list[int]:
    """Returns z^(2^k) for each k below the degree. The last is the square root of z."""
    m = degree(modulus)
    squaring = LinearMap(multiples(1, modulus, 2 * m)[::2])
    result = [2]
    for _ in range(m - 1):
        result.append(squaring(result[-1]))
    return result


def powers(g: int, modulus: int, count: int) -> list[int]:
    """Returns 1, g, g^2 and so on."""
    times_g = LinearMap(multiples(g, modulus, degree(modulus)))
    result = [1]
    for _ in range(count - 1):
        result.append(times_g(result[-1]))
    return result
