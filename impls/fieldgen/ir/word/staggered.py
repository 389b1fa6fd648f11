"""A sum of rows of products, held as two numbers whose double words are one word apart.

A GPU multiplies two words and adds a double word, with a carry in and out, in one instruction. In a
row of products every other one starts at an even place. Those do not overlap, so they enter one
number in a single chain of such instructions, and the rest enter the other number likewise.
"""

from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import Value, WordProgram, bound


class StaggeredSum:
    """The value is the sum of both `parts` and of `_carry`, and never exceeds `bound`.

    Part i takes the products that start at a place congruent to i modulo 2. No term is negative,
    so `bound` also holds for each part, and no carry leaves the highest place that it allows.
    """

    def __init__(self, code: WordProgram, start: Number = number.ZERO) -> None:
        self._code = code
        self._parts: list[dict[int, Value]] = [dict(enumerate(start.words)), {}]
        self._carry: dict[int, Value] = {}  # By its place. It waits for a chain that starts there.
        self.bound = start.bound

    def _add(self, part: dict[int, Value], place: int, term: Value, carry: Value) -> Value:
        """Returns the carry out."""
        code, width = self._code, self._code.word_bits
        word, carry = code.add(part.get(place, 0), term, carry)
        part[place] = code.narrow(word, self.bound >> place * width)
        return code.narrow(carry, self.bound >> (place + 1) * width)

    def _ripple(self, part: dict[int, Value], place: int, carry: Value) -> None:
        while bound(carry):
            carry = self._add(part, place, 0, carry)
            place += 1

    def _chain(self, start: int, terms: list[Value]) -> None:
        """Adds words from `start` on to the part whose double words begin there."""
        own, other = self._parts[start % 2], self._parts[1 - start % 2]
        while terms and not bound(terms[-1]):
            terms.pop()
        carry = self._carry.pop(start, 0) if terms else 0
        for place, term in enumerate(terms, start):
            carry = self._add(own, place, term, carry)
        end = start + len(terms)
        # A carry into the other part's top word leaves this part's next double word empty.
        is_top = not self.bound >> (end + 1) * self._code.word_bits
        self._ripple(other if is_top and end not in own and end in other else own, end, carry)

    def add_row(self, x: Number, factor: Value, offset: int = 0) -> None:
        """Adds x * factor, shifted up by `offset` words."""
        code = self._code
        self.bound += x.bound * bound(factor) << offset * code.word_bits
        # The chain that reaches the top word goes first, so that the other can end in that word.
        for first in ((len(x) - 1) % 2, len(x) % 2):
            halves = [half for word in x.words[first::2] for half in code.mul(word, factor)]
            self._chain(offset + first, halves)

    def low_word(self) -> Value:
        """Returns the lowest word of the sum, after gathering it in the first part."""
        even, odd = self._parts
        carry = self._add(even, 0, odd.pop(0, 0), self._carry.pop(0, 0))
        if bound(carry):
            self._carry[1] = carry
        return even[0]

    def shift_out(self) -> Value:
        """Returns the lowest word, and drops it from the sum."""
        word = self.low_word()

        def lowered(words: dict[int, Value]) -> dict[int, Value]:
            return {place - 1: word for place, word in words.items() if place}

        self._parts = [lowered(part) for part in reversed(self._parts)]
        self._carry = lowered(self._carry)
        self.bound >>= self._code.word_bits
        return word

    def merged(self) -> Number:
        """Returns the sum as one number."""
        count = number.word_count(self.bound, self._code.word_bits)
        words = [self.shift_out() for _ in range(count)] if (limit := self.bound) else []
        return number.bounded(self._code, words, limit)
