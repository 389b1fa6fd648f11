"""Models AVX-512 with IFMA, and GFNI. These models have not been held against a CPU.

The tests do that, for the forms of up to 256 bits without a mask, on a CPU that has them. Every
proof also compares the model with the worker.
"""

from functools import partial, reduce

from iced_x86 import OpKind, RegisterExt

from fieldbench.prove.graph import Graph, Word, constant, extended
from fieldbench.prove.x86 import vector
from fieldbench.prove.x86.scalar import shifted, signed
from fieldbench.prove.x86.state import Model, State
from fieldbench.prove.x86.vector import cut, fields, immediate, joined, pairwise

_WIDTHS = {"d": 32, "q": 64}
_LOGIC = ("and", "andn", "or", "xor")
_BLOCKS = {"32x4": 128, "64x2": 128, "32x8": 256, "64x4": 256}
_EQUAL, _GREATER = 0, 6  # as the immediate of vpcmp has them


def _ternary(s: State) -> None:
    def function(table: Word, words: list[Word]) -> Word:
        """Returns f(0, ...) + x (f(0, ...) + f(1, ...)) over GF(2), for the first word x."""
        if not words:
            return table * s.width(0)
        low, high = cut(table, len(table) // 2)
        step = function(s.graph.bitwise("xor", low, high), words[1:])
        chosen = s.graph.bitwise("and", words[0], step)
        return s.graph.bitwise("xor", function(low, words[1:]), chosen)

    s.set(0, function(constant(immediate(s), 8), [s.get(i) for i in range(3)]))


def _add_product(half: int, s: State) -> None:
    graph, sums = s.graph, []
    for total, x, y in zip(*(cut(s.get(i), 64) for i in range(3)), strict=True):
        part = cut(graph.product(x[:52], y[:52], 104), 52)[half]
        sums.append(graph.sum([(total, 1), (part, 1)], 64))
    s.set(0, joined(sums))


def _holds(graph: Graph, relation: int, is_signed: bool, x: Word, y: Word) -> int:
    """The relations are =, <, <= and false, and then the opposite of each."""
    negated, relation = divmod(relation % 8, 4)
    if relation == 0:
        return graph.is_zero(graph.bitwise("xor", x, y)) ^ negated
    terms = [*signed(x), *signed(y, -1)] if is_signed else [(x, 1), (y, -1)]
    return negated if relation == 3 else graph.sum(terms, len(x) + 1, 1 - relation)[-1] ^ negated


def _compare(width: int, is_signed: bool, relation: int | None, s: State) -> None:
    holds = partial(_holds, s.graph, immediate(s) if relation is None else relation, is_signed)
    s.set(0, extended(tuple(map(holds, cut(s.get(1), width), cut(s.get(2), width))), 64))


def _blend(width: int, s: State) -> None:
    otherwise = (0,) * s.width(0) if s.raw.zeroing_masking else s.get(1)
    s.set(0, s.masked(s.get(2), otherwise, width))


def _align(width: int, s: State) -> None:
    size = s.width(0)
    s.set(0, (s.get(2) + s.get(1))[immediate(s) * width % size :][:size])


def _permute_two(width: int, indices: int, s: State) -> None:
    parts = cut(s.get(1 - indices) + s.get(2), width)
    bits = len(parts).bit_length() - 1
    s.set(0, joined(parts[s.number(i[:bits], "a permutation")] for i in cut(s.get(indices), width)))


def _permute_words(s: State) -> None:
    by_immediate = s.raw.op_kind(2) == OpKind.IMMEDIATE8
    (vector.MODELS["vpermq"] if by_immediate else partial(vector.permute_by_vector, 64))(s)


def _shuffle_blocks(s: State) -> None:
    sources, count = [cut(s.get(i), 128) for i in (1, 2)], s.width(0) // 128
    choices = enumerate(fields(immediate(s), count // 2, count))
    s.set(0, joined(sources[2 * i // count][choice] for i, choice in choices))


def _funnel(kind: str, s: State) -> None:
    count = immediate(s) % 64
    if kind == "shl":
        pairwise(64, lambda _, x, y: shifted(y + x, kind, count)[64:], s)
    else:
        pairwise(64, lambda _, x, y: shifted(x + y, kind, count)[:64], s)


def _rotate(width: int, kind: str, s: State) -> None:
    s.set(0, joined(shifted(part, kind, immediate(s)) for part in cut(s.get(1), width)))


def _affine(s: State) -> None:
    """Bit i of a byte becomes its inner product with byte 7 - i of the matrix, plus a constant."""

    def mapped(graph: Graph, x: Word, matrix: Word) -> Word:
        terms = (
            graph.bitwise("and", joined((bit,) * 8 for bit in x[j::8]), matrix[j::8][::-1] * 8)
            for j in range(8)
        )
        return reduce(partial(graph.bitwise, "xor"), terms, constant(immediate(s), 8) * 8)

    pairwise(64, mapped, s)


def _move_mask(width: int, s: State) -> None:
    s.set(0, extended(s.get(1)[:width], s.width(0)))


# These may have a mask, which chooses among elements of this many bits.
_MASKABLE: dict[str, tuple[int, Model]] = {
    **{f"vmovdq{k}{w}": (w, vector.MODELS["vmovdqu"]) for k in "au" for w in (32, 64)},
    **{f"vmovdqu{w}": (w, vector.MODELS["vmovdqu"]) for w in (8, 16)},
    **{f"vp{n}{k}": (w, vector.MODELS[f"vp{n}"]) for n in _LOGIC for k, w in _WIDTHS.items()},
    **{
        f"vp{n}{k}": (w, vector.MODELS[f"vp{n}{k}"])
        for n in ("add", "sub", "broadcast")
        for k, w in _WIDTHS.items()
    },
    **{f"vpternlog{k}": (w, _ternary) for k, w in _WIDTHS.items()},
    **{f"valign{k}": (w, partial(_align, w)) for k, w in _WIDTHS.items()},
    "vpmadd52luq": (64, partial(_add_product, 0)),
    "vpmadd52huq": (64, partial(_add_product, 1)),
    "vpermq": (64, _permute_words),
}
_WITH_OWN_MASK: dict[str, Model] = {f"vpblendm{k}": partial(_blend, w) for k, w in _WIDTHS.items()}
_COMPARISONS: dict[str, Model] = {
    f"vpcmp{name}{k}": partial(_compare, w, name != "u", relation)
    for name, relation in {"": None, "u": None, "eq": _EQUAL, "gt": _GREATER}.items()
    for k, w in _WIDTHS.items()
}
_UNMASKED: dict[str, Model] = {
    **{
        f"v{name}{kind}{shape}": partial(model, width)
        for name, model in {
            "insert": vector.insert,
            "extract": vector.extract,
            "broadcast": vector.broadcast,
        }.items()
        for kind in "if"
        for shape, width in _BLOCKS.items()
    },
    **{f"vshuf{kind}{shape}": _shuffle_blocks for kind in "if" for shape in ("32x4", "64x2")},
    **{
        f"vperm{name}2{k}": partial(_permute_two, w, indices)
        for name, indices in {"i": 0, "t": 1}.items()
        for k, w in _WIDTHS.items()
    },
    **{f"vp{n}{k}": partial(_rotate, w, n) for n in ("rol", "ror") for k, w in _WIDTHS.items()},
    **{f"vp{n}dq": partial(_funnel, n) for n in ("shl", "shr")},
    **{f"kmov{k}": partial(_move_mask, w) for k, w in {"b": 8, "w": 16, **_WIDTHS}.items()},
    "vpsraq": partial(vector.shift, 64, "sar"),
    "vpminuq": partial(pairwise, 64, partial(vector.extreme, True)),
    "vpmullq": partial(pairwise, 64, lambda graph, x, y: graph.product(x, y, 64)),
    "gf2p8affineqb": _affine,
    "vgf2p8affineqb": _affine,
}


def _merging(width: int, model: Model, s: State) -> None:
    """Runs the model, and puts back the elements of the destination that the mask leaves out."""
    old = (0,) * s.width(0) if s.raw.zeroing_masking else s.get(0)
    model(s)
    s.set(0, s.masked(s.get(0), old, width))


def model_of(name: str, s: State) -> Model | None:
    """Returns the model of an instruction with the EVEX prefix, or that only these CPUs know."""
    raw = s.raw
    if raw.op0_kind == OpKind.REGISTER and RegisterExt.is_k(raw.op0_register) and name[0] == "v":
        return None if raw.op_mask else _COMPARISONS.get(name)
    if name in _MASKABLE:
        return partial(_merging, *_MASKABLE[name]) if raw.op_mask else _MASKABLE[name][1]
    if raw.op_mask or name in _WITH_OWN_MASK:
        return _WITH_OWN_MASK.get(name)
    return _UNMASKED.get(name) or vector.MODELS.get(name)
