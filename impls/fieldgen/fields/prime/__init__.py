"""Prime fields: any product with any reduction and any inversion, on any target."""

from fieldgen import targets
from fieldgen.algebra.digits import split
from fieldgen.code import FieldCode
from fieldgen.fields.prime import kernels, multiplication, scanning, square_root
from fieldgen.fields.prime.catalogue import presets
from fieldgen.fields.prime.forms import Form
from fieldgen.fields.prime.inversion import INVERSIONS, Inversion
from fieldgen.fields.prime.modulus import Modulus
from fieldgen.fields.prime.variant import Variant, parse
from fieldgen.spec import Machine, PrimeField, UnknownVariantError, UnsupportedError
from fieldgen.targets import Target, mips32
from fieldgen.targets.render import braces, render

__all__ = ["field_code", "knows", "open_forms", "presets"]

_DEFAULT_INVERSIONS = {"tuned-var": "bingcd", "rolled": "binary"}


def knows(variant: str) -> bool:
    try:
        parse(variant)
    except UnknownVariantError:
        return False
    return True


def _target(variant: Variant, machine: Machine) -> Target:
    portable = targets.c(machine, variant.word_bits)
    assembly = targets.assembly(machine, variant.word_bits)
    if variant.language == "asm" and not assembly:
        raise UnsupportedError("there is no assembly target for this platform and CPU")
    # Inlined into a loop, C keeps a one-word value in a register.
    prefers_c = variant.language is None and variant.base == "tuned-inline"
    return portable if variant.language == "c" or prefers_c or not assembly else assembly


def _summary(
    field: PrimeField, built: kernels.Kernels, mul: multiplication.Multiplication, inv: Inversion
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
        *([f"or any other prime given to {built.prefix}_set_modulus."] if modulus.array else []),
        "",
        f"An element x is held as {held}, fully reduced, in {modulus.words} "
        f"word{'s' * (modulus.words > 1)}, lowest first.",
        f"Target: {built.target.description}.",
        f"Product: {mul.product}. Reduction: {mul.reduction}.",
        *([f"Forms: {mul.forms}"] if mul.forms else []),
        f"Inversion: {inv.description}.",
    )


def _kernels(field: PrimeField, machine: Machine, variant: Variant, prefix: str) -> kernels.Kernels:
    target = _target(variant, machine)
    array = f"{prefix}_modulus" if variant.base == "fixed-size" else ""
    modulus = Modulus(field.p, target.word_bits, array)
    if variant.base == "tuned-inline" and modulus.words > 1:
        raise UnsupportedError("tuned-inline is for primes of one word")
    return kernels.Kernels(modulus, target, targets.c(machine, target.word_bits), prefix)


def open_forms(
    field: PrimeField, machine: Machine, variant: str
) -> tuple[dict[str, list[Form]], dict[str, str]]:
    """Each function's forms, if the variant has any, and the names that it gives."""
    chosen = parse(variant)
    built = _kernels(field, machine, chosen, "fg")
    possible = multiplication.has_forms(built, chosen)
    return multiplication.forms_of(built, chosen) if possible else {}, chosen.forms


def field_code(field: PrimeField, machine: Machine, variant: str, prefix: str) -> FieldCode:
    chosen = parse(variant)
    built = _kernels(field, machine, chosen, prefix)
    modulus, target = built.modulus, built.target
    p, width = field.p, target.word_bits
    mul = multiplication.define(built, chosen, machine)
    if rolled := chosen.base == "rolled":
        scanning.define_rolled(built, "add", "sub")
    elif target.accumulator and not modulus.array and modulus.words > 1:
        scanning.define_sums(built)
    else:
        kernels.define_sums(built)
    kernels.define_linear(built)
    kernels.define_small_multiple(built)
    kernels.define_comparisons(built)
    inversion = chosen.inversion or _DEFAULT_INVERSIONS.get(chosen.base, "safegcd")
    inv = INVERSIONS[inversion](built, mul.factor)

    def raw(value: int) -> str:
        return "{" + braces(split(value % p, modulus.words, width)) + "}"

    text = render(
        "prime/field.h.j2",
        P=prefix, W=width, p=p, modulus=modulus, body=built.bodies, mul=mul, inv=inv,
        sqrt=square_root.plan(p), raw=raw, pow=pow,
        assembly=target.carry_flags and machine.arch == "x86_64",
        storage="static" if modulus.array else "static const",
    )  # fmt: skip
    if target.accumulator or rolled:
        text = mips32.helpers(prefix, width, target.accumulator) + text
    threaded = "-fopenmp" in mul.cflags
    set_modulus = f"{prefix}_set_modulus(setup->field->modulus.bytes);"
    return FieldCode(
        prefix=prefix,
        summary=_summary(field, built, mul, inv),
        text=text,
        word_bits=width,
        variable_time=frozenset(() if inv.constant_time else ("inv", "div")),
        labels={"inverts_zero": "yes"} | ({"threads": "yes"} if threaded else {}),
        includes=mul.includes,
        cflags=mul.cflags,
        link=("-fopenmp",) if threaded else (),
        programs=built.programs,
        setup=set_modulus if modulus.array else "",
        inline=chosen.base == "tuned-inline",
        constant=lambda value: raw(value * mul.factor),
    )
