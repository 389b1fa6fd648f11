"""Makes the functions of a prime field, and writes those that need no product."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from fieldgen.fields.field import OPERATIONS
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.reductions import fold
from fieldgen.ir.function import Function, Part, Template, written_in
from fieldgen.ir.word import Number, WordProgram, number
from fieldgen.targets import Target

Emitter = Callable[[WordProgram], Number]


@dataclass(frozen=True)
class Kernels:
    """Comparisons are written for the `portable` target, and all else for `target`."""

    modulus: Modulus
    target: Target
    portable: Target

    def program(self, emit: Emitter, wide: bool = False, separate: bool = False) -> WordProgram:
        """Returns a program that stores the emitted number in r, an element or a wide value."""
        code = self.target.program()
        count = self.modulus.wide_words if wide else self.modulus.words
        code.store("r", emit(code).padded(count), separate=separate)
        return code

    def cheapest(self, emitters: Iterable[Emitter]) -> WordProgram:
        programs = [*map(self.program, emitters)]
        return min(programs, key=self.target.estimate) if programs[1:] else programs[0]

    def declared(self, operation: str | Function) -> Function:
        """Returns a helper as it is, or the named operation with what a prime field promises."""
        if isinstance(operation, Function):
            return operation
        function, bits = OPERATIONS[operation], self.modulus.bits
        summary = function.summary
        if operation in ("imul", "isqr"):
            summary = summary.removesuffix(".") + ": at most (p - 1)^2."
            function = replace(function, ensures={"r": (self.modulus.limit - 1) ** 2})
        elif operation in ("wide_add", "wide_sub"):
            summary = summary.replace(", unreduced", f" mod p 2^{bits}")
        return replace(function, summary=f"{summary} Constant time.")

    def function(
        self, operation: str | Function, code: WordProgram, target: Target | None = None
    ) -> Function:
        target = target or self.target
        return replace(self.declared(operation), body=code, calls=(), target=target.name)

    def template(self, name: str, /, *operations: str | Function, **values: object) -> list[Part]:
        """Returns a template and the operations that it defines. N is the number of words."""
        common = {"modulus": self.modulus, "p": self.modulus.p, "N": self.modulus.words}
        return written_in(Template(name, common | values), [*map(self.declared, operations)])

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


def sums(kernels: Kernels) -> list[Part]:
    """Returns add and sub."""
    modulus = kernels.modulus
    ways = [_sum_then_choose]
    if not modulus.array and fold.offset(modulus) == 1:
        ways.append(_mersenne_sum)
    add = kernels.cheapest(partial(emit, kernels) for emit in ways)
    sub = kernels.program(lambda code: modulus.difference(code, *kernels.operands(code)))
    return [kernels.function("add", add), kernels.function("sub", sub)]


def linear(kernels: Kernels) -> list[Function]:
    """Returns select, neg and half."""
    modulus = kernels.modulus
    emitters: dict[str, Emitter] = {
        "select": partial(_choice, kernels),
        "neg": lambda code: modulus.difference(code, number.ZERO, modulus.element(code, "a")),
        "half": lambda code: modulus.half(code, modulus.element(code, "a")),
    }
    return [kernels.function(name, kernels.program(emit)) for name, emit in emitters.items()]


def wide_sums(kernels: Kernels) -> list[Function]:
    return [
        kernels.function(name, kernels.program(partial(emit, kernels.modulus), wide=True))
        for name, emit in (("wide_add", _wide_sum), ("wide_sub", _wide_difference))
    ]


def small_multiple(kernels: Kernels) -> list[Function]:
    """Returns mul_small where folding makes it much cheaper than a product, and else nothing."""
    modulus = kernels.modulus
    if modulus.array or modulus.words < 2 or fold.offset(modulus) >> modulus.word_bits:
        return []

    def multiple(biased: bool, code: WordProgram) -> Number:
        a, k = modulus.element(code, "a"), code.argument("k", (1 << 32) - 1)
        product = number.add_row(code, number.ZERO, a, k)
        return fold.Fold(modulus, biased=biased).reduce(code, product)

    ways = (partial(multiple, biased) for biased in (False, True))
    return [kernels.function("mul_small", kernels.cheapest(ways))] if fold.applies(modulus) else []


def comparisons(kernels: Kernels) -> list[Function]:
    is_zero, equal = kernels.portable.program(), kernels.portable.program()
    is_zero.give(is_zero.is_zero(kernels.modulus.element(is_zero, "a").words))
    a, b = kernels.operands(equal)
    equal.give(equal.is_zero([equal.xor(x, y) for x, y in zip(a.words, b.words, strict=True)]))
    programs = {"is_zero": is_zero, "equal": equal}
    return [kernels.function(name, code, kernels.portable) for name, code in programs.items()]
