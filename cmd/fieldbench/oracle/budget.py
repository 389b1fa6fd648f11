"""How many cases of a kind are made. The answer never depends on a clock, so runs repeat."""


def affordable(full: int, microseconds: float, effort: float, seconds: float = 1) -> int:
    """Returns how many cases of this cost fit the seconds: at most `full`, then times `effort`.

    There are always a few, so that no kind of case drops out in a large field.
    """
    return max(4, round(min(full, max(16, 1e6 * seconds / microseconds)) * effort))


def affordable_or_none(full: int, microseconds: float, effort: float, seconds: float = 1) -> int:
    """Returns the same for cases so slow that even a few may take too long."""
    most = int(2e6 * seconds * max(1, effort) / microseconds)
    return min(affordable(full, microseconds, effort, seconds), most)
