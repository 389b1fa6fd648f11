"""Rules out a carry that linear bounds allow, but that only a few values of one word could cause.

A word of the product of w and a constant is all ones for about one w. Euclid's algorithm lists
those w, and each is then followed through the equations.
"""

from collections.abc import Iterator
from itertools import islice

from fieldbench.prove.system import ONE, Form, InfeasibleError, System, combined

_MOST_WORDS = 4  # that are tried for one carry
_MOST_VALUES = 16  # of one word
_MOST_ROUNDS = 6  # through all equations
_LONGEST = 256  # The word has at most so many bits.


def settle_rare(system: System, v: int) -> bool:
    """Returns whether the variable is shown to have only the value that the samples give it."""
    seen = system.seen(system.samples[v])
    others = set(range(system.low[v], system.high[v] + 1)) - seen
    if len(seen) != 1 or not all(_is_impossible(system, v, value) for value in others):
        return False
    system.narrow(v, min(seen), min(seen))
    return True


def _is_impossible(system: System, v: int, value: int) -> bool:
    if (case := _supposing(system, v, value)) is None:
        return True
    return any(
        not any(_supposing(case, word, w) for w in values)
        for word, values in islice(_sparse_words(case), _MOST_WORDS)
    )


def _supposing(system: System, v: int, value: int) -> System | None:
    """Returns the system with the ranges that follow, or None if they contradict each other."""
    case = system.fork()
    try:
        case.narrow(v, value, value)
        for _ in range(_MOST_ROUNDS):
            before = case.low[:], case.high[:]
            for equation in _equations(case):
                _tighten(case, equation)
            if before == (case.low, case.high):
                break
    except InfeasibleError:
        return None
    k = case.squared_bits(v)
    return None if k and not is_square(value, k) else case


def _equations(system: System) -> Iterator[Form]:
    """Yields forms that are 0, the latest first."""
    for v in reversed(range(len(system.definitions))):
        system.deadline.check()
        if definition := system.definitions[v]:
            for terms, shift in (definition, system.expansions[v]):
                yield combined((terms, 1), ({v: 1}, -1 << shift))


def _tighten(system: System, equation: Form) -> None:
    """Narrows each variable to what the ranges of the others leave it."""
    least, most = system.interval(equation)
    if least > 0 or most < 0:
        raise InfeasibleError
    for v, c in equation.items():
        up, down = (-least, most) if c > 0 else (most, -least)
        system.narrow(v, system.high[v] - down // abs(c), system.low[v] + up // abs(c))


def _sparse_words(system: System) -> Iterator[tuple[int, list[int]]]:
    """Yields free variables with all the values that leave some quotient an integer."""
    for terms, shift in system.expansions:
        system.deadline.check()
        spans = {v: abs(c) * (system.high[v] - system.low[v]) for v, c in terms.items()}
        word = max(spans, key=spans.__getitem__, default=ONE)
        first, count = system.low[word], system.high[word] - system.low[word] + 1
        least, most = system.interval({v: c for v, c in terms.items() if v != word})
        is_sparse = 2 * count * (most - least + 1) < _MOST_VALUES << shift
        if is_sparse and _MOST_VALUES < count <= 1 << _LONGEST:
            c = terms[word]
            steps = solutions(c, c * first + most, 1 << shift, most - least, count)
            if len(found := list(islice(steps, _MOST_VALUES + 1))) <= _MOST_VALUES:
                yield word, [first + step for step in found]


def solutions(a: int, b: int, modulus: int, most: int, count: int) -> Iterator[int]:
    """Yields every x in range(count) for which ax + b, modulo the modulus, is at most `most`."""
    x = 0
    while x < count:
        if (now := (a * x + b) % modulus) > most:
            step = _first_within(a, modulus, modulus - now, modulus - now + most, count - x)
            if step is None:
                return
            x += step
        yield x
        x += 1


def _first_within(a: int, modulus: int, low: int, high: int, count: int) -> int | None:
    """Returns the least x below `count` with low <= ax mod the modulus <= high. Low is positive.

    If ax steps over the range at first, it is ax - y modulus that falls within, and the least
    such y solves the like problem modulo a.
    """
    if not (a := a % modulus):
        return None
    x = -(-low // a)
    if a * x > high and x < count:
        y = _first_within(modulus, a, -high % a, -low % a, a * count // modulus + 1)
        x = count if y is None else -(-(low + y * modulus) // a)
    return x if x < count else None


def is_square(value: int, k: int) -> bool:
    """Returns whether a value below 2^k is a square modulo 2^k."""
    twos = (value & -value).bit_length() - 1
    return value == 0 or (twos % 2 == 0 and (value >> twos) % 8 == 1)
