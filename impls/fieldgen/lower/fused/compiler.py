"""Turns the steps of a formula into word operations."""

from fieldgen.ir.formula.program import FormulaProgram, Place
from fieldgen.ir.formula.value import WIDE, Expr
from fieldgen.ir.types import FLAG
from fieldgen.ir.word import Number, WordProgram, number
from fieldgen.lower.fused.loose import PRODUCT, Loose

_PRODUCTS = ("mul", "sqr", "imul", "isqr", "mul_small")


class FormulaCompiler:
    """Each operand is one array of words: its members in a row."""

    def __init__(self, program: FormulaProgram, loose: Loose, code: WordProgram) -> None:
        self.program, self.loose, self.code = program, loose, code
        self.words = loose.modulus.words
        self.numbers: dict[Expr, Number] = {}
        self.limits = self._limits()

    def run(self) -> WordProgram:
        for value, place in self.program.sources.items():
            self.numbers[value] = self._load(place)
        for step in self.program.steps:
            self.code.note(f"---- {step.op} ----")
            result = self._compute(step)
            if step.op not in WIDE and not self._only_added(step):
                result = self.loose.shrink(self.code, result, self.limits[step])
            self.numbers[step] = result
        for place, value in self.program.results.items():
            result = self.loose.shrink(self.code, self._read(value), self._limit_at(place))
            self.code.store(place.operand, result.padded(self.words), self._start(place))
        return self.code

    def _limit_at(self, place: Place) -> int:
        is_loose = place.operand in self.program.formula.loose
        return self.loose.term_limit if is_loose else self.loose.modulus.p - 1

    def _limits(self) -> dict[Expr, int]:
        """Returns, for each value, the least bound that any of its uses asks for."""
        limits: dict[Expr, int] = {}

        def ask(value: Expr, limit: int) -> None:
            limits[value] = min(limit, limits.get(value, limit))

        for place, value in self.program.results.items():
            ask(value, self._limit_at(place))
        for step in reversed(self.program.steps):
            for arg in step.args:
                limit = self.loose.sum_limit if arg.op in ("add", "sub") else self.loose.term_limit
                limit = self.loose.factor_limit if step.op in _PRODUCTS else limit
                ask(arg, limits[step] if step.op == "select" else limit)
        return limits

    def _only_added(self, value: Expr) -> bool:
        """Returns whether a small multiple is just a term, so that the sum is folded instead."""
        users = [step.op for step in self.program.steps if value in step.args]
        return value.op == "mul_small" and users == ["add"]

    def _start(self, place: Place) -> int:
        return self.words * place.shape.members.index(place.member) if place.member else 0

    def _load(self, place: Place) -> Number:
        code = self.code
        if place.shape == FLAG:
            return Number((code.argument(place.operand, 1),), 1)
        start = self._start(place)
        words = [code.load_word(place.operand, start + i) for i in range(self.words)]
        return number.bounded(code, words, self._limit_at(place))

    def _read(self, value: Expr) -> Number:
        if value.op in ("constant", "opaque"):
            held = value.number * self.loose.factor % self.loose.modulus.p
            return number.constant(self.code, held)
        return self.numbers[value]

    def _compute(self, step: Expr) -> Number:
        code, loose, limit = self.code, self.loose, self.limits[step]
        match step.op, [self._read(arg) for arg in step.args]:
            case "add" | "wide_add", [a, b]:
                return number.add(code, a, b)
            case "sub" | "wide_sub", [a, b]:
                return loose.subtract(code, a, b)
            case "neg", [a]:
                return loose.subtract(code, number.ZERO, a)
            case "half", [a]:
                return loose.modulus.half(code, a)
            case "mul" | "sqr", [a, *b]:
                return loose.product(code, step.op, a, b[0] if b else a, limit)
            case "mul_small", [a]:
                return number.add_row(code, number.ZERO, a, step.number)
            case "imul", [a, b]:
                return PRODUCT.multiply(code, a, b)
            case "isqr", [a]:
                return PRODUCT.square(code, a)
            case "reduce", [a]:
                return loose.reduce(code, a, limit)
            case "select", [a, b, flag]:
                chosen = code.select(flag.word(0), a.padded(self.words), b.padded(self.words))
                return number.bounded(code, chosen, max(a.bound, b.bound))
        raise ValueError(f"{step.op} cannot be fused")
