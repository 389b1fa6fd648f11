"""Spells numbers with as many digits as their uncertainty bears, in units that suit them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from fieldbench.stats import Estimate

FEWEST_DIGITS = 2
UNSTATED_DIGITS = 3  # for a figure that comes without an interval


class Unit(NamedTuple):
    name: str
    ns: float


_UNITS = (Unit("ns", 1), Unit("µs", 1e3), Unit("ms", 1e6), Unit("s", 1e9))


def time_unit(times: Iterable[float]) -> Unit:
    """Returns the largest unit in which every one of these times, in ns, is at least 1."""
    least = min(times, default=0)
    return next((unit for unit in reversed(_UNITS) if least >= unit.ns), _UNITS[0])


def scaled(figure: Estimate, factor: float) -> Estimate:
    return Estimate(*(number * factor for number in figure))


def rounded(figure: Estimate, most_digits: int = 4) -> str:
    """Returns the value, down to the first uncertain digit."""
    return _fixed(figure.value, _decimals(figure, most_digits))


def spread(figure: Estimate, most_digits: int = 4) -> str:
    """Returns the longer arm of the interval, rounded up to the last digit of `rounded`; "" if
    none.
    """
    reach = _reach(figure)
    if not 0 < reach < math.inf:
        return ""
    decimals = _decimals(figure, most_digits)
    steps = max(1, math.ceil(round(reach * 10.0**decimals, 6)))
    return "±" + _fixed(steps / 10.0**decimals, decimals)


def count(number: float) -> str:
    """Returns a count, exactly if it is whole. A mean over many operands gets a few decimals."""
    decimals = 2 if number < 100 else 1 if number < 10_000 else 0
    text = f"{number:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _reach(figure: Estimate) -> float:
    return max(figure.high - figure.value, figure.value - figure.low)


def _decimals(figure: Estimate, most_digits: int) -> int:
    """Returns the place of the last digit to show: 2 for hundredths, -2 for hundreds."""
    if figure.value <= 0:
        return 0
    first = -math.floor(math.log10(float(f"{figure.value:.{most_digits}g}")))  # 9.999 is 10.0
    reach = _reach(figure)
    if not 0 < reach < math.inf:
        return first + min(UNSTATED_DIGITS, most_digits) - 1
    uncertain = -math.floor(math.log10(reach / 2) + 1e-9)  # a reach that starts with 1 keeps two
    return min(max(uncertain, first + FEWEST_DIGITS - 1), first + most_digits - 1)


def _fixed(number: float, decimals: int) -> str:
    return f"{round(number, decimals):,.{max(decimals, 0)}f}"
