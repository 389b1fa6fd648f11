"""The prime as the algorithms see it, and the arithmetic that needs no reduction algorithm."""

from dataclasses import dataclass

from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import Value, WordProgram


@dataclass(frozen=True)
class Modulus:
    """With `array`, the code reads the modulus from there, followed by -1/p mod 2^word_bits.

    Programs then rely on nothing but the word count.
    """

    p: int
    word_bits: int
    array: str = ""

    @property
    def words(self) -> int:
        return number.word_count(self.p, self.word_bits)

    @property
    def limit(self) -> int:
        """The largest modulus that the code must serve."""
        return (1 << (self.words * self.word_bits)) - 1 if self.array else self.p

    @property
    def bits(self) -> int:
        return self.limit.bit_length()

    @property
    def wide_limit(self) -> int:
        """The largest wide value: they are kept below p 2^bits."""
        return (self.limit << self.bits) - 1

    @property
    def wide_words(self) -> int:
        return number.word_count(self.wide_limit, self.word_bits)

    def value(self, code: WordProgram, shift: int = 0) -> Number:
        """p 2^shift."""
        if self.array:
            return number.shift_left(code, number.load(code, self.array, self.limit), shift)
        return number.constant(code, self.p << shift)

    def element(self, code: WordProgram, name: str) -> Number:
        return number.load(code, f"{name}->w", self.limit - 1)

    def wide(self, code: WordProgram, name: str) -> Number:
        return number.load(code, f"{name}->w", self.wide_limit)

    def subtract_if_possible(self, code: WordProgram, x: Number, shift: int = 0) -> Number:
        """x - p 2^shift unless that is negative, else x."""
        multiple = self.value(code, shift)
        limit = max(multiple.bound - 1, x.bound - multiple.bound)
        count = number.word_count(limit, self.word_bits)
        difference, borrow = number.sub_words(code, x.words, multiple.padded(len(x)))
        chosen = code.select(borrow, difference[:count], x.padded(count))
        return number.bounded(code, chosen, limit)

    def canonical(self, code: WordProgram, x: Number) -> Number:
        """x mod p, for x below a small multiple of p."""
        while x.bound >= self.limit:
            shift = (x.bound // self.limit).bit_length() - 1
            code.note(f"subtract {2**shift if shift else ''}p unless that borrows")
            x = self.subtract_if_possible(code, x, shift)
        return x

    def difference(self, code: WordProgram, x: Number, y: Number, shift: int = 0) -> Number:
        """x - y mod p 2^shift, for x and y below that."""
        multiple = self.value(code, shift)
        words, borrow = number.sub_words(code, x.padded(len(multiple)), y.padded(len(multiple)))
        addend: list[Value] = number.masked(code, multiple.words, borrow)
        return number.bounded(code, number.add_words(code, words, addend), multiple.bound - 1)
