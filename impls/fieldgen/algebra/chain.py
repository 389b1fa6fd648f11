"""Finds addition chains, by sliding windows and by the runs of ones in special primes."""

from typing import NamedTuple


class ChainLink(NamedTuple):
    """A link makes slot[to] = slot[source]^(2^squarings) slot[times]. Slot 0 starts as the base."""

    to: int
    source: int
    squarings: int
    times: int


NO_FACTOR = 0xFFFF
_Decomposition = tuple[int, int, int]  # (x, k, y) makes the exponent x 2^k + y


def _decompositions(exponent: int, window: int) -> dict[int, _Decomposition]:
    """Returns how to make a window's odd numbers, and the exponent's first run of ones."""
    recipes = {2: (1, 1, 0)} | {odd: (odd - 2, 0, 2) for odd in range(3, 1 << window, 2)}
    run = len(f"{exponent:b}".split("0")[0])
    while run > 1:
        step = 1 if run % 2 else run // 2
        recipes.setdefault((1 << run) - 1, ((1 << (run - step)) - 1, step, (1 << step) - 1))
        run -= step
    return recipes


def _chain(exponent: int, window: int) -> list[ChainLink]:
    recipes = _decompositions(exponent, window)
    patterns = sorted((f"{x:b}" for x in (1, *recipes) if x % 2), key=len, reverse=True)
    slots = {0: NO_FACTOR, 1: 0}
    steps = []

    def slot(power: int) -> int:
        if power not in slots:
            x, squarings, y = recipes[power]
            source, times = slot(x), slot(y)
            slots[power] = len(slots)
            steps.append(ChainLink(slots[power], source, squarings, times))
        return slots[power]

    bits = f"{exponent:b}"
    total, done = None, 0
    while (start := bits.find("1", done)) >= 0:
        pattern = next(p for p in patterns if bits.startswith(p, start))
        factor, end = slot(int(pattern, 2)), start + len(pattern)
        if total is not None:
            steps.append(ChainLink(1, total, end - done, factor))
        total, done = factor if total is None else 1, end
    return [*steps, ChainLink(1, total or 0, len(bits) - done, NO_FACTOR)]


def chain(exponent: int, square_cost: float) -> list[ChainLink]:
    """Returns links that leave the power in slot 1, for an exponent of at least 1."""

    def cost(links: list[ChainLink]) -> float:
        return sum(square_cost * link.squarings + (link.times != NO_FACTOR) for link in links)

    return min((_chain(exponent, window) for window in range(1, 7)), key=cost)


class Doubling(NamedTuple):
    """A doubling takes a run of k ones to one of 2k, and on to one of 2k + 1 if `and_one`."""

    k: int
    and_one: bool


def doublings(length: int) -> list[Doubling]:
    """Returns Itoh and Tsujii's chain from a single one to a run of `length`, in any base."""
    places = reversed(range(length.bit_length() - 1))
    return [Doubling(length >> i + 1, bool(length >> i & 1)) for i in places]
