"""Generates optimal extension fields GF(p)[z] / (z^d - w), for a prime below 2^64."""

from fieldgen import targets, variants
from fieldgen.algebra.chain import doublings
from fieldgen.fields.extension import coefficient, constants, lanes
from fieldgen.fields.field import OPERATIONS, Field, field_module
from fieldgen.ir.function import Template, written_in
from fieldgen.ir.module import BuildNeeds, Representation
from fieldgen.ir.word.number import word_count
from fieldgen.protocol import Preset
from fieldgen.spec import ExtensionField, Machine, UnsupportedError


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
    if field.degree == 2:
        found.append(Preset("fp2-lazy", "Karatsuba's method over the tuned prime field"))
    return found


def build(field: ExtensionField, machine: Machine, variant: str) -> Field:
    if field.degree == 2 and "fp2-" in variant:
        from fieldgen.fields import quadratic  # It imports the prime fields, which is slow.

        return quadratic.build(field, machine, variant)
    named = variants.EXTENSION.parse(variant)
    avx2 = named.get("product") == "avx2"
    if avx2 and (obstacle := _avx2_obstacle(field, machine)):
        raise UnsupportedError(obstacle)
    if avx2 and "language" in named:
        raise UnsupportedError("avx2 needs intrinsics, which c forbids")
    avx2 = avx2 or (named.keys() == {"base"} and _avx2_wins(field, machine))
    word_bits = int(named["word"][1:]) if "word" in named else None
    return _assemble(field, targets.c(machine, word_bits), avx2)


def _assemble(field: ExtensionField, target: targets.Target, avx2: bool) -> Field:
    p, d, width = field.p, field.degree, target.word_bits
    held = Representation(
        characteristic=p,
        radix_bits=width,
        limbs=word_count(p, width),
        element_limit=p - 1,
        wide_limit=coefficient.column_limit(field) - 1,
        degree=d,
    )
    kernels, links = coefficient.kernels(field, target), doublings(d - 1)
    maps = sorted({1, *(link.k for link in links)})
    values = {
        "p": p,
        "d": d,
        "w": field.constant,
        "avx2": avx2,
        "slots": lanes.LANES if avx2 else d,
        "size": (p.bit_length() + 7) // 8,
        "coef_words": held.limbs,
        "column_words": word_count(held.wide_limit, width),
        "kernels": [kernel.name for kernel in kernels],
        "links": links,
        "maps": {k: constants.frobenius(field, k) for k in maps},
        "sqrt": constants.square_root(field),
        "lanes": lanes.plan(field) if avx2 else None,
        "stored_bits": width if p >> 32 else 32,
    }
    offered = [each for name, each in OPERATIONS.items() if name not in ("half", "mul_small")]
    parts = [*written_in(Template("extension/field", values), offered), *kernels]
    summary = (
        f"GF(p)[z] / (z^d - w), where p = {p}, d = {d} and w = {field.constant}.",
        "",
        "An element is its coefficients, lowest first, each below p.",
        f"Multiplication: {'AVX2' if avx2 else 'accumulation'}; {target.description}.",
        "Inversion through Frobenius maps. Constant-time.",
    )
    needs = BuildNeeds(("immintrin.h",), ("-mavx2",)) if avx2 else BuildNeeds()
    return Field(field_module(summary, held, parts, needs))
