"""The cases that each curve operation is checked on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, pairwise, product
from random import Random

from fieldbench.oracle.case_set import Assignment, CaseSet, Chain, single, trace
from fieldbench.oracle.curves import INFINITY, Point
from fieldbench.oracle.patterns import patterns_for
from fieldbench.oracle.subgroup import Subgroup

EDGE = 256  # every scalar this close to 0 or to the order is tried


@dataclass(frozen=True)
class PointCase:
    points: tuple[Point, ...]
    scalar: int | None
    result: Point
    beyond: frozenset[str] = frozenset()  # limits that only the case's maker knows it is outside
    origin: str = ""


def _limits(curve: Subgroup, chain: Chain, case: PointCase) -> frozenset[str]:
    """The declared limits that the case lies outside."""
    registers = dict(enumerate(case.points))
    outside = {"finite_points": INFINITY in (*case.points, case.result)}
    if case.scalar is not None:
        outside["clamped_scalars"] = not curve.is_clamped(case.scalar)
        outside["scalar_below_order"] = not 0 < case.scalar < curve.order
    else:
        results = trace(chain, case.points, curve.group.step)
        outside["finite_points"] |= INFINITY in results
        for step, result in zip(chain, results, strict=True):
            p, q = registers[step.a], registers[step.b]
            if step.op == "padd" and (not p or not q or q in (p, curve.group.neg(p))):
                outside["incomplete_addition"] = True
            registers[step.result] = result
    return case.beyond | {limit for limit, holds in outside.items() if holds}


def point_case_sets(curve: Subgroup, chain: Chain, cases: Iterable[PointCase]) -> Iterator[CaseSet]:
    """One case_set for each set of limits."""
    by_limits = defaultdict(list)
    for case in cases:
        by_limits[_limits(curve, chain, case)].append(case)
    for limits, chosen in by_limits.items():
        yield CaseSet(
            chain=chain,
            values=len(chosen[0].points),
            scalar=chosen[0].scalar is not None,
            operands=[_operands(curve, case) for case in chosen],
            expected=[curve.group.encode(case.result) for case in chosen],
            beyond=limits,
            origins=[case.origin for case in chosen if case.origin],
        )


def _operands(curve: Subgroup, case: PointCase) -> bytes:
    scalar = b"" if case.scalar is None else case.scalar.to_bytes(curve.scalar_size)
    return b"".join(map(curve.group.encode, case.points)) + scalar


class CurveCases:
    def __init__(self, curve: Subgroup, rng: Random, effort: float) -> None:
        self.curve, self.group, self.rng, self.effort = curve, curve.group, rng, effort
        # Beyond the sizes in use, a case costs the cube of the size.
        self.share = min(1, effort * min(1, (600 / self.group.field.bits) ** 3))
        self._outside = frozenset({"subgroup_only"} if curve.cofactor > 1 else ())

    def case_sets(self, op: str) -> list[CaseSet]:
        if op in ("padd", "pdbl"):
            return [b for pair in self._sums(op) for b in point_case_sets(self.curve, *pair)]
        fixed = op == "pmul-base"
        return list(point_case_sets(self.curve, single(op, 1), self._products(fixed)))

    def _count(self, full: int) -> int:
        return max(2, round(full * self.share))

    def _thinned(self, cases: list[PointCase]) -> list[PointCase]:
        """All at full effort; otherwise the first few and a random share of the rest."""
        return [c for i, c in enumerate(cases) if i < 3 or self.rng.random() < self.share]

    @cached_property
    def _strangers(self) -> list[Point]:
        """Points with hard abscissas, anywhere on the curve, and points of small order."""
        patterns = patterns_for(self.group.field, self.rng)
        abscissas = [0, 1, *patterns.mixed(self._count(12))]
        points = [p for x in abscissas if (p := self.group.lift(x, self.rng))]
        if self.curve.cofactor > 1 and points:
            torsion = self.group.multiple(self.curve.order, points[-1])
            points += filter(None, (torsion, self.group.double(torsion)))
        return points

    def _sums(self, op: str) -> Iterator[tuple[Chain, list[PointCase]]]:
        group, nothing = self.group, frozenset[str]()
        points = list(islice(self.curve.random_points(self.rng), self._count(256)))
        pairs = [(p, q, nothing) for p, q in pairwise(points)]
        for p, beyond in [(points[0], nothing), *((p, self._outside) for p in self._strangers)]:
            near = [INFINITY, p, group.neg(p), group.double(p), points[1]]
            pairs += [(a, b, beyond) for a, b in product(near, repeat=2)]

        def cases(chain: Chain, limit: int) -> list[PointCase]:
            chosen = pairs[:limit] + pairs[len(points) - 1 :][:limit]
            return [
                PointCase((p, q), None, trace(chain, (p, q), group.step)[-1], beyond)
                for p, q, beyond in chosen
            ]

        yield single(op, 2), cases(single(op, 2), len(pairs))
        for chain in _PROJECTIVE[op]:
            yield chain, cases(chain, max(25, self._count(50)))

    def _products(self, fixed: bool) -> Iterator[PointCase]:
        curve = self.curve
        p = curve.base if fixed else curve.random_point(self.rng)
        cases = [*self._edges(p), *self._thinned(self._lengths(p)[::-1])]
        for stream in (curve.random_products, curve.usual_products)[: 1 + curve.clamps]:
            drawn = islice(stream(self.rng, fixed), self._count(64))
            cases += [PointCase((point,), k, result) for k, point, result in drawn]
        if fixed:
            return (PointCase((), case.scalar, case.result) for case in cases)
        return iter([*cases, *self._on_strangers()])

    def _edges(self, p: Point) -> Iterator[PointCase]:
        """Scalars around 0, the order and its half, and the largest ones."""
        curve, group = self.curve, self.group
        n, limit = curve.order, 1 << curve.scalar_bits
        multiples = list(accumulate([p] * EDGE, group.add, initial=INFINITY))

        def around(centre: int, at: Point, sign: int, count: int) -> list[PointCase]:
            steps = multiples[:count] if sign > 0 else map(group.neg, multiples[:count])
            cases = [
                PointCase((p,), centre + sign * i, group.add(at, q)) for i, q in enumerate(steps)
            ]
            return [case for case in cases if 0 <= (case.scalar or 0) < limit]

        half, top = group.multiple(n // 2, p), group.multiple((limit - 1) % (n or limit), p)
        by_order = [(n, INFINITY, EDGE + 1), (n // 2, half, 9)] if n else []
        for centre, at, count in [(0, INFINITY, EDGE + 1), *by_order]:
            for sign in (1, -1):
                cases = around(centre, at, sign, count)
                yield from self._thinned(cases)
                if curve.clamps and centre == n:
                    twins = [(curve.clamped(case.scalar or 0), case.result) for case in cases]
                    yield from self._thinned([PointCase((p,), k, q) for k, q in twins if k])
        yield from self._thinned(around(limit - 1, top, -1, 17))

    def _lengths(self, p: Point) -> list[PointCase]:
        """One scalar of each bit length, and some powers of two."""
        group, cases = self.group, []
        k, multiple, power = 1, p, p
        for length in range(2, self.curve.scalar_bits + 1):
            k, multiple, power = 2 * k, group.double(multiple), group.double(power)
            if self.rng.getrandbits(1):
                k, multiple = k + 1, group.add(multiple, p)
            cases.append(PointCase((p,), k, multiple))
            if length % 32 in (0, 1) or length == self.curve.scalar_bits:
                cases.append(PointCase((p,), 1 << (length - 1), power))
        return cases

    def _on_strangers(self) -> Iterator[PointCase]:
        curve, limit = self.curve, 1 << self.curve.scalar_bits
        scalars = [0, 1, limit // 2, (curve.order - 1) % limit]
        yield from (PointCase((INFINITY,), k, INFINITY) for k in scalars)
        for number, p in enumerate(reversed(self._strangers)):
            scalars = [k for k in (0, 1, 2, 3, 4, 5, 8, 31, 33) if k < limit]
            if number < self._count(5):  # a full multiplication is slow here
                k = self.rng.randrange(limit // 2, limit)
                scalars += [k - k % curve.cofactor if curve.clamps else k]
            for k in scalars:
                yield PointCase((p,), k, self.group.multiple(k, p), self._outside)


def _chain(*steps: tuple[str, int, int]) -> Chain:
    """On the operands P and Q, in registers 0 and 1; the results fill the next ones."""
    return tuple(Assignment(op, 2 + i, a, b) for i, (op, a, b) in enumerate(steps))


# Results feed further steps, so that operands are not affine, and equal ones have different Z.
_PROJECTIVE = {
    "padd": [
        _chain(("padd", 0, 1), ("padd", 2, 1)),
        _chain(("padd", 0, 1), ("padd", 0, 2)),
        _chain(("padd", 0, 1), ("padd", 2, 1), ("padd", 2, 3)),
        _chain(("padd", 0, 1), ("padd", 1, 0), ("padd", 2, 3)),
        _chain(("pdbl", 0, 0), ("padd", 2, 1)),
        _chain(("pdbl", 0, 0), ("padd", 1, 2)),
        _chain(("pdbl", 0, 0), ("pdbl", 1, 1), ("padd", 2, 3)),
        # 2P + 2Q and 2(P + Q), by different routes
        _chain(
            ("pdbl", 0, 0), ("pdbl", 1, 1), ("padd", 2, 3), ("padd", 0, 1), ("pdbl", 5, 5),
            ("padd", 4, 6),
        ),
    ],
    "pdbl": [
        _chain(("pdbl", 0, 0), ("pdbl", 2, 2), ("pdbl", 3, 3)),
        _chain(("padd", 0, 1), ("pdbl", 2, 2)),
    ],
}  # fmt: skip
