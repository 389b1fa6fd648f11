"""Makes the operands of the timed loops, and the results that each loop must leave behind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, reduce
from itertools import cycle, islice, product
from random import Random
from typing import Any, Generic, TypeVar

from fieldbench.catalog.ops import OPS
from fieldbench.checks.expectations import Expectations
from fieldbench.oracle.curves import Point
from fieldbench.oracle.edwards import EdwardsCurve
from fieldbench.oracle.subgroup import Subgroup
from fieldbench.worker.client import Worker

V = TypeVar("V")

DOT_TERMS = 4  # BENCH_DOT_TIMED
FIELD_POOL = 2048  # too long for a branch predictor to learn, and still in the second-level cache
POINT_POOL = 256
PRODUCT_POOL = 64
SHORT_CYCLE = 64


def lane_shifts(lanes: int) -> range:
    """Returns where each lane starts in the pool. Even shifts keep the operand order."""
    return range(0, 6 * lanes, 6)


def _load(worker: Worker, pool: int, kind: str, entries: Sequence[bytes], spare: int = 0) -> None:
    size, shifts = len(entries), lane_shifts(worker.lanes)
    if worker.lanes == 1:
        payload = b"".join([*entries, *entries[:spare]])
    else:
        payload = b"".join(entries[(i + s) % size] for i in range(size + spare) for s in shifts)
    worker.tell(f"load {pool} {kind} {size + spare}", payload)


class Workload(ABC, Generic[V]):
    """Holds the cyclic pools of operands that every implementation is timed on."""

    a: list[V]
    b: list[V]

    def __init__(self, algebra: Any) -> None:
        self._step: Callable[[str], Callable[[V, V], V]] = algebra.step
        self._encode: Callable[[V], bytes] = algebra.encode
        self._paths: dict[str, list[V]] = {}
        self.results = cache(self._results)

    @abstractmethod
    def load(self, worker: Worker, ops: set[str]) -> None: ...

    @abstractmethod
    def pools(self, op: str) -> tuple[int, int, int]:
        """Returns the numbers of the two operands' pools, and their size."""

    @abstractmethod
    def _results(self, op: str, index: int) -> tuple[bytes, ...]:
        """Returns what passes as the result for this entry of the pools."""

    @abstractmethod
    def fresh_operands(self, op: str, rng: Random) -> Iterator[tuple[bytes, ...]]:
        """Yields encoded operands that a new worker has not seen: values, and then any scalar."""

    def rubbish(self, rng: Random) -> bytes:
        return self._encode(rng.choice(self.b))

    def chain_value(self, op: str, steps: int) -> bytes:
        """Returns where one endless dependent chain stands. Each sample is a stretch of it."""
        path = self._paths.get(op) or self._paths.setdefault(op, [self._chain_start(op)])
        step, b = self._step(op), self.b
        swaps = OPS[op].signature.arity == 2
        for t in range(len(path) - 1, steps):
            x, y = path[-1], b[t % len(b)]
            path.append(step(y, x) if swaps and t % 2 else step(x, y))
        return self._encode(path[steps])

    def _chain_start(self, op: str) -> V:
        """Returns the chain's first value: for squaring, one that avoids a short cycle."""
        if op != "sqr":
            return self.a[0]
        return max(self.a[:8], key=lambda start: self._cycle(start) or SHORT_CYCLE + 1)

    def _cycle(self, x: V) -> int | None:
        """Returns the length of the cycle that squaring falls into, if it is a short one."""
        square, seen = self._step("sqr"), dict[V, int]()
        for steps in range(4 * SHORT_CYCLE):
            if x in seen:
                return steps - seen[x] if steps - seen[x] <= SHORT_CYCLE else None
            seen[x], x = steps, square(x, x)
        return None

    def note(self, op: str, mode: str) -> str:
        period = self._cycle(self._chain_start(op)) if (op, mode) == ("sqr", "latency") else None
        return f"the chain of squares has period {period}, so branches are learnt" if period else ""


