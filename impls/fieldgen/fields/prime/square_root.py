"""Works out the constants of the template prime/sqrt."""

from dataclasses import dataclass
from itertools import count

from fieldgen.algebra import gfp
from fieldgen.algebra.chain import ChainLink, chain
from fieldgen.targets import cores


@dataclass(frozen=True)
class SquareRoot:
    """With p - 1 = q 2^s, `chain` raises to (q - 1) / 2. roots[i] is g^(-2^i), of order 2^(s-i)."""

    s: int
    chain: list[ChainLink]
    roots: list[int]


def plan(p: int) -> SquareRoot:
    s = gfp.twos(p - 1)
    q = (p - 1) >> s
    non_square = next(z for z in count(2) if gfp.legendre(z, p) == -1)
    roots = [pow(non_square, -q, p) if s > 1 else p - 1]
    while len(roots) < s:
        roots.append(roots[-1] ** 2 % p)
    return SquareRoot(s, chain(q // 2, cores.SQUARE) if q > 1 else [], roots)
