"""The constants of templates/sqrt.h.j2."""

from dataclasses import dataclass
from itertools import count

from fieldgen.algebra.chain import ChainLink, chain


@dataclass(frozen=True)
class SquareRoot:
    """p - 1 = q 2^s. `chain` raises to (q - 1) / 2; roots[i] is g^(-2^i), for a g of order 2^s."""

    s: int
    chain: list[ChainLink]
    roots: list[int]


def _jacobi(a: int, n: int) -> int:
    sign = 1
    while a := a % n:
        twos = (a & -a).bit_length() - 1
        a >>= twos
        if (twos % 2 == 1 and n % 8 in (3, 5)) != (a % 4 == n % 4 == 3):
            sign = -sign
        a, n = n, a
    return sign if n == 1 else 0


def plan(p: int) -> SquareRoot:
    s = ((p - 1) & (1 - p)).bit_length() - 1
    q = (p - 1) >> s
    non_square = next(z for z in count(2) if _jacobi(z, p) == -1)
    roots = [pow(non_square, -q, p) if s > 1 else p - 1]
    while len(roots) < s:
        roots.append(roots[-1] ** 2 % p)
    return SquareRoot(s, chain(q // 2) if q > 1 else [], roots)
