"""Works out the bounds of Comba's method in loops, for the template field/sweeps."""

from typing import NamedTuple

Pointer = tuple[str, int]  # an operand or the loop's own `edge`, and an offset in words


class Sweep(NamedTuple):
    """A sweep is a loop over columns, in which `edge` runs from `first` up to `end`.

    A column runs up from `x`, and down from just below `y`, until the `runner` is at `stop`.
    """

    first: Pointer
    end: Pointer
    x: Pointer
    y: Pointer
    runner: str
    stop: Pointer


def sweeps(name: str, n: int) -> list[Sweep]:
    """Returns the loops of imul or isqr: n columns that grow, and any n - 1 that shrink."""
    b = "b" if name == "imul" else "a"
    growing = Sweep((b, 0), (b, n), ("a", 0), ("edge", 1), "y", (b, 0))
    return [growing, Sweep(("a", 1), ("a", n), ("edge", 0), (b, n), "x", ("a", n))][:n]
