"""Reads the time or the counts of a row, and compares two rows by them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fieldbench import stats
from fieldbench.stats import Estimate
from fieldbench.store.row import PASSED, Row


@dataclass(frozen=True)
class Quantity:
    column: str
    name: str

    def of(self, row: Row | None) -> float | None:
        """Returns the row's figure. A row that did not pass has none, whatever its columns hold."""
        if row is None or row.status not in PASSED:
            return None
        if self is MODEL_CYCLES and (row.cycles_source != "model"):
            return None
        if self is CYCLES and (row.cycles_source == "model"):
            return None
        value: float | None = getattr(row, self.column)
        return value


TIME = Quantity("ns", "time")
CYCLES = Quantity("cycles", "cycles")
MODEL_CYCLES = Quantity("cycles", "model cycles")
INSTRUCTIONS = Quantity("instructions", "instructions")
OPERATIONS = (
    Quantity("field_muls", "M"),
    Quantity("field_sqrs", "S"),
    Quantity("field_invs", "I"),
    Quantity("reductions", "reductions"),
)
_ALL = (TIME, CYCLES, MODEL_CYCLES, INSTRUCTIONS, *OPERATIONS)


def has_figure(row: Row) -> bool:
    return any(quantity.of(row) is not None for quantity in _ALL)


def quantities(rows: Sequence[Row]) -> list[Quantity]:
    """Returns the quantities that some row has, the one to rank by first."""
    return [each for each in _ALL if any(each.of(row) is not None for row in rows)]


def main_quantities(rows: Sequence[Row]) -> list[Quantity]:
    """Returns the quantities for a narrow table, without cycles that only restate a time."""
    found = quantities(rows)
    return [each for each in found if each is not CYCLES or TIME not in found]


def interval(row: Row, quantity: Quantity) -> Estimate:
    """Returns a figure that the row has. Measured cycles share the time's relative uncertainty."""
    value = quantity.of(row)
    assert value is not None
    if quantity in (TIME, CYCLES) and row.ns and row.ns_low is not None and row.ns_high:
        return Estimate(value, value * row.ns_low / row.ns, value * row.ns_high / row.ns)
    return Estimate(value, value, value)


def quotient(a: Row | None, b: Row | None, quantity: Quantity) -> Estimate | None:
    """Returns a / b, with an interval from their samples or else from their own intervals."""
    if a is None or b is None or not quantity.of(a) or not quantity.of(b):
        return None
    top, bottom = interval(a, quantity), interval(b, quantity)
    value = top.value / bottom.value
    if quantity is TIME and all(len(row.samples) > 1 and min(row.samples) > 0 for row in (a, b)):
        _, low, high = stats.ratio(a.samples, b.samples)
        return Estimate(value, min(low, value), max(high, value))
    high = top.high / bottom.low if bottom.low else float("inf")
    return Estimate(value, top.low / bottom.high, high)


def tied(a: Row, b: Row, quantity: Quantity) -> bool:
    """Returns whether the rows tie: times within their uncertainty, and counts only when equal."""
    if quantity.of(a) == quantity.of(b):
        return True
    if quantity not in (TIME, CYCLES):
        return False
    ratio = quotient(a, b, quantity)
    return ratio is not None and stats.is_tie(ratio)


def fastest(rows: Iterable[Row | None], quantity: Quantity) -> Row | None:
    figured = [row for row in rows if row is not None and quantity.of(row) is not None]
    return min(figured, key=lambda row: quantity.of(row) or 0, default=None)


def is_named(row: Row, name: str) -> bool:
    """Returns whether `name` is the row's implementation or its library."""
    return name.casefold() in (row.impl.casefold(), row.library.casefold())
