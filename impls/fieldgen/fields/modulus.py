"""Computes modulo one number in word programs, as far as that needs no reduction algorithm."""

from dataclasses import dataclass

from fieldgen.ir.word import Number, WordProgram, number


@dataclass(frozen=True)
class Modulus:
    """Describes the modulus p to the algorithms.

    With `array`, the code reads the modulus from there, followed by -1/p mod 2^word_bits. Programs
    then rely on nothing but the word count.
    """

    p: int
    word_bits: int
    array: str = ""

    @property
    def words(self) -> int:
        return number.word_count(self.p, self.word_bits)

    @property
    def radix(self) -> int:
        """Returns R, the least number that does not fit the words of an element."""
        return 1 << self.words * self.word_bits

    @property
    def limit(self) -> int:
        """Returns the largest modulus that the code must serve."""
        return self.radix - 1 if self.array else self.p

    @property
    def bits(self) -> int:
        return self.limit.bit_length()

    @property
    def wide_limit(self) -> int:
        """Returns the largest wide value: they are kept below p 2^bits."""
        return (self.limit << self.bits) - 1

    @property
    def wide_words(self) -> int:
        return number.word_count(self.wide_limit, self.word_bits)

    def value(self, code: WordProgram, shift: int = 0) -> Number:
        """Returns p 2^shift."""
        if self.array:
            return number.shift_left(code, number.load(code, self.array, self.limit), shift)
        return number.constant(code, self.p << shift)

    def element(self, code: WordProgram, name: str) -> Number:
        return number.load(code, name, self.limit - 1)

    def wide(self, code: WordProgram, name: str) -> Number:
        return number.load(code, name, self.wide_limit)

    def subtract_if_possible(self, code: WordProgram, x: Number, shift: int = 0) -> Number:
        """Returns x - m unless that is negative, else x, for m = p 2^shift.

        The first is at most x.bound - m. The second is chosen only when it is below m.
        """
        multiple = self.value(code, shift)
        limit = max(multiple.bound - 1, x.bound - multiple.bound)
        count = number.word_count(limit, self.word_bits)
        difference, borrow = number.sub_words(code, x.words, multiple.padded(len(x)))
        chosen = code.select(borrow, difference[:count], x.padded(count))
        return number.bounded(code, chosen, limit)

    def canonical(self, code: WordProgram, x: Number) -> Number:
        """Returns x mod p, for x below a small multiple of p. Each step halves that multiple."""
        while x.bound >= self.limit:
            shift = (x.bound // self.limit).bit_length() - 1
            code.note(f"subtract {2**shift if shift else ''}p unless that borrows")
            x = self.subtract_if_possible(code, x, shift)
        return x

    def difference(self, code: WordProgram, x: Number, y: Number, shift: int = 0) -> Number:
        """Returns x - y mod p 2^shift, for x and y below that."""
        multiple = self.value(code, shift)
        return number.bounded(code, number.sub_modulo(code, x, y, multiple), multiple.bound - 1)

    def half(self, code: WordProgram, x: Number) -> Number:
        """Returns a number that is congruent to x / 2, and is below p if x is."""
        addend = number.masked(code, self.value(code).words, code.and_(x.word(0), 1))
        return number.shift_right(code, number.add(code, x, number.bounded(code, addend)), 1)
