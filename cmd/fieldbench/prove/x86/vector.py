"""Models the integer instructions of SSE, AVX2 and (V)PCLMULQDQ, on vectors of any length."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from iced_x86 import OpKind, Register

from fieldbench.prove.graph import Graph, Word, extended, known
from fieldbench.prove.verdict import HERE, OpenError
from fieldbench.prove.x86.scalar import logic, shifted, signed
from fieldbench.prove.x86.state import Model, State

_WIDTHS = {"b": 8, "w": 16, "d": 32, "q": 64}
_SHIFTS = {"ll": "shl", "rl": "shr", "ra": "sar"}

Pairwise = Callable[[Graph, Word, Word], Word]


def cut(word: Word, width: int) -> list[Word]:
    return [word[at : at + width] for at in range(0, len(word), width)]


def joined(parts: Iterable[Word]) -> Word:
    return tuple(chain.from_iterable(parts))


def immediate(s: State) -> int:
    return s.raw.immediate(s.raw.op_count - 1) & 0xFF


def _sources(s: State) -> tuple[Word, Word]:
    """Returns the two sources. Without VEX, the first is also the destination."""
    return s.get(int(s.is_vex)), s.get(s.is_vex + 1, 8)


def pairwise(width: int, function: Pairwise, s: State) -> None:
    x, y = (cut(word, width) for word in _sources(s))
    s.set(0, joined(function(s.graph, *pair) for pair in zip(x, y, strict=True)))


def _each(width: int, function: Pairwise) -> Model:
    return partial(pairwise, width, function)


def _add(sign: int, graph: Graph, x: Word, y: Word) -> Word:
    return graph.sum([(x, 1), (y, sign)], len(x))


def _logic(name: str, graph: Graph, x: Word, y: Word) -> Word:
    return logic(graph, name, x, y)


def _greater(graph: Graph, x: Word, y: Word) -> Word:
    return (below(graph, True, y, x),) * len(x)


def _equal(graph: Graph, x: Word, y: Word) -> Word:
    return (graph.is_zero(graph.bitwise("xor", x, y)),) * len(x)


def below(graph: Graph, is_signed: bool, x: Word, y: Word, or_equal: bool = False) -> int:
    terms = [*signed(x), *signed(y, -1)] if is_signed else [(x, 1), (y, -1)]
    return graph.sum(terms, len(x) + 1, -or_equal)[-1]


def extreme(least: bool, is_signed: bool, graph: Graph, x: Word, y: Word) -> Word:
    return graph.select(below(graph, is_signed, x, y) ^ (not least), x, y)


def shift(width: int, kind: str, s: State) -> None:
    word, count = _sources(s)
    distance = s.number(count[:64], "a shift's count") * (8 if width == 128 else 1)
    s.set(0, joined(shifted(part, kind, distance) for part in cut(word, width)))


def shift_each(width: int, kind: str, s: State) -> None:
    pairwise(width, lambda _, x, y: shifted(x, kind, s.number(y, "a shift's count")), s)


def _unpack(width: int, high: bool, _: Graph, x: Word, y: Word) -> Word:
    halves = (cut(word[64:] if high else word[:64], width) for word in (x, y))
    return joined(first + second for first, second in zip(*halves, strict=True))


def fields(value: int, width: int, count: int) -> list[int]:
    return [value >> width * i & (1 << width) - 1 for i in range(count)]


def _permute(width: int, s: State) -> None:
    """Reorders each group of four elements."""
    if s.raw.op_kind(2) != OpKind.IMMEDIATE8:
        raise OpenError(f"this form of the instruction at {HERE} is not modelled")
    groups = (cut(group, width) for group in cut(s.get(1), 4 * width))
    s.set(0, joined(group[i] for group in groups for i in fields(immediate(s), 2, 4)))


def permute_by_vector(width: int, s: State) -> None:
    parts = cut(s.get(2), width)
    bits = len(parts).bit_length() - 1
    s.set(0, joined(parts[s.number(i[:bits], "a permutation")] for i in cut(s.get(1), width)))


def _permute_halves(s: State) -> None:
    parts = cut(s.get(1) + s.get(2), 128)
    s.set(0, joined((0,) * 128 if i & 8 else parts[i & 3] for i in fields(immediate(s), 4, 2)))


def _shuffle_doubles(s: State) -> None:
    sources = [cut(word, 64) for word in _sources(s)]
    choices = enumerate(fields(immediate(s), 1, len(sources[0])))
    s.set(0, joined(sources[i % 2][i - i % 2 + choice] for i, choice in choices))


def _shuffle_singles(s: State) -> None:
    choices = list(enumerate(fields(immediate(s), 2, 4)))
    pairwise(128, lambda _, *xy: joined(cut(xy[i // 2], 32)[c] for i, c in choices), s)


def _looked_up(graph: Graph, entries: list[Word], index: Word) -> Word:
    """Returns an entry of a table. One that is affine over GF(2) in its index stays so."""
    if (number := known(index)) is not None:
        return entries[number]
    half = len(entries) // 2
    low, high = entries[:half], entries[half:]
    if index[-1] <= 1:
        return _looked_up(graph, high if index[-1] else low, index[:-1])
    steps = [graph.bitwise("xor", *pair) for pair in zip(low, high, strict=True)]
    step = steps[0] if len(set(steps)) == 1 else _looked_up(graph, steps, index[:-1])
    chosen = graph.bitwise("and", step, index[-1:] * len(step))
    return graph.bitwise("xor", _looked_up(graph, low, index[:-1]), chosen)


def _shuffle_bytes(graph: Graph, table: Word, indices: Word) -> Word:
    entries = cut(table, 8)
    return joined(
        graph.select(index[7], (0,) * 8, _looked_up(graph, entries, index[:4]))
        for index in cut(indices, 8)
    )


def _align(s: State) -> None:
    pairwise(128, lambda _, x, y: shifted(y + x, "shr", 8 * immediate(s))[:128], s)


def _blend(width: int, s: State) -> None:
    pairs = zip(*(cut(word, width) for word in _sources(s)), strict=True)
    s.set(0, joined(pair[immediate(s) >> i % 8 & 1] for i, pair in enumerate(pairs)))


def _blend_by_signs(width: int, s: State) -> None:
    words = (*_sources(s), s.get(3) if s.is_vex else s.register(Register.XMM0))
    triples = zip(*(cut(word, width) for word in words), strict=True)
    s.set(0, joined(s.graph.select(mask[-1], y, x) for x, y, mask in triples))


def _clmul(s: State) -> None:
    first, second = 64 * (immediate(s) & 1), 64 * (immediate(s) >> 4 & 1)
    pairwise(128, lambda graph, x, y: graph.clmul(x[first:][:64], y[second:][:64]), s)


def _move_low(width: int, s: State) -> None:
    s.set(0, extended(s.get(1)[:width], s.width(0)))


def _move_half(half: int, s: State) -> None:
    """Stores one half of a register, or replaces it by the low half of a source."""
    if s.is_memory(0):
        s.set(0, cut(s.get(1), 64)[half])
    else:
        _replace(64, half, s)


def _replace(width: int, index: int, s: State) -> None:
    word, part = _sources(s)
    parts = cut(word, width)
    parts[index % len(parts)] = part[:width]
    s.set(0, joined(parts))


def insert(width: int, s: State) -> None:
    _replace(width, immediate(s), s)


def extract(width: int, s: State) -> None:
    parts = cut(s.get(1), width)
    s.set(0, extended(parts[immediate(s) % len(parts)], s.width(0)))


def broadcast(width: int, s: State) -> None:
    s.set(0, s.get(1)[:width] * (s.width(0) // width))


def _duplicate(width: int, odd: int, s: State) -> None:
    s.set(0, joined(part * 2 for part in cut(s.get(1), width)[odd::2]))


def _widen(narrow: int, wide: int, s: State) -> None:
    s.set(0, joined(extended(part, wide) for part in cut(s.get(1), narrow))[: s.width(0)])


def _clear_upper_halves(s: State) -> None:
    for number in range(16):
        register = Register.XMM0 + number
        s.set_register(register, s.register(register))


_BOTH: dict[str, Model] = {
    **dict.fromkeys(
        ("movdqa", "movdqu", "movaps", "movups", "movapd", "movupd", "lddqu"),
        lambda s: s.set(0, s.get(1)),
    ),
    "movd": partial(_move_low, 32),
    "movq": partial(_move_low, 64),
    **dict.fromkeys(("movlps", "movlpd"), partial(_move_half, 0)),
    **dict.fromkeys(("movhps", "movhpd", "movlhps"), partial(_move_half, 1)),
    "movhlps": _each(128, lambda _, x, y: y[64:] + x[64:]),
    "movddup": partial(_duplicate, 64, 0),
    "movsldup": partial(_duplicate, 32, 0),
    "movshdup": partial(_duplicate, 32, 1),
    **{
        name: _each(64, partial(_logic, kind))
        for kind in ("and", "andn", "or", "xor")
        for name in (f"p{kind}", f"{kind}ps", f"{kind}pd")
    },
    **{f"padd{k}": _each(width, partial(_add, 1)) for k, width in _WIDTHS.items()},
    **{f"psub{k}": _each(width, partial(_add, -1)) for k, width in _WIDTHS.items()},
    **{f"pcmpgt{k}": _each(width, _greater) for k, width in _WIDTHS.items()},
    **{f"pcmpeq{k}": _each(width, _equal) for k, width in _WIDTHS.items()},
    "pminud": _each(32, partial(extreme, True, False)),
    "pmaxud": _each(32, partial(extreme, False, False)),
    "pmuludq": _each(64, lambda graph, x, y: graph.product(x[:32], y[:32], 64)),
    "pmulld": _each(32, lambda graph, x, y: graph.product(x, y, 32)),
    **{
        f"ps{name}{k}": partial(shift, _WIDTHS.get(k, 128), kind)
        for name, kind in _SHIFTS.items()
        for k in (("w", "d") if kind == "sar" else ("w", "d", "q", "dq"))
    },
    **{
        f"punpck{half}{k}": _each(128, partial(_unpack, width, half == "h"))
        for k, width in {"bw": 8, "wd": 16, "dq": 32, "qdq": 64}.items()
        for half in "lh"
    },
    **{
        f"unpck{half}p{k}": _each(128, partial(_unpack, width, half == "h"))
        for k, width in {"s": 32, "d": 64}.items()
        for half in "lh"
    },
    "pshufd": partial(_permute, 32),
    "shufpd": _shuffle_doubles,
    "shufps": _shuffle_singles,
    "pshufb": _each(128, _shuffle_bytes),
    "palignr": _align,
    "pblendw": partial(_blend, 16),
    "blendps": partial(_blend, 32),
    "blendpd": partial(_blend, 64),
    "pblendvb": partial(_blend_by_signs, 8),
    "blendvps": partial(_blend_by_signs, 32),
    "blendvpd": partial(_blend_by_signs, 64),
    "pclmulqdq": _clmul,
    **{f"pinsr{k}": partial(insert, _WIDTHS[k]) for k in "dq"},
    **{f"pextr{k}": partial(extract, _WIDTHS[k]) for k in "dq"},
    "pmovzxbw": partial(_widen, 8, 16),
    "pmovzxdq": partial(_widen, 32, 64),
}
MODELS: dict[str, Model] = {
    **_BOTH,
    **{f"v{name}": model for name, model in _BOTH.items()},
    **{
        f"vps{name}v{k}": partial(shift_each, _WIDTHS[k], kind)
        for name, kind in _SHIFTS.items()
        for k in ("d" if kind == "sar" else "dq")
    },
    **{f"vpbroadcast{k}": partial(broadcast, width) for k, width in _WIDTHS.items()},
    "vbroadcastss": partial(broadcast, 32),
    "vbroadcastsd": partial(broadcast, 64),
    **{f"vbroadcast{k}128": partial(broadcast, 128) for k in "if"},
    **{f"vinsert{k}128": partial(insert, 128) for k in "if"},
    **{f"vextract{k}128": partial(extract, 128) for k in "if"},
    **dict.fromkeys(("vperm2i128", "vperm2f128"), _permute_halves),
    **dict.fromkeys(("vpermq", "vpermpd"), partial(_permute, 64)),
    **dict.fromkeys(("vpermd", "vpermps"), partial(permute_by_vector, 32)),
    "vpermilps": partial(_permute, 32),
    "vpblendd": partial(_blend, 32),
    "vzeroupper": _clear_upper_halves,
}
