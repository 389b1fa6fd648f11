"""Puts a product and a reduction together as mul, sqr, imul, isqr and reduce."""

from dataclasses import dataclass, field, replace

from fieldgen.fields.prime import forms, gpu_forms, loops, reductions, scanning
from fieldgen.fields.prime.forms import Form
from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.products import (
    COMBA_ON_ACCUMULATOR,
    STRAIGHT_LINE,
    Product,
    doubles,
    limbs,
)
from fieldgen.fields.prime.reductions import by_columns
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.prime.variant import PrimeVariant
from fieldgen.ir.function import Part
from fieldgen.ir.module import BuildNeeds
from fieldgen.ir.word import Number, WordProgram
from fieldgen.spec import Machine, UnsupportedError
from fieldgen.targets import PTX

# Unrolling pays up to here, in words. An algorithm without a loop form is unrolled further.
UNROLLED_WORDS = 17
MOST_UNROLLED_WORDS = 32
HALF_DOUBLE_BITS = 26


@dataclass(frozen=True)
class Multiplication:
    """The `parts` define the five functions; `product` and `reduction` describe them."""

    product: str
    reduction: str
    factor: int
    parts: list[Part]
    build: BuildNeeds = field(default_factory=BuildNeeds)
    threads: bool = False
    forms: str = ""  # as the tokens of a variant


def forms_of(kernels: Kernels, variant: PrimeVariant) -> dict[str, list[Form]]:
    """Returns the forms of mul, sqr and reduce, for a product that is a straight line."""
    if kernels.target == PTX:
        return gpu_forms.forms_of(kernels, variant.product, variant.reduction)
    name = variant.product or "schoolbook"
    ways = reductions.candidates(variant.reduction, kernels.modulus, by_rows=name == "schoolbook")
    if variant.product and not variant.reduction:
        ways = [way for way in ways if not way.interleaved]
    rearranged = not variant.product and not variant.reduction
    return {
        function: forms.of_function(kernels, function, STRAIGHT_LINE[name], ways, rearranged)
        for function in ("mul", "sqr", "reduce")
    }


def _separate_reduction(kernels: Kernels, name: str | None) -> Form:
    """Returns the cheapest `reduce`, for a product that is written elsewhere."""
    candidates = gpu_forms.candidates if kernels.target == PTX else reductions.candidates
    ways = candidates(name, kernels.modulus, by_rows=False)
    return forms.cheapest(forms.of_function(kernels, "reduce", None, ways))


def _unreduced(kernels: Kernels, product: Product) -> list[Part]:
    def imul(code: WordProgram) -> Number:
        return product.multiply(code, *kernels.operands(code))

    def isqr(code: WordProgram) -> Number:
        return product.square(code, kernels.modulus.element(code, "a"))

    return [
        kernels.function(name, kernels.program(emit, wide=True, separate=True))
        for name, emit in (("imul", imul), ("isqr", isqr))
    ]


def _functions(*chosen: Form) -> list[Part]:
    return [form.kernels.function(form.function, form.code) for form in chosen]


def _by_halves(kernels: Kernels) -> list[Part]:
    """Returns mul and sqr as calls of the unreduced product and of the reduction."""
    mul, sqr = (kernels.template("field/by_halves", name, name=name) for name in ("mul", "sqr"))
    return mul + sqr


def _described(product: str, form: Form, parts: list[Part]) -> Multiplication:
    return Multiplication(product, form.reduction.description, form.reduction.factor, parts)


def _half_double(kernels: Kernels, variant: PrimeVariant) -> Multiplication:
    if kernels.modulus.array or kernels.modulus.bits > HALF_DOUBLE_BITS:
        raise UnsupportedError(f"half-double needs a fixed prime below 2^{HALF_DOUBLE_BITS}")
    if variant.product:
        raise UnsupportedError(f"half-double has its own product, so not {variant.product}")
    parts = _unreduced(kernels, STRAIGHT_LINE["schoolbook"])
    # Two roundings gain at most 2^-52 of x / p < 2^26, so its estimate is low, by less than 2^-13.
    reciprocal = (1 - 2**-40) / kernels.modulus.p
    parts += kernels.template("prime/half_double", "reduce", "mul", "sqr", reciprocal=reciprocal)
    return Multiplication("in a double", "by a reciprocal", 1, parts)


