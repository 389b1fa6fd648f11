"""The oracle's cases for one subject, made once and kept in the cache."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache as once
from functools import partial
from pathlib import Path
from random import Random
from typing import TypeVar
from weakref import WeakValueDictionary

from msgspec.structs import replace

from fieldbench.catalog.curves import CurveOnX
from fieldbench.catalog.jacobians import Jacobian
from fieldbench.catalog.labels import Labels
from fieldbench.catalog.ops import OPS
from fieldbench.catalog.subjects import Subject
from fieldbench.catalog.surfaces import KummerSurface
from fieldbench.oracle.case_set import CaseSet
from fieldbench.oracle.chains import CHAINED, Chains
from fieldbench.oracle.curve_cases import CurveCases
from fieldbench.oracle.field_cases import FieldCases
from fieldbench.oracle.jacobian_cases import JacobianCases
from fieldbench.oracle.kummer_cases import SurfaceCases
from fieldbench.oracle.point_cases import CLAMPED, SUBGROUP
from fieldbench.oracle.twist_cases import twist_case_sets
from fieldbench.toolchain import cache

T = TypeVar("T")


class _Loaded(list[CaseSet]):
    """A list that can be referred to weakly."""


# Checks that run side by side share one copy of the cases, which take tens of megabytes.
_in_use = WeakValueDictionary[str, _Loaded]()


@once
def _judges() -> str:
    """Returns a digest of the code that makes cases or judges results."""
    package = Path(__file__).parents[1]
    return cache.digest(
        [cache.tree_digest(package / part) for part in ("oracle", "worker", "checks", "measure")]
    )


def _as_wide_products(case_sets: list[CaseSet]) -> Iterator[CaseSet]:
    """Yields the cases of a single `mul` on two operands, as cases of `imul`."""
    for case_set in case_sets:
        if len(case_set.chain) == 1 and case_set.values == 2:
            yield replace(case_set, chain=(case_set.chain[0]._replace(op="imul"),))


def _maker_of(op: str) -> str:
    """Returns the operation whose cases serve this one."""
    return "mul" if op == "imul" else op


def _purpose(op: str, limits: frozenset[str]) -> str:
    return " ".join([op, *sorted(limits)])


class Expectations:
    """Gives the cases for one subject, seed and effort."""

    def __init__(self, subject: Subject, seed: int, effort: float) -> None:
        self.subject, self.seed, self.effort = subject, seed, effort
        self.key = cache.digest(_judges(), subject.description(), seed, effort)

    def remembered(self, purpose: str, shape: type[T], make: Callable[[Random], T]) -> T:
        """Returns what `make` makes of random numbers that only the seed and purpose decide."""
        rng = self._random(purpose)
        return cache.remembered("cases", cache.digest(self.key, purpose), shape, lambda: make(rng))

    def case_sets(self, op: str, labels: Labels) -> list[CaseSet]:
        """Returns the cases of an operation, made to fit the limits that the labels declare."""
        if op == "imul":  # It is followed by its reduction, so the products' cases serve.
            return list(_as_wide_products(self.case_sets("mul", labels)))
        limits = self._limits_to_fit(op, labels)
        purpose = _purpose(op, limits)
        key = cache.digest(self.key, purpose)
        with cache.locked(cache.folder("cases") / f"{key}-loading"):
            if (loaded := _in_use.get(key)) is None:
                make = partial(self._case_sets, op, limits)
                loaded = _in_use[key] = _Loaded(self.remembered(purpose, list[CaseSet], make))
        return loaded

    def entry(self, op: str, labels: Labels) -> Path:
        """Returns the file in the cache that holds these cases once they are made."""
        op = _maker_of(op)
        purpose = _purpose(op, self._limits_to_fit(op, labels))
        return cache.folder("cases") / cache.digest(self.key, purpose)

    def stock(self, op: str, labels: Labels) -> None:
        """Puts these cases in the cache, unless they are there or another process is at it."""
        op = _maker_of(op)
        entry, limits = self.entry(op, labels), self._limits_to_fit(op, labels)
        with suppress(TimeoutError), cache.locked(entry, wait=False):
            if not entry.exists():
                rng = self._random(_purpose(op, limits))
                cache.store("cases", entry.name, self._case_sets(op, limits, rng))

    def _random(self, purpose: str) -> Random:
        return Random(f"{self.seed} {purpose}")

    def _limits_to_fit(self, op: str, labels: Labels) -> frozenset[str]:
        """Returns only those that change the cases, so that the others share theirs."""
        if not (curve := self.subject.curve):
            return frozenset()
        signature = OPS[op].signature
        matters = {
            CLAMPED: labels.clamped_scalars and signature.takes_scalar,
            SUBGROUP: labels.subgroup_only and signature.arity > 0 and curve.oracle.cofactor > 1,
        }
        return frozenset(limit for limit, holds in matters.items() if holds)

    def _case_sets(self, op: str, limits: frozenset[str], rng: Random) -> list[CaseSet]:
        if isinstance(curve := self.subject.curve, KummerSurface):
            return SurfaceCases(curve.oracle, rng, self.effort, limits).case_sets(op)
        if curve:
            cases = JacobianCases if isinstance(curve, Jacobian) else CurveCases
            case_sets = cases(curve.oracle, rng, self.effort, limits).case_sets(op)
            if isinstance(curve, CurveOnX):
                case_sets += twist_case_sets(curve.oracle, op, rng, self.effort)
            return case_sets
        field = self.subject.field.oracle
        case_sets = FieldCases(field, rng, self.effort).case_sets(op)
        if op in (*CHAINED, "inv"):
            case_sets += Chains(field, rng, self.effort).case_sets(op)
        return case_sets
