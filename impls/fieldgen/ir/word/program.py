"""Defines a straight-line program of word operations, each of whose results has a known bound.

Algorithms emit into a WordProgram; targets print it; `interpret` runs it.
A constant is a plain int. Operations on constants are folded, and so is a carry that the bounds
show to be zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from fieldgen.ir.word.vector_fold import VectorFold

Kind = Literal[
    "load", "argument", "store", "return", "note", "assume", "deduce",
    "add", "sub", "mul", "mul_low", "mul_add", "accumulate", "clmul",
    "and", "or", "xor", "shl", "shr", "funnel", "mask", "select",
    "acc_add", "acc_add_product", "acc_add_product_twice", "acc_add_carryless",
    "acc_set_product", "acc_set_carryless", "acc_shift_out", "acc_read",
]  # fmt: skip

ON_ACCUMULATOR = frozenset(kind for kind in get_args(Kind) if kind.startswith("acc_"))
EFFECTS = {"store", "return", "note"} | ON_ACCUMULATOR - {"acc_read"}
EVERY_READ = 1 << 30


@dataclass(eq=False, slots=True)
class Word:
    """A word is the result of one operation.

    `derived` is the bound that follows from the operands of its operation. `bound` starts there,
    and is lowered by the `assume` and `deduce` operations that name the word.
    """

    index: int
    derived: int
    bound: int


Value = Word | int
Words = Sequence[Value]


@dataclass(eq=False, slots=True)
class Op:
    """An operation makes its `results` from its `args`.

    `text` is the name of an array or an argument, or a note. `count` is an index or a shift
    distance. `limit` bounds the `args` of an `assume` or a `deduce`, read as one number, or the
    accumulator after an operation that changes it.
    """

    kind: Kind
    results: tuple[Word, ...]
    args: tuple[Value, ...]
    text: str = ""
    count: int = 0
    limit: int = 0


def bound(value: Value) -> int:
    return value if isinstance(value, int) else value.bound


def _smeared(limit: int) -> int:
    """Returns ones in every bit that a number up to `limit` may have set."""
    return (1 << limit.bit_length()) - 1


class WordProgram:
    """Builds a program, one operation at a time.

    `carry_flags` says that the target has an add with carry, which some algorithms prefer.
    `wide_core` says that chains of dependent operations limit it more than their number does.
    `staged_reads` is advice to a target with memory operands: so many of the products that read a
    word should load it first, since a word that was just stored arrives sooner that way.
    A `vector_fold` is a second output, which only the x86-64 target prints.
    """

    def __init__(self, word_bits: int, carry_flags: bool = False, wide_core: bool = False) -> None:
        self.word_bits = word_bits
        self.carry_flags = carry_flags
        self.wide_core = wide_core
        self.ones = (1 << word_bits) - 1
        self.staged_reads = 2
        self.vector_fold: VectorFold | None = None
        self.ops: list[Op] = []
        self.separate: set[str] = set()
        self.folds: list[Words] = []  # what each fold of a reduction brings down, for mutation
        self._words = 0

    def emit(
        self, kind: Kind, args: Words, bounds: Sequence[int], text: str = "", count: int = 0
    ) -> list[Value]:
        """Appends an operation, and returns its results, which have the given derived bounds."""
        ones = self.ones
        results = tuple(Word(i, b := min(x, ones), b) for i, x in enumerate(bounds, self._words))
        self._words += len(results)
        self.ops.append(Op(kind, results, tuple(args), text, count))
        return [word if word.bound else 0 for word in results]

    def live_ops(self) -> list[Op]:
        """Returns the effects and all that they depend on, which is no `assume` or `deduce`."""
        needed: set[Value] = set()
        live = []
        for op in reversed(self.ops):
            if op.kind in EFFECTS or not needed.isdisjoint(op.results):
                needed.update(op.args)
                live.append(op)
        return live[::-1]

    # ---- In and out ----

    def load_word(self, array: str, index: int) -> Value:
        """Returns one word of an array."""
        return self.emit("load", (), [self.ones], array, index)[0]

    def load(self, array: str, count: int, limit: int | None = None) -> list[Value]:
        """Returns the words, lowest first, of a number that is assumed not to exceed `limit`."""
        words = [self.load_word(array, i) for i in range(count)]
        return words if limit is None else self.restrict(words, limit)

    def argument(self, name: str, limit: int | None = None) -> Value:
        """Returns a parameter of one word, which is assumed not to exceed `limit`."""
        word = self.emit("argument", (), [self.ones], name)[0]
        return word if limit is None else self.narrow(word, limit)

    def store(self, array: str, words: Words, start: int = 0, separate: bool = False) -> None:
        """Stores the words. Two arrays are the same or disjoint; a `separate` one is disjoint."""
        if separate:
            self.separate.add(array)
        for i, word in enumerate(words, start):
            self.emit("store", (word,), (), array, i)

    def give(self, value: Value) -> None:
        """Makes the value the function's result, as an int."""
        self.emit("return", (value,), ())

    def note(self, text: str) -> None:
        """Adds a comment on the operations that follow."""
        self.emit("note", (), (), text)

    # ---- Bounds ----

    def restrict(self, words: Words, limit: int, kind: Kind = "assume") -> list[Value]:
        """Returns the words, having recorded that the number they spell does not exceed `limit`.

        An `assume` is the algorithm's claim. A `deduce` follows from the bounds of whole numbers
        by interval arithmetic. Either way a word that must be zero comes back as the constant 0.
        """
        self.ops.append(Op(kind, (), tuple(words), limit=limit))
        kept = []
        for i, word in enumerate(words):
            if isinstance(word, Word):
                word.bound = min(word.bound, limit >> i * self.word_bits)
            kept.append(word if bound(word) else 0)
        return kept

    def narrow(self, value: Value, limit: int, kind: Kind = "assume") -> Value:
        """Returns one word, restricted to `limit`. A limit of 0 drops a carry."""
        if limit < bound(value):
            return self.restrict([value], limit, kind)[0]
        return value if bound(value) else 0

    # ---- Integers ----

    def add(self, a: Value, b: Value, carry: Value = 0) -> tuple[Value, Value]:
        """Returns the sum and the carry out. The carry in is 0 or 1."""
        total = bound(a) + bound(b) + bound(carry)
        terms = [term for term in (a, b, carry) if bound(term)]
        if all(isinstance(term, int) for term in terms):
            return total & self.ones, total >> self.word_bits
        if len(terms) == 1:
            return terms[0], 0
        low, high = self.emit("add", (a, b, carry), [total, total >> self.word_bits])
        return low, high

    def sub(self, a: Value, b: Value, borrow: Value = 0) -> tuple[Value, Value]:
        """Returns the difference and the borrow out. The borrow in is 0 or 1."""
        if isinstance(a, int) and isinstance(b, int) and isinstance(borrow, int):
            return (a - b - borrow) & self.ones, int(a < b + borrow)
        if not bound(b) and not bound(borrow):
            return a, 0
        safe = isinstance(a, int) and a >= bound(b) + bound(borrow)
        low, high = self.emit("sub", (a, b, borrow), [bound(a), 0] if safe else [self.ones, 1])
        return low, high

    def mul(self, a: Value, b: Value) -> tuple[Value, Value]:
        """Returns the product's low and high words. `b` is the factor that a row shares."""
        total = bound(a) * bound(b)
        if not total or (isinstance(a, int) and isinstance(b, int)):
            return total & self.ones, total >> self.word_bits
        for factor, other in ((a, b), (b, a)):
            if isinstance(factor, int) and factor.bit_count() == 1:
                distance = factor.bit_length() - 1
                return self.shl(other, distance), self.shr(other, self.word_bits - distance)
        if total <= self.ones:
            return self.mul_low(a, b), 0
        low, high = self.emit("mul", (a, b), [total, total >> self.word_bits])
        return low, high

    def mul_low(self, a: Value, b: Value) -> Value:
        if isinstance(a, int):
            a, b = b, a
        if isinstance(a, int) or not bound(b):
            return bound(a) * bound(b) & self.ones
        if isinstance(b, int) and b.bit_count() == 1:
            return self.shl(a, b.bit_length() - 1)
        if b == self.ones:
            return self.sub(0, a)[0]
        return self.emit("mul_low", (a, b), [bound(a) * bound(b)])[0]

    def mul_add(self, a: Value, b: Value, c: Value, d: Value = 0) -> tuple[Value, Value]:
        """Returns the low and high words of ab + c + d, which always fits two words."""
        total = bound(a) * bound(b) + bound(c) + bound(d)
        trivial = any(isinstance(x, int) and x.bit_count() <= 1 for x in (a, b))
        if not trivial and not self.carry_flags and total > self.ones:
            low, high = self.emit("mul_add", (a, b, c, d), [total, total >> self.word_bits])
            return low, high
        low, high = self.mul(a, b)
        for term in (c, d):
            low, carry = self.add(low, term)
            high, _ = self.add(high, 0, carry)
        return low, self.narrow(high, total >> self.word_bits, "deduce")

    def accumulate(self, low: Value, high: Value, term: Value) -> tuple[Value, Value]:
        """Returns the double word (low, high) plus one word, wrapping around."""
        total = (bound(high) << self.word_bits) + bound(low) + bound(term)
        if self.carry_flags or total <= self.ones or not bound(low) or not bound(term):
            low, carry = self.add(low, term)
            return low, self.add(high, 0, carry)[0]
        low, high = self.emit("accumulate", (low, high, term), [total, total >> self.word_bits])
        return low, high

    # ---- Bits ----

    def clmul(self, a: Value, b: Value) -> tuple[Value, Value]:
        """Returns the low and high words of the carry-less product."""
        if not bound(a) or not bound(b):
            return 0, 0
        total = (1 << (bound(a).bit_length() + bound(b).bit_length() - 1)) - 1
        low, high = self.emit("clmul", (a, b), [total, total >> self.word_bits])
        return low, high

    def and_(self, a: Value, b: Value) -> Value:
        if isinstance(a, int):
            a, b = b, a
        if isinstance(b, int):
            possible = _smeared(bound(a))
            if isinstance(a, int) or not possible & b:
                return bound(a) & b
            if possible & b == possible:
                return a
        return self.emit("and", (a, b), [min(bound(a), bound(b))])[0]

    def or_(self, a: Value, b: Value) -> Value:
        if isinstance(a, int) and isinstance(b, int):
            return a | b
        return self._merge("or", a, b)

    def xor(self, a: Value, b: Value) -> Value:
        if isinstance(a, int) and isinstance(b, int):
            return a ^ b
        return self._merge("xor", a, b)

    def _merge(self, kind: Kind, a: Value, b: Value) -> Value:
        if not bound(a) or not bound(b):
            return a if bound(a) else b
        return self.emit(kind, (a, b), [_smeared(bound(a) | bound(b))])[0]

    def shl(self, a: Value, distance: int) -> Value:
        if isinstance(a, int) or distance >= self.word_bits:
            return (bound(a) << distance) & self.ones
        if not distance:
            return a
        limit = min(a.bound, self.ones >> distance) << distance
        return self.emit("shl", (a,), [limit], count=distance)[0]

    def shr(self, a: Value, distance: int) -> Value:
        if isinstance(a, int) or not a.bound >> distance:
            return bound(a) >> distance
        return self.emit("shr", (a,), [a.bound >> distance], count=distance)[0] if distance else a

    def funnel(self, low: Value, high: Value, distance: int) -> Value:
        """Returns the low word of (high, low) >> distance, for a distance of less than a word."""
        if not distance or isinstance(low, int) or isinstance(high, int):
            return self.or_(self.shr(low, distance), self.shl(high, self.word_bits - distance))
        limit = (high.bound << self.word_bits | low.bound) >> distance
        return self.emit("funnel", (low, high), [limit], count=distance)[0]

    def mask(self, bit: Value) -> Value:
        """Returns all ones if the bit is 1, else 0, in a way that no compiler makes a branch."""
        if isinstance(bit, int):
            return bit * self.ones
        return self.emit("mask", (bit,), [self.ones])[0]

    def select(self, bit: Value, if_zero: Words, if_one: Words) -> list[Value]:
        """Returns one of two lists of words, without a branch."""
        if isinstance(bit, int):
            return list(if_one if bit else if_zero)
        return [
            a if a == b else self.emit("select", (bit, a, b), [max(bound(a), bound(b))])[0]
            for a, b in zip(if_zero, if_one, strict=True)
        ]

    def is_zero(self, words: Words) -> Value:
        """Returns 1 if all the words are zero, else 0."""
        merged: Value = 0
        for word in words:
            merged = self.or_(merged, word)
        return self.sub(merged, 1)[1]
