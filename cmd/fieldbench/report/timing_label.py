"""Decides what a table says about constant time, from the declaration and the leak test."""

from fieldbench.store.row import Row

LEAKS = "LEAKS"
LEGEND = "CT: constant time (yes: passed the leak test; claimed: declared only)"


def timing_label(row: Row) -> str:
    """Returns yes, claimed, LEAKS, no or unknown. An author's `no` always stands."""
    if row.constant_time == "no":
        return "no"
    tested = {"passed": "yes", "leaks": LEAKS}
    return tested.get(row.leak_test) or ("claimed" if row.constant_time == "yes" else "unknown")
