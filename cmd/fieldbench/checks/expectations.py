"""The oracle's cases for one subject, made once and kept in the cache."""

from collections.abc import Callable
from functools import cache as once
from pathlib import Path
from random import Random
from typing import TypeVar

from fieldbench.catalog.jacobians import Jacobian
from fieldbench.catalog.subjects import Subject
from fieldbench.oracle.case_set import CaseSet
from fieldbench.oracle.chains import CHAINED, Chains
from fieldbench.oracle.curve_cases import CurveCases
from fieldbench.oracle.field_cases import FieldCases
from fieldbench.oracle.jacobian_cases import JacobianCases
from fieldbench.toolchain import cache

T = TypeVar("T")


@once
def _judges() -> str:
    """Changes with the code that makes cases or passes verdicts."""
    package = Path(__file__).parents[1]
    return cache.digest(
        [cache.tree_digest(package / part) for part in ("oracle", "worker", "checks", "measure")]
    )


class Expectations:
    def __init__(self, subject: Subject, seed: int, effort: float) -> None:
        self.subject, self.seed, self.effort = subject, seed, effort
        self.key = cache.digest(_judges(), subject.description(), seed, effort)

    def remembered(self, purpose: str, shape: type[T], make: Callable[[Random], T]) -> T:
        """`make` gets random numbers that depend on the seed and the purpose alone."""
        rng = Random(f"{self.seed} {purpose}")
        return cache.remembered("cases", cache.digest(self.key, purpose), shape, lambda: make(rng))

    def case_sets(self, op: str) -> list[CaseSet]:
        return self.remembered(op, list[CaseSet], lambda rng: self._case_sets(op, rng))

    def _case_sets(self, op: str, rng: Random) -> list[CaseSet]:
        if curve := self.subject.curve:
            cases = JacobianCases if isinstance(curve, Jacobian) else CurveCases
            return cases(curve.oracle, rng, self.effort).case_sets(op)
        field = self.subject.field.oracle
        case_sets = FieldCases(field, rng, self.effort).case_sets(op)
        if op in (*CHAINED, "inv"):
            case_sets += Chains(field, rng, self.effort).case_sets(op)
        return case_sets
