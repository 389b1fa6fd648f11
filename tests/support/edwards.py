"""Edwards curves of a user's own, most of them small enough to list."""

from functools import cache
from pathlib import Path

from fieldbench.catalog.config import Catalog

OWN_EDWARDS = Path(__file__).with_name("own_edwards.toml")
COMPLETE, INCOMPLETE = ["minus-one", "plus-one", "general"], ["square-d", "nonsquare-a"]


@cache
def _catalog():
    return Catalog(OWN_EDWARDS)


def own_curve(name):
    return _catalog().curve(name)


def served_points(curve):
    """Returns every point, or where the law is incomplete the multiples of the base point."""
    group, base = curve.oracle.group, curve.oracle.base
    if not group.is_complete:
        return [group.multiple(k, base) for k in range(curve.order)]
    field = group.field
    elements = list(filter(field.contains, range(1 << 8 * field.size)))
    halves = [p for y in elements if (p := group.with_ordinate(y)) is not None]
    return list(dict.fromkeys([*halves, *map(group.neg, halves)]))
