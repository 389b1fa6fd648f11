"""Writes mul and sqr of a quadratic extension as one word program each, in several forms.

Sums that become factors are not reduced while they fit the words of an element, and each
coefficient of a result is reduced once. Every number carries its bound, from which follows how many
subtractions end that reduction.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fieldgen import targets
from fieldgen.fields.field import OPERATIONS
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime import reductions
from fieldgen.fields.prime.products import STRAIGHT_LINE
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.fold import Fold
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.quadratic.tower import Tower
from fieldgen.ir.function import Function
from fieldgen.ir.module import Representation
from fieldgen.ir.types import Type
from fieldgen.ir.word import Number, WordProgram, number
from fieldgen.ir.word.program import EVERY_READ
from fieldgen.spec import Machine, UnsupportedError

_WORDS = range(2, 10)  # Beyond this the code outgrows the instruction cache.
NEEDS = (
    f"x86-64 with ADX, the tuned base field of a prime of {_WORDS[0]} to {_WORDS[-1]} words "
    "that folds or is in Montgomery form, and a c from -16 to 16"
)
_PRODUCT = STRAIGHT_LINE["schoolbook"]
_STAGINGS = {"load0": 0, "load1": 1, "loadall": EVERY_READ}
_WORDS_IN_A_ROW = Type("fe")  # A record is read as one array: both coefficients in a row.
_MOST_TUNED = 5

Pair = tuple[Number, Number]


@dataclass(frozen=True)
class _Writer:
    """Writes the steps that the methods are made of."""

    code: WordProgram
    reduction: Reduction
    c: int

    @property
    def modulus(self) -> Modulus:
        return self.reduction.modulus

    def load(self, name: str) -> Pair:
        n, code = self.modulus.words, self.code
        words = [code.load_word(name, i) for i in range(2 * n)]
        largest = self.modulus.p - 1
        return number.bounded(code, words[:n], largest), number.bounded(code, words[n:], largest)

    def linear(self, *terms: tuple[int, Number]) -> Number:
        """Returns a number in the words of an element that is congruent to the sum of k x."""
        code, modulus = self.code, self.modulus
        sums = {True: number.ZERO, False: number.ZERO}
        for k, x in terms:
            sums[k > 0] = number.add_row(code, sums[k > 0], x, abs(k))
        plus, minus = sums[True], sums[False]
        enough = -(-minus.bound // modulus.p) * modulus.p
        if enough and plus.bound + enough >= modulus.radix:
            plus, minus = modulus.canonical(code, plus), modulus.canonical(code, minus)
            return modulus.difference(code, plus, minus)
        total = number.sub(code, number.add(code, plus, number.constant(code, enough)), minus)
        return total if total.bound < modulus.radix else modulus.canonical(code, total)

    def reduced(self, products: Sequence[Pair], start: Number = number.ZERO) -> Number:
        """Returns the reduction of `start` plus the sum of the products."""
        code, reduction = self.code, self.reduction
        if isinstance(reduction, Montgomery) and reduction.interleaved:
            return reduction.sum_of_products(code, products, start)
        for x, y in products:
            start = number.add(code, start, _PRODUCT.multiply(code, x, y))
        return reduction.reduce(code, start)


def _four_products(writer: _Writer) -> Pair:
    """Returns each coefficient as a sum of two products (Longa, 2023)."""
    (a0, a1), (b0, b1) = writer.load("a"), writer.load("b")
    low = writer.reduced([(a0, b0), (a1, writer.linear((writer.c, b1)))])
    return low, writer.reduced([(a0, b1), (a1, b0)])


def _shared_product(writer: _Writer) -> Pair:
    """Returns (k + b0 (a0 - a1)) + (k + b1 (a0 - c a1)) z, for k = a1 (b0 + c b1).

    These are three products like Karatsuba's, but every subtraction is of single length, and k is
    where both sums start.
    """
    (a0, a1), (b0, b1), c = writer.load("a"), writer.load("b"), writer.c
    shared = _PRODUCT.multiply(writer.code, a1, writer.linear((1, b0), (c, b1)))
    factors = writer.linear((1, a0), (-1, a1)), writer.linear((1, a0), (-c, a1))
    return writer.reduced([(b0, factors[0])], shared), writer.reduced([(b1, factors[1])], shared)


def _karatsuba(writer: _Writer) -> Pair:
    """Returns (a0 b0 + c a1 b1) + ((a0 + a1)(b0 + b1) - a0 b0 - a1 b1) z."""
    (a0, a1), (b0, b1), code, p = writer.load("a"), writer.load("b"), writer.code, writer.modulus.p
    low, high = _PRODUCT.multiply(code, a0, b0), _PRODUCT.multiply(code, a1, b1)
    middle = _PRODUCT.multiply(code, number.add(code, a0, a1), number.add(code, b0, b1))
    middle = number.sub(code, number.sub(code, middle, low), high, 2 * (p - 1) ** 2)
    z_coefficient = writer.reduction.reduce(code, middle)
    high = number.add_row(code, number.ZERO, high, abs(writer.c))
    if writer.c > 0:
        total = number.add(code, low, high)
    else:
        # A multiple of p whose low words are zero costs no additions there.
        step = p << (high.bound // p).bit_length()
        multiple = number.constant(code, max(step, p * writer.modulus.radix))
        total = number.bounded(
            code, number.sub_modulo(code, low, high, multiple), multiple.bound - 1
        )
    return writer.reduction.reduce(code, total), z_coefficient


def _complex_square(writer: _Writer) -> Pair:
    """Returns ((a0 + a1)(a0 + c a1) - (1 + c) a0 a1) + 2 a0 a1 z, by two products."""
    (a0, a1), c, code, modulus = writer.load("a"), writer.c, writer.code, writer.modulus
    factors = writer.linear((1, a0), (1, a1)), writer.linear((1, a0), (c, a1))
    if c == -1:
        twice = writer.linear((1, a0), (1, a0))
        return writer.reduced([factors]), writer.reduced([(a1, twice)])
    mixed, cross = writer.reduced([factors]), writer.reduced([(a0, a1)])
    low, high = writer.linear((1, mixed), (-1 - c, cross)), writer.linear((1, cross), (1, cross))
    return modulus.canonical(code, low), modulus.canonical(code, high)


_METHODS: dict[str, dict[str, Callable[[_Writer], Pair]]] = {
    "mul": {"shared": _shared_product, "karatsuba": _karatsuba, "four": _four_products},
    "sqr": {"complex": _complex_square},
}


@dataclass(frozen=True)
class Form:
    """A form is one way to write `function`, which is mul or sqr."""

    target: targets.Target
    c: int
    function: str
    method: str
    reduction: Reduction
    staging: str

    @property
    def name(self) -> str:
        return f"{self.method}-{self.reduction.name}-{self.staging}"

    @cached_property
    def code(self) -> WordProgram:
        code, n = self.target.program(), self.reduction.modulus.words
        code.staged_reads = _STAGINGS[self.staging]
        low, high = _METHODS[self.function][self.method](_Writer(code, self.reduction, self.c))
        code.store("r", low.padded(n) + high.padded(n))
        return code

    @cached_property
    def cost(self) -> float:
        return self.target.estimate(self.code)

    def stagings(self) -> list["Form"]:
        return [replace(self, staging=staging) for staging in _STAGINGS]

    def as_function(self) -> Function:
        declared = OPERATIONS[self.function]
        outputs = dict.fromkeys(declared.outputs, _WORDS_IN_A_ROW)
        inputs = dict.fromkeys(declared.inputs, _WORDS_IN_A_ROW)
        body, target = self.code, self.target.name
        return replace(declared, outputs=outputs, inputs=inputs, calls=(), body=body, target=target)


def _staging(function: str, held: Representation) -> str:
    """Returns the staging that was fastest on a Zen 3, at 4 and at 6 words."""
    return "load1" if function == "sqr" and held.limbs <= 4 else "loadall"


def forms(tower: Tower, machine: Machine) -> dict[str, list[Form]]:
    """Returns the forms of mul and of sqr, or nothing without what NEEDS lists."""
    held = tower.base.representation
    target = targets.assembly(machine, held.radix_bits) if machine.arch == "x86_64" else None
    if not target or held.limbs not in _WORDS or not tower.has_small_constant:
        return {}
    # Only these two kinds of reduction take a number of any size.
    usable = [
        reduction
        for reduction in reductions.candidates(None, Modulus(tower.p, held.radix_bits), True)
        if type(reduction) in (Fold, Montgomery) and reduction.factor == held.factor
    ]
    found = {
        function: [
            Form(
                target, tower.signed_constant, function, method, reduction, _staging(function, held)
            )
            for method in methods
            for reduction in usable
            if not (method == "karatsuba" and reduction.interleaved)
        ]
        for function, methods in _METHODS.items()
    }
    return found if usable else {}


def leading(listed: Sequence[Form]) -> list[Form]:
    """Returns the forms that are worth timing: the cheapest few, in each staging."""
    cheapest = sorted(listed, key=lambda form: form.cost)[:_MOST_TUNED]
    return [staged for form in cheapest for staged in form.stagings()]


def choose(listed: Sequence[Form], token: str | None) -> Form:
    """Returns the form that the token names, or else the cheapest."""
    if token is None:
        return min(listed, key=lambda form: form.cost)
    name = token.partition("=")[2]
    for form in (staged for each in listed for staged in each.stagings()):
        if form.name == name:
            return form
    known = ", ".join(form.name for form in listed[:3])
    raise UnsupportedError(f"{listed[0].function} has no form {name} here; some are {known}")
