"""Puts a product and a reduction together as mul, sqr, imul, isqr and reduce."""

from dataclasses import dataclass

from fieldgen.fields.prime import forms, loops, reductions, scanning
from fieldgen.fields.prime.forms import Form
from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.products import COMBA_ON_ACCUMULATOR, STRAIGHT_LINE, Product, limbs
from fieldgen.fields.prime.reductions import by_columns
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.variant import Variant
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import Machine, UnsupportedError

# Unrolling pays up to here, in words. An algorithm without a loop form is unrolled further.
UNROLLED_WORDS = 17
MOST_UNROLLED_WORDS = 32
HALF_DOUBLE_BITS = 26


@dataclass(frozen=True)
class Multiplication:
    """`template` defines the functions that are not among the kernels; it reads `data`."""

    product: str
    reduction: str
    factor: int
    template: str = ""
    data: object = None
    includes: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()
    forms: str = ""  # as the tokens of a variant


def forms_of(kernels: Kernels, variant: Variant) -> dict[str, list[Form]]:
    """Of mul, sqr and reduce, for a product that is a straight line."""
    name = variant.product or "schoolbook"
    ways = reductions.candidates(variant.reduction, kernels.modulus, by_rows=name == "schoolbook")
    if variant.product and not variant.reduction:
        ways = [way for way in ways if not way.interleaved]
    rearranged = not variant.product and not variant.reduction
    return {
        function: forms.of_function(kernels, function, STRAIGHT_LINE[name], ways, rearranged)
        for function in ("mul", "sqr", "reduce")
    }


def _define_reduction(kernels: Kernels, name: str | None) -> Reduction:
    """For a product that is defined elsewhere."""
    ways = reductions.candidates(name, kernels.modulus, by_rows=False)
    form = forms.cheapest(forms.of_function(kernels, "reduce", None, ways))
    kernels.define("reduce", form.code)
    return form.reduction


def _define_unreduced(kernels: Kernels, product: Product) -> None:
    def imul(code: WordProgram) -> Number:
        return product.multiply(code, *kernels.operands(code))

    def isqr(code: WordProgram) -> Number:
        return product.square(code, kernels.modulus.element(code, "a"))

    kernels.define("imul", kernels.program(imul, wide=True, separate=True))
    kernels.define("isqr", kernels.program(isqr, wide=True, separate=True))


def _half_double(kernels: Kernels, variant: Variant) -> Multiplication:
    if kernels.modulus.array or kernels.modulus.bits > HALF_DOUBLE_BITS:
        raise UnsupportedError(f"half-double needs a fixed prime below 2^{HALF_DOUBLE_BITS}")
    if variant.product:
        raise UnsupportedError(f"half-double has its own product, so not {variant.product}")
    _define_unreduced(kernels, STRAIGHT_LINE["schoolbook"])
    template = "prime/half_double.h.j2"
    return Multiplication("in a double", "by a reciprocal", 1, template)


def _looped(kernels: Kernels, variant: Variant) -> Multiplication:
    lengths = loops.define_products(kernels)
    if variant.reduction == "pseudo-mersenne" or loops.prefers_folding(kernels.modulus, variant):
        reduction, factor = _define_reduction(kernels, "pseudo-mersenne").description, 1
    else:
        reduction, factor = "Montgomery, in a loop", loops.define_montgomery(kernels)
    template = "prime/loops.h.j2"
    return Multiplication("schoolbook, in a loop", reduction, factor, template, lengths)


def _scanned(kernels: Kernels, variant: Variant) -> Multiplication:
    """Comba's method on an accumulator, which reduces too where it is in hardware and suits."""
    rolled, name = variant.base == "rolled", variant.reduction
    columns = by_columns.candidate(name, kernels.modulus) if kernels.target.accumulator else None
    if rolled:
        scanning.define_rolled(kernels, "imul", "isqr")
    else:
        _define_unreduced(kernels, COMBA_ON_ACCUMULATOR)
    if columns:
        kernels.define("reduce", Form(kernels, "reduce", columns).code)
        for function in () if rolled else ("mul", "sqr"):
            kernels.define(function, Form(kernels, function, columns, COMBA_ON_ACCUMULATOR).code)
    reduction = columns or _define_reduction(kernels, name)
    product = "comba, in loops" if rolled else "comba"
    return Multiplication(product, reduction.description, reduction.factor)


def _is_scanned(kernels: Kernels, variant: Variant) -> bool:
    modulus = kernels.modulus
    possible = (
        variant.product in (None, "comba")
        and variant.reduction not in ("half-double", "montgomery-interleaved")
        and modulus.words <= MOST_UNROLLED_WORDS
        and not modulus.array
    )
    if variant.base == "rolled" and not possible:
        raise UnsupportedError(
            f"rolled is Comba's product and a separate reduction, up to {MOST_UNROLLED_WORDS} words"
        )
    in_hardware = kernels.target.accumulator and modulus.words > 1
    return possible and (in_hardware or variant.base == "rolled")


def has_forms(kernels: Kernels, variant: Variant) -> bool:
    """Whether mul and sqr are each one straight line, which `forms_of` can write in many ways."""
    return (
        (variant.product or "schoolbook") in STRAIGHT_LINE
        and variant.reduction != "half-double"
        and kernels.modulus.words <= UNROLLED_WORDS
        and not _is_scanned(kernels, variant)
    )


def define(kernels: Kernels, variant: Variant, machine: Machine) -> Multiplication:
    modulus, name = kernels.modulus, variant.product or "schoolbook"
    if variant.forms and not has_forms(kernels, variant):
        raise UnsupportedError("mul= and sqr= name forms of straight-line code, and this is none")
    if _is_scanned(kernels, variant):
        return _scanned(kernels, variant)
    if variant.reduction == "half-double":
        return _half_double(kernels, variant)
    if modulus.words > UNROLLED_WORDS and loops.can_serve(variant):
        return _looped(kernels, variant)
    if modulus.words > MOST_UNROLLED_WORDS:
        raise UnsupportedError(
            f"above {MOST_UNROLLED_WORDS} words there is only the schoolbook product, "
            "with the montgomery or pseudo-mersenne reduction"
        )
    least = {"karatsuba": 2, "karatsuba2": 3}.get(name, 1)
    if modulus.words < least:
        raise UnsupportedError(f"{name} needs a prime of at least {least} words")
    if name in STRAIGHT_LINE:
        chosen = forms.choose(forms_of(kernels, variant), variant.forms)
        _define_unreduced(kernels, STRAIGHT_LINE[name])
        for function, form in chosen.items():
            kernels.define(function, form.code)
        reduction = chosen["mul"].reduction
        tokens = f"mul={chosen['mul'].name}+sqr={chosen['sqr'].name}"
        return Multiplication(name, reduction.description, reduction.factor, forms=tokens)
    layout = limbs.layout(name, modulus, machine, portable=variant.language == "c")
    reduction = _define_reduction(kernels, variant.reduction)
    return Multiplication(
        name, reduction.description, reduction.factor,
        layout.template, layout, layout.includes, layout.cflags,
    )  # fmt: skip
