"""Integers modulo an odd prime, for the constants that generated code needs."""

from itertools import count


def twos(n: int) -> int:
    """Returns the number of factors 2 in n, which is not 0."""
    return (n & -n).bit_length() - 1


def legendre(a: int, p: int) -> int:
    """Returns 1 for a square, -1 for a non-square and 0 for 0, by quadratic reciprocity."""
    sign = 1
    while a := a % p:
        shift = twos(a)
        a >>= shift
        if (shift % 2 == 1 and p % 8 in (3, 5)) != (a % 4 == p % 4 == 3):
            sign = -sign
        a, p = p, a
    return sign if p == 1 else 0


def sqrt(a: int, p: int) -> int | None:
    """Returns a root, if any, by Cipolla's (t + w)^((p + 1) / 2) for a non-square w^2 = t^2 - a."""
    if legendre(a, p) != 1:
        return None if a else 0
    t = next(t for t in count() if legendre(t * t - a, p) == -1)
    ww = (t * t - a) % p
    u, v = 1, 0
    for bit in f"{(p + 1) // 2:b}":
        u, v = (u * u + v * v * ww) % p, 2 * u * v % p
        if bit == "1":
            u, v = (u * t + v * ww) % p, (u + v * t) % p
    return u
