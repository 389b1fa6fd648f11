"""Optimal extension fields GF(p)[z] / (z^d - w), for a prime below 2^64."""

from fieldgen import targets
from fieldgen.algebra.chain import doublings
from fieldgen.algebra.digits import split
from fieldgen.code import FieldCode
from fieldgen.fields.extension import coefficient, constants, lanes
from fieldgen.ir.word.number import word_count
from fieldgen.protocol import Preset
from fieldgen.spec import ExtensionField, Machine, UnknownVariantError, UnsupportedError
from fieldgen.targets.render import braces, render

_GROUPS = (("tuned", "tuned-var"), ("accumulate", "avx2"), ("w32", "w64"), ("c",))


def knows(variant: str) -> bool:
    tokens = variant.split("+")
    counts = [sum(token in group for token in tokens) for group in _GROUPS]
    return sum(counts) == len(tokens) and max(counts) == 1


def _avx2_obstacle(field: ExtensionField, machine: Machine) -> str | None:
    if machine.portable or "avx2" not in machine.features:
        return "avx2 needs a CPU with AVX2, and intrinsics"
    if field.p >> 31 or field.degree > lanes.LANES:
        return "avx2 needs a prime below 2^31 and a degree of at most 8"
    return None


def _avx2_wins(field: ExtensionField, machine: Machine) -> bool:
    return field.degree >= 4 and not _avx2_obstacle(field, machine)


def presets(field: ExtensionField, machine: Machine) -> list[Preset]:
    found = [Preset("tuned", "Our fastest code, which is constant-time", default=True)]
    if _avx2_wins(field, machine):
        found.append(Preset("accumulate", "One reduction for each coefficient, in portable C"))
    if machine.word_bits > 32:
        found.append(Preset("accumulate+w32", "Accumulation in 32-bit words, as in the Guide"))
    return found


def field_code(field: ExtensionField, machine: Machine, variant: str, prefix: str) -> FieldCode:
    if not knows(variant):
        groups = "; ".join(" ".join(group) for group in _GROUPS)
        raise UnknownVariantError(
            f"{variant!r} is no variant for extension fields. "
            f"Join with + at most one from each of these groups: {groups}"
        )
    tokens = set(variant.split("+"))
    if "avx2" in tokens and (obstacle := _avx2_obstacle(field, machine)):
        raise UnsupportedError(obstacle)
    if {"avx2", "c"} <= tokens:
        raise UnsupportedError("avx2 needs intrinsics, which c forbids")
    avx2 = "avx2" in tokens or (tokens <= set(_GROUPS[0]) and _avx2_wins(field, machine))
    word_bits = 32 if "w32" in tokens else 64 if "w64" in tokens else None
    return _assemble(field, targets.c(machine, word_bits), avx2, prefix)


def _assemble(field: ExtensionField, target: targets.Target, avx2: bool, prefix: str) -> FieldCode:
    p, d = field.p, field.degree
    width, size = target.word_bits, (p.bit_length() + 7) // 8
    slots = lanes.LANES if avx2 else d

    def coef(value: int) -> str:
        return "{" + braces(split(value, word_count(p, width), width)) + "}"

    def element(values: list[int]) -> str:
        return "{{" + ", ".join(map(coef, values)) + "}}"

    kernels = coefficient.kernels(field, target)
    links = doublings(d - 1)
    text = render(
        "extension/field.h.j2",
        P=prefix,
        W=width,
        p=p,
        d=d,
        w=field.constant,
        avx2=avx2,
        slots=slots,
        size=size,
        coef=coef,
        element=element,
        coef_words=word_count(p, width),
        column_words=word_count(coefficient.column_limit(field) - 1, width),
        kernels={name: (each, target.body(each.code, prefix)) for name, each in kernels.items()},
        links=links,
        maps={k: constants.frobenius(field, k) for k in sorted({1, *(link.k for link in links)})},
        sqrt=constants.square_root(field),
        lanes=lanes.plan(field) if avx2 else None,
        stored_bits=width if p >> 32 else 32,
    )
    return FieldCode(
        prefix=prefix,
        summary=(
            f"GF(p)[z] / (z^d - w), where p = {p}, d = {d} and w = {field.constant}.",
            "",
            "An element is its coefficients, lowest first, each below p.",
            f"Multiplication: {'AVX2' if avx2 else 'accumulation'}; {target.description}.",
            "Inversion through Frobenius maps. Constant-time.",
        ),
        text=text,
        word_bits=width,
        includes=("immintrin.h",) if avx2 else (),
        cflags=("-mavx2",) if avx2 else (),
        programs={name: kernel.code for name, kernel in kernels.items()},
        constant=lambda value: element(split(value, d, 8 * size)),
    )
