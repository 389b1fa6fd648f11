"""Puts a product and a reduction together as mul, sqr, imul, isqr and reduce."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from fieldgen.number import Number
from fieldgen.prime import loops, reductions, scanning
from fieldgen.prime.kernels import Kernels
from fieldgen.prime.products import STRAIGHT_LINE, Product, limbs
from fieldgen.prime.reductions import fold
from fieldgen.prime.reductions.base import Reduction
from fieldgen.prime.variant import Variant
from fieldgen.program import Program
from fieldgen.spec import Machine, UnsupportedError
from fieldgen.targets import cost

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


def _mul(kernels: Kernels, product: Product, reduction: Reduction, code: Program) -> Number:
    return reduction.multiply(code, *kernels.operands(code), product)


def _sqr(kernels: Kernels, product: Product, reduction: Reduction, code: Program) -> Number:
    return reduction.square(code, kernels.modulus.element(code, "a"), product)


def _reduce(kernels: Kernels, reduction: Reduction, code: Program) -> Number:
    return reduction.reduce(code, kernels.modulus.wide(code, "a"))


@dataclass(frozen=True)
class _Trial:
    cost: float
    code: Program
    reduction: Reduction


def _best_trials(
    kernels: Kernels, product: Product | None, forms: Sequence[Reduction]
) -> dict[str, _Trial]:
    """The cheapest form for each function. The forms must share a representation."""
    separate = [form for form in forms if not form.interleaved] or forms
    formulas = {"reduce": [(form, partial(_reduce, kernels, form)) for form in separate]}
    if product:
        # Where both exist, the interleaved form measures faster than the model expects.
        fused = [form for form in forms if form.interleaved] or forms
        formulas["mul"] = [(form, partial(_mul, kernels, product, form)) for form in fused]
        formulas["sqr"] = [(form, partial(_sqr, kernels, product, form)) for form in separate]
    best = {}
    for name, options in formulas.items():
        programs = ((form, kernels.program(formula)) for form, formula in options)
        trials = (_Trial(cost.estimate(code), code, form) for form, code in programs)
        best[name] = min(trials, key=lambda trial: trial.cost)
    return best


def _define_reduced(
    kernels: Kernels, product: Product | None, forms: Sequence[Reduction]
) -> Reduction:
    by_factor = defaultdict(list)
    for form in forms:
        by_factor[form.factor].append(form)
    judged = ("mul", "sqr") if product else ("reduce",)
    best = min(
        (_best_trials(kernels, product, group) for group in by_factor.values()),
        key=lambda trials: sum(trials[name].cost for name in judged),
    )
    for name, trial in best.items():
        kernels.define(name, trial.code)
    return best[judged[0]].reduction


def _define_unreduced(kernels: Kernels, product: Product) -> None:
    def imul(code: Program) -> Number:
        return product.multiply(code, *kernels.operands(code))

    def isqr(code: Program) -> Number:
        return product.square(code, kernels.modulus.element(code, "a"))

    kernels.define("imul", kernels.program(imul, wide=True, separate=True))
    kernels.define("isqr", kernels.program(isqr, wide=True, separate=True))


def _half_double(kernels: Kernels, variant: Variant) -> Multiplication:
    if kernels.modulus.array or kernels.modulus.bits > HALF_DOUBLE_BITS:
        raise UnsupportedError(f"half-double needs a fixed prime below 2^{HALF_DOUBLE_BITS}")
    if variant.product:
        raise UnsupportedError(f"half-double has its own product, so not {variant.product}")
    _define_unreduced(kernels, STRAIGHT_LINE["schoolbook"])
    template = "prime/templates/half_double.h.j2"
    return Multiplication("in a double", "by a reciprocal", 1, template)


def _looped(kernels: Kernels, variant: Variant) -> Multiplication:
    lengths = loops.define_products(kernels)
    if variant.reduction == "pseudo-mersenne" or loops.prefers_folding(kernels.modulus, variant):
        forms = reductions.candidates("pseudo-mersenne", kernels.modulus, by_rows=False)
        reduction, factor = _define_reduced(kernels, None, forms).description, 1
    else:
        reduction, factor = "Montgomery, in a loop", loops.define_montgomery(kernels)
    template = "prime/templates/loops.h.j2"
    return Multiplication("schoolbook, in a loop", reduction, factor, template, lengths)


def _scanned(kernels: Kernels, variant: Variant) -> Multiplication:
    """Comba's method on an accumulator, which reduces too where it is in hardware and suits."""
    modulus, rolled, name = kernels.modulus, variant.base == "rolled", variant.reduction
    product = "comba, in loops" if rolled else "comba"
    if kernels.target.accumulator:
        if name in (None, "nist") and scanning.suits_nist(modulus):
            scanning.define_products(kernels, scanning.nist, rolled)
            return Multiplication(product, "generalised Mersenne", 1)
        if name == "montgomery" or not (name or fold.applies(modulus)):
            scanning.define_products(kernels, scanning.montgomery, rolled)
            factor = 1 << modulus.words * modulus.word_bits
            return Multiplication(product, "Montgomery, by columns", factor)
    scanning.define_products(kernels, None, rolled)
    reduction = _define_reduced(kernels, None, reductions.candidates(name, modulus, by_rows=False))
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


def define(kernels: Kernels, variant: Variant, machine: Machine) -> Multiplication:
    modulus, name = kernels.modulus, variant.product or "schoolbook"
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
    forms = reductions.candidates(variant.reduction, modulus, by_rows=name == "schoolbook")
    if variant.product and not variant.reduction:
        forms = [form for form in forms if not form.interleaved]
    if name in STRAIGHT_LINE:
        _define_unreduced(kernels, STRAIGHT_LINE[name])
        reduction = _define_reduced(kernels, STRAIGHT_LINE[name], forms)
        return Multiplication(name, reduction.description, reduction.factor)
    layout = limbs.layout(name, modulus, machine, portable=variant.language == "c")
    reduction = _define_reduced(kernels, None, forms)
    return Multiplication(
        name, reduction.description, reduction.factor,
        layout.template, layout, layout.includes, layout.cflags,
    )  # fmt: skip
