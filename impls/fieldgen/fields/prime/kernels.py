"""Collects the bodies of a field's short functions, and writes those that need no product."""

from collections.abc import Callable, Iterable
from functools import partial

from fieldgen.fields.prime.modulus import Modulus
from fieldgen.fields.prime.reductions import fold
from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram
from fieldgen.targets import Target, cost

Formula = Callable[[WordProgram], Number]


class Kernels:
    """`bodies` and `programs` go by the function's name, without the prefix."""

    def __init__(self, modulus: Modulus, target: Target, portable: Target, prefix: str) -> None:
        self.modulus = modulus
        self.target = target
        self.portable = portable
        self.prefix = prefix
        self.bodies: dict[str, str] = {}
        self.programs: dict[str, WordProgram] = {}

    def program(self, formula: Formula, wide: bool = False, separate: bool = False) -> WordProgram:
        """Stores the formula's value in r, an element or a wide value."""
        code = self.target.program()
        count = self.modulus.wide_words if wide else self.modulus.words
        code.store("r->w", formula(code).padded(count), separate=separate)
        return code

    def define(self, name: str, code: WordProgram, target: Target | None = None) -> None:
        self.programs[name] = code
        self.bodies[name] = (target or self.target).body(code, self.prefix)

    def define_cheapest(self, name: str, formulas: Iterable[Formula]) -> None:
        self.define(name, min(map(self.program, formulas), key=cost.estimate))

    def operands(self, code: WordProgram) -> tuple[Number, Number]:
        return self.modulus.element(code, "a"), self.modulus.element(code, "b")


def _sum_then_choose(kernels: Kernels, code: WordProgram) -> Number:
    return kernels.modulus.canonical(code, number.add(code, *kernels.operands(code)))


def _mersenne_sum(kernels: Kernels, code: WordProgram) -> Number:
    return fold.settle(code, kernels.modulus, *kernels.operands(code), carry=1)


def _wide_sum(modulus: Modulus, code: WordProgram) -> Number:
    total = number.add(code, modulus.wide(code, "a"), modulus.wide(code, "b"))
    return modulus.subtract_if_possible(code, total, modulus.bits)


def _wide_difference(modulus: Modulus, code: WordProgram) -> Number:
    return modulus.difference(code, modulus.wide(code, "a"), modulus.wide(code, "b"), modulus.bits)


def _choice(kernels: Kernels, code: WordProgram) -> Number:
    a, b = kernels.operands(code)
    return number.bounded(code, code.select(code.argument("take_b", 1), a.words, b.words))


def define_sums(kernels: Kernels) -> None:
    modulus = kernels.modulus
    sums = [_sum_then_choose]
    if not modulus.array and fold.offset(modulus) == 1:
        sums.append(_mersenne_sum)
    kernels.define_cheapest("add", (partial(formula, kernels) for formula in sums))
    difference = kernels.program(lambda code: modulus.difference(code, *kernels.operands(code)))
    kernels.define("sub", difference)


def define_linear(kernels: Kernels) -> None:
    modulus = kernels.modulus
    elements: dict[str, Formula] = {
        "neg": lambda code: modulus.difference(code, number.ZERO, modulus.element(code, "a")),
        "half": lambda code: modulus.half(code, modulus.element(code, "a")),
        "select": partial(_choice, kernels),
    }
    for name, formula in elements.items():
        kernels.define(name, kernels.program(formula))
    kernels.define("wide_add", kernels.program(partial(_wide_sum, modulus), wide=True))
    kernels.define("wide_sub", kernels.program(partial(_wide_difference, modulus), wide=True))


def define_small_multiple(kernels: Kernels) -> None:
    """Only where folding makes it much cheaper than a product. It suits any representation."""
    modulus = kernels.modulus
    if modulus.array or modulus.words < 2 or fold.offset(modulus) >> modulus.word_bits:
        return

    def multiple(biased: bool, code: WordProgram) -> Number:
        a, k = modulus.element(code, "a"), code.argument("k", (1 << 32) - 1)
        return fold.Fold(modulus, biased=biased).reduce(
            code, number.add_row(code, number.ZERO, a, k)
        )

    if fold.applies(modulus):
        kernels.define_cheapest("mul_small", (partial(multiple, end) for end in (False, True)))


def define_comparisons(kernels: Kernels) -> None:
    code = kernels.portable.program()
    code.give(code.is_zero(kernels.modulus.element(code, "a").words))
    kernels.define("is_zero", code, kernels.portable)
    code = kernels.portable.program()
    a, b = kernels.operands(code)
    code.give(code.is_zero([code.xor(x, y) for x, y in zip(a.words, b.words, strict=True)]))
    kernels.define("equal", code, kernels.portable)
