"""Puts the long accumulator of Großschädl and Savaş's MIPS32 extensions in a word program.

A program has one accumulator, which starts at zero. An algorithm that leaves it to another first
shifts everything out. Its bound is derived as a word's is, and must stay within its 72 bits.
"""

from fieldgen.ir.word.program import Kind, Value, WordProgram, bound

BITS = 72


class Accumulator:
    def __init__(self, code: WordProgram) -> None:
        self.code = code
        self.bound = 0
        self._waiting: list[Value] = []  # one addition takes two words

    def _change(self, kind: Kind, args: tuple[Value, ...], limit: int) -> None:
        if limit >> BITS:
            raise OverflowError(f"{kind} may overflow the accumulator")
        self.code.emit(kind, args, ())
        self.code.ops[-1].limit = self.bound = limit

    def _flush(self) -> None:
        terms, self._waiting = [*self._waiting, 0], []
        for a, b in zip(terms[::2], terms[1::2], strict=False):
            self._change("acc_add", (a, b), self.bound + bound(a) + bound(b))

    def add(self, *terms: Value) -> None:
        self._waiting += filter(bound, terms)

    def add_product(self, a: Value, b: Value) -> None:
        if b == 1:
            self.add(a)
        elif b != 0:
            self._change("acc_add_product", (a, b), self.bound + bound(a) * bound(b))

    def add_product_twice(self, a: Value, b: Value) -> None:
        self._change("acc_add_product_twice", (a, b), self.bound + 2 * bound(a) * bound(b))

    def set_product(self, a: Value, b: Value) -> None:
        self._waiting = []
        self._change("acc_set_product", (a, b), bound(a) * bound(b))

    def add_carryless(self, a: Value, b: Value) -> None:
        self._flush()
        length = max(self.bound.bit_length(), bound(a).bit_length() + bound(b).bit_length() - 1)
        self._change("acc_add_carryless", (a, b), (1 << length) - 1)

    def set_carryless(self, a: Value, b: Value) -> None:
        self._waiting, length = [], bound(a).bit_length() + bound(b).bit_length() - 1
        self._change("acc_set_carryless", (a, b), (1 << max(0, length)) - 1)

    def read(self) -> list[Value]:
        """Returns the lowest two words, which stay in the accumulator."""
        self._flush()
        return self.code.emit("acc_read", (), [self.bound, self.bound >> self.code.word_bits])

    def shift_out(self) -> Value:
        """Returns the lowest word, and moves the rest down in its place."""
        self._flush()
        (low,) = self.code.emit("acc_shift_out", (), [self.bound])
        self.code.ops[-1].limit = self.bound = self.bound >> self.code.word_bits
        return low
