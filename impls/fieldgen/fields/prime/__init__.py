"""Generates prime fields: any product with any reduction and any inversion, on any target."""

from dataclasses import replace

from fieldgen import targets, variants
from fieldgen.fields.field import Field, field_module
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime import kernels, multiplication, scanning, square_root
from fieldgen.fields.prime.forms import Form
from fieldgen.fields.prime.inversion import INVERSIONS, Inversion, has_quick_stein
from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.multiplication import Multiplication
from fieldgen.fields.prime.presets import presets
from fieldgen.fields.prime.variant import PrimeVariant
from fieldgen.ir.function import Function, Part
from fieldgen.ir.module import Representation
from fieldgen.ir.types import BYTES
from fieldgen.spec import Machine, PrimeField, UnsupportedError
from fieldgen.targets import Target

__all__ = ["build", "open_forms", "presets"]

_SET_MODULUS = Function(
    "set_modulus", "Switches to another odd prime.", {}, {"bytes": BYTES}, constant_time=False
)
_DEFAULT_INVERSIONS = {"tuned-var": "bingcd", "rolled": "binary"}


def _target(variant: PrimeVariant, machine: Machine) -> Target:
    portable = targets.c(machine, variant.word_bits)
    assembly = targets.assembly(machine, variant.word_bits)
    if variant.language == "asm" and not assembly:
        raise UnsupportedError("there is no assembly target for this platform and CPU")
    # Inlined into a loop, C keeps a one-word value in a register.
    prefers_c = variant.language is None and variant.base == "tuned-inline"
    return portable if variant.language == "c" or prefers_c or not assembly else assembly


def _default_inversion(built: Kernels, base: str) -> str:
    if base != "rolled" and has_quick_stein(built):
        return "stein"
    return _DEFAULT_INVERSIONS.get(base, "safegcd")


def _summary(
    field: PrimeField, built: Kernels, mul: Multiplication, inv: Inversion
) -> tuple[str, ...]:
    modulus = built.modulus
    digits = f"{field.p:#x}"
    lines = [digits[i : i + 88] for i in range(0, len(digits), 88)]
    power = f"{'-' if mul.factor < 0 else ''}2^{abs(mul.factor).bit_length() - 1}"
    held = "itself" if mul.factor == 1 else f"x * {power} mod p"
    return (
        f"Arithmetic in GF(p) for the {field.p.bit_length()}-bit prime"
        + (f" {field.name}," if len(field.name) <= 40 else ""),
        *(f"{'    ' if i else 'p = '}{line}" for i, line in enumerate(lines)),
        *(["or any other prime given to {P}_set_modulus."] if modulus.array else []),
        "",
        f"An element x is held as {held}, fully reduced, in {modulus.words} "
        f"word{'s' * (modulus.words > 1)}, lowest first.",
        f"Target: {built.target.description}.",
        f"Product: {mul.product}. Reduction: {mul.reduction}.",
        *([f"Forms: {mul.forms}"] if mul.forms else []),
        f"Inversion: {inv.description}.",
    )


def _kernels(field: PrimeField, machine: Machine, variant: PrimeVariant) -> Kernels:
    target = _target(variant, machine)
    array = "modulus" if variant.base == "fixed-size" else ""
    modulus = Modulus(field.p, target.word_bits, array)
    if variant.base == "tuned-inline" and modulus.words > 1:
        raise UnsupportedError("tuned-inline is for primes of one word")
    return Kernels(modulus, target, targets.c(machine, target.word_bits))


def open_forms(
    field: PrimeField, machine: Machine, variant: str
) -> tuple[dict[str, list[Form]], dict[str, str]]:
    """Returns each function's forms, if the variant has any, and the names that it gives."""
    chosen = PrimeVariant(**variants.PRIME.parse(variant))
    built = _kernels(field, machine, chosen)
    possible = multiplication.has_forms(built, chosen)
    return multiplication.forms_of(built, chosen) if possible else {}, chosen.forms


def build(field: PrimeField, machine: Machine, variant: str) -> Field:
    chosen = PrimeVariant(**variants.PRIME.parse(variant))
    built = _kernels(field, machine, chosen)
    modulus = built.modulus
    mul = multiplication.choose(built, chosen, machine)
    inv = INVERSIONS[chosen.inversion or _default_inversion(built, chosen.base)](built, mul.factor)
    representation = Representation(
        characteristic=field.p,
        radix_bits=modulus.word_bits,
        limbs=modulus.words,
        element_limit=modulus.limit - 1,
        wide_limit=modulus.wide_limit,
        factor=mul.factor,
    )
    parts = _parts(built, mul, inv, rolled=chosen.base == "rolled")
    needs = replace(mul.build, inline=chosen.base == "tuned-inline")
    summary = _summary(field, built, mul, inv)
    return Field(field_module(summary, representation, parts, needs, mul.threads))


def _sums(built: Kernels, rolled: bool) -> list[Part]:
    if rolled:
        return scanning.rolled(built, "add") + scanning.rolled(built, "sub")
    if built.target.accumulator and not built.modulus.array and built.modulus.words > 1:
        return scanning.sums(built)
    return kernels.sums(built)


def _parts(built: Kernels, mul: Multiplication, inv: Inversion, rolled: bool) -> list[Part]:
    """Returns the parts of the header, with each function before its callers."""
    modulus, template, factor = built.modulus, built.template, mul.factor
    in_hardware = built.target.accumulator
    inverse = pow(-modulus.p, -1, 1 << modulus.word_bits)
    select, *others = kernels.linear(built)
    sqrt = square_root.plan(modulus.p)
    slots = 1 + max((link.to for link in (*sqrt.chain, *inv.chain)), default=1)
    switch = template("prime/set_modulus", _SET_MODULUS, corrections=inv.corrections)
    return [
        *(template("accumulator", in_hardware=in_hardware) if in_hardware or rolled else ()),
        *template("prime/types", "set_zero", "set_one", factor=factor, negated_inverse=inverse),
        *kernels.comparisons(built),
        select,
        *_sums(built, rolled),
        *others,
        *kernels.small_multiple(built),
        *template("prime/bits"),
        *mul.parts,
        *kernels.wide_sums(built),
        *template("prime/dot", "dot"),
        *template("prime/bytes", "from_bytes", "to_bytes", factor=factor),
        *(() if modulus.array else template("prime/power", slots=slots)),
        *inv.parts,
        *template("prime/sqrt", "sqrt", sqrt=sqrt),
        *(switch if modulus.array else ()),
    ]
