"""Describes work for the vector units that runs alongside a word program."""

from dataclasses import dataclass

from fieldgen.algebra.digits import split

PIECE_BITS = 22
PIECE_STARTS = (0, 22, 44)  # within a word of 64 bits
LANES = 4


@dataclass(frozen=True)
class VectorFold:
    """The lowest words that the program stores are cut into pieces, and each has a constant.

    The sum of the pieces times their constants is left in the C array `output`, which has
    `output_words` words. It is the sum of output[2i] 2^(64i) and output[2i + 1] 2^(64i + 64), where
    the latter are below 2^32. A lane holds one 32-bit digit's products. Each is below 2^54, so a
    thousand of them fit.
    """

    constants: tuple[int, ...]
    output: str

    @property
    def words(self) -> int:
        """Returns how many of the stored words are folded."""
        return len(self.constants) // len(PIECE_STARTS)

    @property
    def vectors(self) -> int:
        return -(-max(self.constants).bit_length() // (32 * LANES))

    @property
    def output_words(self) -> int:
        return LANES * self.vectors

    @property
    def limit(self) -> int:
        """Returns a bound on the sum."""
        return sum(self.constants) << PIECE_BITS

    @property
    def digits(self) -> list[list[int]]:
        """Returns the lanes of each constant."""
        return [split(constant, self.output_words, 32) for constant in self.constants]

    @property
    def counts(self) -> dict[str, int]:
        """Returns its operations on whole vectors, by class."""
        products, pieces = len(self.constants) * self.vectors, len(self.constants) - self.words
        others = {"shift": pieces + 3 * self.vectors, "logic": pieces, "load": self.words}
        return {"mul": products, "add": products, **others, "store": self.vectors}
