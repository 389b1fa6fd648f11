"""Writes mul and sqr so that AVX2 does most of Montgomery's reduction, beside the scalar products.

A sum of products t has 2n words, of which n steps would clear the lower half. Here each of the
lowest n - 1 words is cut into three pieces. A piece at bit i stands for itself times the constant
2^(i - 64 (n - 1)) mod p, so the sum of those products, plus the upper words of t, is congruent to
t / 2^(64 (n - 1)). The products wait for nothing but their piece, and take units that the scalar
code leaves idle. One ordinary step then divides by the last 2^64.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from fieldgen import targets
from fieldgen.fields.field import OPERATIONS
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.quadratic.methods import STAGINGS, WORDS_IN_A_ROW, Writer
from fieldgen.ir.function import Function, Part, Template, written_in
from fieldgen.ir.types import WORDS, Type
from fieldgen.ir.word import Number, WordProgram, number
from fieldgen.ir.word.vector_fold import PIECE_STARTS, VectorFold
from fieldgen.spec import Machine
from fieldgen.targets import cores

_LEAST_WORDS = 4  # With fewer, the form was measured to gain nothing.
_COEFFICIENT = Type("fp_fe", kind="number")


def applies(modulus: Modulus, factor: int, machine: Machine) -> bool:
    """Returns whether the form can be used. With 4p < R every sum of products has 2n words."""
    is_montgomery = modulus.word_bits == 64 and factor == modulus.radix
    has_room = modulus.words >= _LEAST_WORDS and 4 * modulus.p < modulus.radix
    return is_montgomery and has_room and "avx2" in machine.features


def is_known_to_pay(machine: Machine) -> bool:
    """Returns whether the CPU is like the Zen 3 on which the form was timed."""
    return machine.features >= cores.ZEN_3_FEATURES and not machine.features >= cores.ZEN_5_FEATURES


@dataclass(frozen=True)
class VectorForm:
    """This is `function`, which is mul or, for c = -1, sqr."""

    target: targets.Target
    modulus: Modulus
    c: int
    function: str
    staging: str = "load1"

    @property
    def name(self) -> str:
        return f"{'shared' if self.function == 'mul' else 'complex'}-avx2-{self.staging}"

    @cached_property
    def cost(self) -> float:
        finish = self.finish()
        programs = [f.word_program for f in (*self._sums, finish, finish) if f.word_program]
        in_vectors = 2 * sum(self._fold.counts.values())
        return sum(map(self.target.estimate, programs)) + cores.VECTOR_ALONGSIDE * in_vectors

    def stagings(self) -> list["VectorForm"]:
        return [replace(self, staging=staging) for staging in STAGINGS]

    def parts(self) -> list[Part]:
        """Returns the function and its own helpers. It also needs `finish`."""
        sizes = {"N": self.modulus.words, "folded_words": self._fold.output_words}
        template = Template("quadratic/by_vectors", {"name": self.function, **sizes})
        function = replace(OPERATIONS[self.function], calls=(), flatten=True, clang_calls=True)
        return [*self._sums, *written_in(template, [function])]

    @cached_property
    def _fold(self) -> VectorFold:
        count = self.modulus.words - 1
        starts = (64 * (word - count) + start for word in range(count) for start in PIECE_STARTS)
        return VectorFold(tuple(pow(2, start, self.modulus.p) for start in starts), "folded")

    @property
    def _sum_limit(self) -> int:
        """Returns a bound on either coefficient's sum, whose factors are below p and below R."""
        p = self.modulus.p
        return min(2 * (abs(self.c) + 1) * p * p, 2 * p * self.modulus.radix)

    def _program(self) -> WordProgram:
        code = self.target.program()
        code.staged_reads = STAGINGS[self.staging]
        return code

    def finish(self) -> Function:
        """Returns the end of the reduction, which mul and sqr share."""
        modulus, n, code = self.modulus, self.modulus.words, self._program()
        t = number.load(code, "t", self._sum_limit)
        folded = [code.load_word("folded", i) for i in range(2 * n)]
        total = number.shift_right(code, t, 64 * (n - 1))
        limit = total.bound + self._fold.limit
        total = number.add(code, total, number.bounded(code, folded[::2]))
        carries = [code.narrow(word, (1 << 32) - 1) for word in folded[1::2]]
        total = number.add(code, total, number.bounded(code, [0, *carries]))
        total = Montgomery(modulus).step(code, number.bounded(code, total.words, limit), 1)
        code.store("r", modulus.canonical(code, total).padded(n), separate=True)
        summary = "r = t / R mod p, where the words of t below the middle one have been folded."
        inputs = {"t": WORDS, "folded": WORDS}
        return Function(
            "finish_reduction", summary, {"r": _COEFFICIENT}, inputs,
            requires={"t": self._sum_limit}, body=code, target=self.target.name,
        )  # fmt: skip

    def _kernel(
        self, name: str, summary: str, emit: Callable[[Writer], Number], *more: str
    ) -> Function:
        code = self._program()
        result = emit(Writer(code, Montgomery(self.modulus), self.c))
        assert result.bound <= self._sum_limit
        outputs, summary = {"r": WORDS}, f"r = {summary}, unreduced."
        if name != "shared":
            code.vector_fold, outputs["folded"] = self._fold, WORDS
            summary += " AVX2 folds its low words meanwhile."
        code.store("r", result.padded(2 * self.modulus.words), separate=True)
        inputs = dict.fromkeys(OPERATIONS[self.function].inputs, WORDS_IN_A_ROW)
        return Function(
            f"{self.function}_{name}", summary, outputs,
            inputs | dict.fromkeys(more, WORDS), ensures={"r": result.bound},
            body=code, target=self.target.name,
        )  # fmt: skip

    @cached_property
    def _sums(self) -> list[Function]:
        """Returns the functions that make each coefficient's sum, by the formulas of `methods`."""
        c = self.c

        def difference_of_squares(w: Writer) -> Number:
            a0, a1 = w.load("a")
            return w.unreduced(w.linear((1, a0), (1, a1)), w.linear((1, a0), (-1, a1)))

        def cross(w: Writer) -> Number:
            a0, a1 = w.load("a")
            return w.unreduced(a1, w.linear((1, a0), (1, a0)))

        if self.function == "sqr":
            low = self._kernel("low", "(a0 + a1)(a0 - a1)", difference_of_squares)
            return [low, self._kernel("high", "2 a0 a1", cross)]

        def shared(w: Writer) -> Number:
            b0, b1 = w.load("b")
            return w.unreduced(w.load("a")[1], w.linear((1, b0), (c, b1)))

        first = self._kernel("shared", "a1 (b0 + c b1)", shared)

        def completed(index: int, factor: int) -> Callable[[Writer], Number]:
            def emit(w: Writer) -> Number:
                (a0, a1), k = w.load("a"), number.load(w.code, "k", first.ensures["r"])
                return w.unreduced(w.load("b")[index], w.linear((1, a0), (factor, a1)), k)

            return emit

        low = self._kernel("low", "k + b0 (a0 - a1)", completed(0, -1), "k")
        return [first, low, self._kernel("high", "k + b1 (a0 - c a1)", completed(1, -c), "k")]
