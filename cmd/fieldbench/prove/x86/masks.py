"""Models the instructions of AVX-512 that make, combine and read its mask registers."""

from functools import partial

from fieldbench.prove.graph import Graph, Word, extended, inverted
from fieldbench.prove.x86.scalar import logic, shifted
from fieldbench.prove.x86.state import Model, State
from fieldbench.prove.x86.vector import below, cut, immediate, joined

_ELEMENTS = {"d": 32, "q": 64}
_MASKS = {"b": 8, "w": 16, **_ELEMENTS}
_EQUAL, _GREATER = 0, 6  # as the immediate of vpcmp has them


def _holds(graph: Graph, relation: int, is_signed: bool, x: Word, y: Word) -> int:
    """The relations are =, <, <= and false, and then the opposite of each."""
    negated, relation = divmod(relation % 8, 4)
    if relation == 0:
        return graph.is_zero(graph.bitwise("xor", x, y)) ^ negated
    return negated if relation == 3 else below(graph, is_signed, x, y, relation == 2) ^ negated


def _set_selected(s: State, bits: Word) -> None:
    """Writes a bit for each element, or 0 where the instruction's own mask leaves it out."""
    s.set(0, extended(s.masked(bits, (0,) * len(bits), 1), 64))


def _compare(width: int, is_signed: bool, relation: int | None, s: State) -> None:
    compared = partial(_holds, s.graph, immediate(s) if relation is None else relation, is_signed)
    _set_selected(s, tuple(map(compared, cut(s.get(1), width), cut(s.get(2), width))))


def _test(width: int, any_set: bool, s: State) -> None:
    both = cut(s.graph.bitwise("and", s.get(1), s.get(2)), width)
    _set_selected(s, tuple(s.graph.is_zero(part) ^ any_set for part in both))


def _signs(width: int, s: State) -> None:
    s.set(0, extended(s.get(1)[width - 1 :: width], 64))


def _spread(width: int, s: State) -> None:
    s.set(0, joined((bit,) * width for bit in s.get(1)[: s.width(0) // width]))


def _move(width: int, s: State) -> None:
    s.set(0, extended(s.get(1)[:width], s.width(0)))


def _not(width: int, s: State) -> None:
    s.set(0, extended(inverted(s.get(1)[:width]), 64))


def _logic(width: int, name: str, s: State) -> None:
    x, y = s.get(1)[:width], s.get(2)[:width]
    word = logic(s.graph, "xor", inverted(x), y) if name == "xnor" else logic(s.graph, name, x, y)
    s.set(0, extended(word, 64))


def _shift(width: int, kind: str, s: State) -> None:
    s.set(0, extended(shifted(s.get(1)[:width], kind, immediate(s)), 64))


def _unpack(width: int, s: State) -> None:
    s.set(0, extended(s.get(2)[:width] + s.get(1)[:width], 64))


# The names of these may also be those of AVX2's comparisons, which write to a vector.
COMPARISONS: dict[str, Model] = {
    f"vpcmp{name}{k}": partial(_compare, w, name != "u", relation)
    for name, relation in {"": None, "u": None, "eq": _EQUAL, "gt": _GREATER}.items()
    for k, w in _ELEMENTS.items()
}
MODELS: dict[str, Model] = {
    **{f"vptest{n}m{k}": partial(_test, w, not n) for n in ("", "n") for k, w in _ELEMENTS.items()},
    **{f"vpmov{k}2m": partial(_signs, w) for k, w in _ELEMENTS.items()},
    **{f"vpmovm2{k}": partial(_spread, w) for k, w in _ELEMENTS.items()},
    **{f"kmov{k}": partial(_move, w) for k, w in _MASKS.items()},
    **{f"knot{k}": partial(_not, w) for k, w in _MASKS.items()},
    **{
        f"k{name}{k}": partial(_logic, w, name)
        for name in ("and", "andn", "or", "xor", "xnor")
        for k, w in _MASKS.items()
    },
    **{f"kshift{n}{k}": partial(_shift, w, f"sh{n}") for n in "lr" for k, w in _MASKS.items()},
    **{f"kunpck{k}": partial(_unpack, w) for k, w in {"bw": 8, "wd": 16, "dq": 32}.items()},
}
