"""Rows with invented figures, for the tests of the result file and the tables."""

from fieldbench import stats
from fieldbench.store import Row

_WOBBLE = (-1.0, 0.6, 0.0, -0.3, 1.0, 0.3, -0.6, 0.0, 0.8, -0.8)
_COSTS = {"add": 0.3, "sub": 0.3, "mul": 1, "sqr": 0.8, "imul": 0.6, "reduce": 0.4, "dot": 5}
_LONG_COSTS = {"inv": 80, "div": 81, "sqrt": 200, "pmul": 3000, "pmul-base": 900}
FIELD_OPS = (*_COSTS, "inv", "div", "sqrt")


def plain(impl, **columns):
    """Returns a row without figures."""
    usual = {
        "machine": "lab",
        "platform": "native",
        "field": "p192",
        "op": "mul",
        "mode": "latency",
        "library": impl.partition("/")[0],
        "status": "ok",
        "cpu": "Example CPU",
        "compiler": "gcc 12.2.0",
        "cases": 40960,
    }
    return Row(impl=impl, **usual | columns)


def timed(impl, ns, wobble=0.004, **columns):
    """Returns a row whose samples have the median `ns`, and stray by up to `wobble` of it."""
    samples = tuple(ns * (1 + wobble * step) for step in _WOBBLE)
    _, low, high = stats.estimate(samples)
    figures = {"ns": ns, "ns_low": low, "ns_high": high, "samples": samples, "cycles": 3 * ns}
    return plain(impl, **figures | {"cycles_source": "estimate"} | columns)


def run(impls, ops=("mul",), **columns):
    """Returns each implementation's rows in each operation and mode, from its mul latency."""
    rows = []
    for impl, ns in impls.items():
        for op in ops:
            own = {"op": op} | columns
            if op in _COSTS:
                rows.append(timed(impl, ns * _COSTS[op], **own))
            cost = _LONG_COSTS[op] if op in _LONG_COSTS else _COSTS[op] / 2
            rows.append(timed(impl, ns * cost, mode="throughput", **own))
    return rows
