"""Gathers the cases of a file of known answers, and counts those that do not apply."""

import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.curves import Curve
from fieldbench.catalog.names import fold, shorten
from fieldbench.errors import InputError
from fieldbench.oracle.curves import Point


class Product(NamedTuple):
    """This says that q = kp. A point may be its x alone, and infinity has no coordinates."""

    k: int
    p: Point
    q: Point


class Answers:
    """Holds the products of the cases that apply, as the records of a CSV file would be."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._applied = 0
        self._left_out: Counter[str] = Counter()
        self._records: list[tuple[str, dict[str, str]]] = []

    def curve(self, name: str) -> Curve | None:
        """Returns the curve of a case, or else leaves the case out."""
        known = self._catalog.curves.find(name) or fold(name) in self._catalog.from_files
        if known and isinstance(curve := self._catalog.curve(name), Curve):
            return curve
        self.leave_out(f"on the unknown curve {shorten(name)!r}")
        return None

    def leave_out(self, reason: str) -> None:
        self._left_out[reason] += 1

    def add(self, place: str, curve: Curve, *products: Product) -> None:
        self._applied += 1
        for k, p, q in products:
            cells = {"curve": curve.name, "k": hex(k)} | dict.fromkeys(("px", "py", "qx", "qy"), "")
            cells |= zip(("px", "py"), map(hex, p), strict=False)
            cells |= zip(("qx", "qy"), map(hex, q), strict=False)
            self._records.append((place, cells))

    def records(self, path: Path) -> list[tuple[str, dict[str, str]]]:
        """Returns each product with its place, and warns of the cases that do not apply."""
        reasons = "; ".join(f"{count:,} {why}" for why, count in self._left_out.most_common())
        left_out = self._left_out.total()
        if not self._applied:
            cause = f"no case applies: {reasons}" if left_out else "it holds no case"
            raise InputError(f"{path}: {cause}.")
        if left_out:
            share = f"{left_out:,} of {left_out + self._applied:,} cases"
            warnings.warn(f"{path}: {share} did not apply: {reasons}.", stacklevel=1)
        return self._records
