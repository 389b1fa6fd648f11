"""Models AVX-512 with IFMA, and GFNI."""

from functools import partial, reduce

from iced_x86 import OpKind, RegisterExt

from fieldbench.prove.graph import Graph, Word, constant, extended
from fieldbench.prove.x86 import masks, vector
from fieldbench.prove.x86.scalar import shifted
from fieldbench.prove.x86.state import Model, State
from fieldbench.prove.x86.vector import cut, extreme, fields, immediate, joined, pairwise

_WIDTHS = {"d": 32, "q": 64}
_LOGIC = ("and", "andn", "or", "xor")
_AS_FLOATS = {32: "ps", 64: "pd"}
_BLOCKS = ((32, 4), (64, 2), (32, 8), (64, 4))
# These keep their meaning, and gain a mask that chooses among elements of so many bits.
_AS_IN_AVX2 = {
    8: "vpaddb vpsubb vpbroadcastb vpshufb vpalignr",
    16: "vpaddw vpsubw vpbroadcastw",
    32: """vpaddd vpsubd vpbroadcastd vbroadcastss vpmulld vpslld vpsrld vpsrad vpsllvd vpsrlvd
        vpsravd vmovaps vmovups vmovsldup vmovshdup vandps vandnps vorps vxorps vpshufd vshufps
        vpermd vpermps vpermilps vpunpckldq vpunpckhdq vunpcklps vunpckhps""",
    64: """vpaddq vpsubq vpbroadcastq vbroadcastsd vpmuludq vpsllq vpsrlq vpsllvq vpsrlvq vmovapd
        vmovupd vmovddup vandpd vandnpd vorpd vxorpd vshufpd vpunpcklqdq vpunpckhqdq vunpcklpd
        vunpckhpd vpmovzxdq""",
}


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


def _funnel(width: int, kind: str, s: State) -> None:
    count = immediate(s) % width
    if kind == "shl":
        pairwise(width, lambda _, x, y: shifted(y + x, kind, count)[width:], s)
    else:
        pairwise(width, lambda _, x, y: shifted(x + y, kind, count)[:width], s)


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


def _narrow(s: State) -> None:
    s.set(0, extended(joined(part[:32] for part in cut(s.get(1), 64)), s.width(0)))


def _absolute(width: int, s: State) -> None:
    def absolute(x: Word) -> Word:
        return s.graph.select(x[-1], s.graph.sum([(x, -1)], width), x)

    s.set(0, joined(map(absolute, cut(s.get(1), width))))


def _of_width(k: str, w: int) -> dict[str, Model]:
    """Returns the models that exist for each width w of an element, whose letter is k."""
    return {
        **{f"vp{n}{k}": vector.MODELS[f"vp{n}"] for n in _LOGIC},
        **{f"vp{n}{k}": partial(_rotate, w, n) for n in ("rol", "ror")},
        **{f"vp{n}d{k}": partial(_funnel, w, n) for n in ("shl", "shr")},
        **{
            f"vp{n}{sign}{k}": partial(pairwise, w, partial(extreme, n == "min", sign == "s"))
            for n in ("min", "max")
            for sign in "su"
        },
        **{
            f"vperm{n}2{suffix}": partial(_permute_two, w, indices)
            for n, indices in {"i": 0, "t": 1}.items()
            for suffix in (k, _AS_FLOATS[w])
        },
        f"vpternlog{k}": _ternary,
        f"valign{k}": partial(_align, w),
        f"vpabs{k}": partial(_absolute, w),
    }


# Each has the bits of the elements among which a mask chooses, and its model without a mask.
_MASKABLE: dict[str, tuple[int, Model]] = {
    **{
        name: (w, vector.MODELS[name]) for w, names in _AS_IN_AVX2.items() for name in names.split()
    },
    **{f"vmovdq{k}{w}": (w, vector.MODELS["vmovdqu"]) for k in "au" for w in (32, 64)},
    **{f"vmovdqu{w}": (w, vector.MODELS["vmovdqu"]) for w in (8, 16)},
    **{name: (w, model) for k, w in _WIDTHS.items() for name, model in _of_width(k, w).items()},
    **{
        f"v{name}{kind}{w}x{count}": (w, partial(model, w * count))
        for name, model in {
            "insert": vector.insert,
            "extract": vector.extract,
            "broadcast": vector.broadcast,
        }.items()
        for kind in "if"
        for w, count in _BLOCKS
    },
    **{f"vbroadcast{kind}32x2": (32, partial(vector.broadcast, 64)) for kind in "if"},
    **{f"vshuf{kind}{w}x{128 // w}": (w, _shuffle_blocks) for kind in "if" for w in (32, 64)},
    **dict.fromkeys(("vpermq", "vpermpd"), (64, _permute_words)),
    **dict.fromkeys(("gf2p8affineqb", "vgf2p8affineqb"), (8, _affine)),
    "vpermb": (8, partial(vector.permute_by_vector, 8)),
    "vpmovqd": (32, _narrow),
    "vpsraq": (64, partial(vector.shift, 64, "sar")),
    "vpsravq": (64, partial(vector.shift_each, 64, "sar")),
    "vpmullq": (64, partial(pairwise, 64, lambda graph, x, y: graph.product(x, y, 64))),
    "vpmadd52luq": (64, partial(_add_product, 0)),
    "vpmadd52huq": (64, partial(_add_product, 1)),
}
_BLENDS: dict[str, Model] = {
    name: partial(_blend, w)
    for k, w in _WIDTHS.items()
    for name in (f"vpblendm{k}", f"vblendm{_AS_FLOATS[w]}")
}
NAMES = {*_MASKABLE, *_BLENDS, *masks.MODELS, *masks.COMPARISONS}


def _merging(width: int, model: Model, s: State) -> None:
    """Runs the model, and puts back the elements of the destination that the mask leaves out."""
    old = (0,) * s.width(0) if s.raw.zeroing_masking else s.get(0)
    model(s)
    # Only vpmovqd can fill less than its destination, whose rest it clears whatever the mask says.
    size = s.width(1) // 2 if model is _narrow else s.width(0)
    s.set(0, extended(s.masked(s.get(0), old, width)[:size], s.width(0)))


def model_of(name: str, s: State) -> Model | None:
    """Returns the model of an instruction with the EVEX prefix, or that only these CPUs know."""
    raw = s.raw
    if name in masks.MODELS:
        return masks.MODELS[name]
    if raw.op0_kind == OpKind.REGISTER and RegisterExt.is_k(raw.op0_register):
        return masks.COMPARISONS.get(name)
    if name in _MASKABLE:
        return partial(_merging, *_MASKABLE[name]) if raw.op_mask else _MASKABLE[name][1]
    return _BLENDS.get(name) or (None if raw.op_mask else vector.MODELS.get(name))