def _looped(kernels: Kernels, variant: PrimeVariant) -> Multiplication:
    product, modulus = "schoolbook, in a loop", kernels.modulus
    folds = variant.reduction == "pseudo-mersenne" or loops.prefers_folding(modulus, variant)
    parts = loops.parts(kernels, montgomery=not folds) + _by_halves(kernels)
    if not folds:
        return Multiplication(product, "Montgomery, in a loop", Montgomery(modulus).factor, parts)
    reduce = _separate_reduction(kernels, "pseudo-mersenne")
    return _described(product, reduce, _functions(reduce) + parts)


def _scanned(kernels: Kernels, variant: PrimeVariant) -> Multiplication:
    """Returns Comba's method on an accumulator, which in hardware may reduce too."""
    name, comba = variant.reduction, COMBA_ON_ACCUMULATOR
    columns = by_columns.candidate(name, kernels.modulus) if kernels.target.accumulator else None
    reduce = Form(kernels, "reduce", columns) if columns else _separate_reduction(kernels, name)
    if variant.base == "rolled":
        parts = scanning.rolled(kernels, "imul") + scanning.rolled(kernels, "isqr")
        parts += _functions(reduce) + _by_halves(kernels)
        return _described("comba, in loops", reduce, parts)
    parts = _unreduced(kernels, comba) + _functions(reduce)
    if not columns:
        return _described("comba", reduce, parts + _by_halves(kernels))
    mul, sqr = (Form(kernels, function, columns, comba) for function in ("mul", "sqr"))
    return _described("comba", reduce, parts + _functions(mul, sqr))


def _straight_line(kernels: Kernels, variant: PrimeVariant, name: str) -> Multiplication:
    chosen = forms.choose(forms_of(kernels, variant), variant.forms)
    mul, sqr = chosen["mul"], chosen["sqr"]
    products = gpu_forms.PRODUCTS if kernels.target == PTX else STRAIGHT_LINE
    parts = _unreduced(kernels, products[name]) + _functions(chosen["reduce"], mul, sqr)
    return replace(_described(name, mul, parts), forms=f"mul={mul.name}+sqr={sqr.name}")


def _on_limbs(
    kernels: Kernels, variant: PrimeVariant, name: str, machine: Machine
) -> Multiplication:
    layout = limbs.layout(name, kernels.modulus, machine, portable=variant.language == "c")
    reduce = _separate_reduction(kernels, variant.reduction)
    products = kernels.template(layout.template, "imul", "isqr", layout=layout)
    described = _described(name, reduce, _functions(reduce) + products + _by_halves(kernels))
    threads = name == "delayed-carry-omp"
    build = BuildNeeds(layout.includes, layout.cflags, link=layout.cflags if threads else ())
    return replace(described, build=build, threads=threads)


def _in_doubles(kernels: Kernels, variant: PrimeVariant) -> Multiplication:
    """Returns a GPU's product in doubles, which leaves its multiplier to the reduction."""
    reduce, layout = (
        _separate_reduction(kernels, variant.reduction),
        doubles.layout(kernels.modulus),
    )
    products = kernels.template("cuda/doubles", "imul", "isqr", layout=layout)
    return _described("float", reduce, _functions(reduce) + products + _by_halves(kernels))


def _is_scanned(kernels: Kernels, variant: PrimeVariant) -> bool:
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


def has_forms(kernels: Kernels, variant: PrimeVariant) -> bool:
    """Returns whether mul and sqr are each one straight line, which has many forms."""
    return (
        (variant.product or "schoolbook") in STRAIGHT_LINE
        and variant.reduction != "half-double"
        and kernels.modulus.words <= UNROLLED_WORDS
        and not _is_scanned(kernels, variant)
    )


def choose(kernels: Kernels, variant: PrimeVariant, machine: Machine) -> Multiplication:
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
        return _straight_line(kernels, variant, name)
    if machine.is_gpu:
        return _in_doubles(kernels, variant)
    return _on_limbs(kernels, variant, name, machine)