class FieldWorkload(Workload[int]):
    """The first operands are squares, so that one pool serves `sqrt` too."""

    def __init__(self, expectations: Expectations) -> None:
        self._field = field = expectations.subject.field.oracle
        super().__init__(field)
        rng = Random(f"{expectations.seed} pools")
        size = FIELD_POOL if field.size <= 128 else FIELD_POOL // 4
        self._roots = [field.random_unit(rng) for _ in range(size)]
        self.a = list(map(field.sqr, self._roots))
        self.b = [field.random_unit(rng) for _ in range(size)]
        self._encoded = [list(map(field.encode, pool)) for pool in (self.a, self.b)]

    def load(self, worker: Worker, ops: set[str]) -> None:
        spare = max(DOT_TERMS, *(OPS[op].batch for op in ops if op in OPS), 1) - 1
        for pool, entries in enumerate(self._encoded):
            _load(worker, pool, "values", entries, spare)
        if "reduce" in ops:
            worker.tell(f"derive 2 imul 0 1 {len(self.a)}")

    def pools(self, op: str) -> tuple[int, int, int]:
        return 2 if op == "reduce" else 0, 1, len(self.a)

    def fresh_operands(self, op: str, rng: Random) -> Iterator[tuple[bytes, ...]]:
        field, arity = self._field, OPS[op].signature.arity
        while True:
            yield tuple(field.encode(field.sqr(field.random_unit(rng))) for _ in range(arity))

    @cached_property
    def _inverses(self) -> list[int]:
        """Returns the inverses of pool a, and then those of pool b."""
        return self._field.inverses(self.a + self.b)

    def _results(self, op: str, index: int) -> tuple[bytes, ...]:
        field, size = self._field, len(self.a)
        a, b = self.a[index], self.b[index]
        if op == "sqrt":
            return field.encode(self._roots[index]), field.encode(field.neg(self._roots[index]))
        if op == "dot":
            terms = [i % size for i in range(index, index + DOT_TERMS)]
            result = reduce(field.add, (field.mul(self.a[i], self.b[i]) for i in terms))
        elif op == "inv-batch":
            result = self._inverses[index]
        elif op in ("inv", "div"):
            inverses = self._inverses
            result = inverses[index] if op == "inv" else field.mul(a, inverses[size + index])
        else:
            result = field.step("mul" if op == "reduce" else op)(a, b)
        return (field.encode(result),)


Encoded = list[list[bytes]]


class CurveWorkload(Workload[Point]):
    """The implementation doubles the operands of `padd` and `pdbl`, so they are not affine."""

    def __init__(self, expectations: Expectations, curve: Subgroup) -> None:
        super().__init__(curve.group)
        self._expectations, self._curve = expectations, curve
        self._products = cache(self._make_products)
        self._points = expectations.remembered("points", Encoded, self._make_points)
        self.a, self.b = (list(map(curve.group.decode, pool)) for pool in self._points[2:])

    def _make_points(self, rng: Random) -> Encoded:
        """Returns the halves of a and of b, then a and b."""
        group = self._curve.group
        halves = [list(islice(self._curve.random_points(rng), POINT_POOL)) for _ in "ab"]
        pools = [*halves, *(list(map(group.double, pool)) for pool in halves)]
        return [list(map(group.encode, pool)) for pool in pools]

    def _make_products(self, op: str) -> Encoded:
        """Returns the scalars, the bases and the results."""
        curve, encode = self._curve, self._curve.group.encode

        def triples(rng: Random) -> Iterator[tuple[bytes, bytes, bytes]]:
            for k, p, multiple in islice(curve.usual_products(rng, op != "pmul"), PRODUCT_POOL):
                yield k.to_bytes(curve.scalar_size), encode(p), encode(multiple)

        def make(rng: Random) -> Encoded:
            return [list(column) for column in zip(*triples(rng), strict=True)]

        return self._expectations.remembered(f"timed {op}", Encoded, make)

    def load(self, worker: Worker, ops: set[str]) -> None:
        for side in (0, 1) if ops & {"padd", "pdbl"} else ():
            if "pdbl" in worker.ops and "pdbl" not in worker.labels.unsupported:
                _load(worker, side, "values", self._points[side])
                worker.tell(f"derive {2 + side} pdbl {side} {side} {POINT_POOL}")
            else:
                _load(worker, 2 + side, "values", self._points[2 + side])
        if "pmul" in ops:
            _load(worker, 4, "values", self._products("pmul")[1])
            _load(worker, 5, "scalars", self._scalars("pmul", worker.labels.clamped_scalars))
        if "pmul-base" in ops:
            _load(worker, 6, "scalars", self._scalars("pmul-base", worker.labels.clamped_scalars))

    def _scalars(self, op: str, clamped: bool) -> list[bytes]:
        """Returns the scalars. On an Edwards curve they are reduced, unless wanted clamped."""
        curve, scalars = self._curve, self._products(op)[0]
        if clamped or not isinstance(curve.group, EdwardsCurve):
            return scalars
        return [(int.from_bytes(k) % curve.order).to_bytes(len(k)) for k in scalars]

    def pools(self, op: str) -> tuple[int, int, int]:
        products = {"pmul": (4, 5, PRODUCT_POOL), "pmul-base": (6, 6, PRODUCT_POOL)}
        return products.get(op, (2, 3, POINT_POOL))

    def fresh_operands(self, op: str, rng: Random) -> Iterator[tuple[bytes, ...]]:
        """Yields each base of the pool with each of its scalars, all within declared limits."""
        return cycle(product(self._products(op)[1], self._scalars(op, clamped=False)))

    def _results(self, op: str, index: int) -> tuple[bytes, ...]:
        if OPS[op].signature.takes_scalar:
            return (self._products(op)[2][index],)
        return (self._encode(self._step(op)(self.a[index], self.b[index])),)


def workload_for(expectations: Expectations) -> Workload[Any]:
    curve = expectations.subject.curve
    return CurveWorkload(expectations, curve.oracle) if curve else FieldWorkload(expectations)
