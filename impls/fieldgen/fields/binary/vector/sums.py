"""Polynomials that are kept as a sum of overlapping registers until their words are needed."""

from collections import defaultdict
from collections.abc import Iterator

from fieldgen.ir.vector.program import LANE, NO_WORD, LaneWord, Vector, VectorProgram


class Sum:
    """A sum has terms v z^(64 i). Terms at odd and even i meet only when they must, once."""

    def __init__(self, code: VectorProgram) -> None:
        self.code = code
        self._terms: defaultdict[int, list[Vector]] = defaultdict(list)

    @classmethod
    def of(cls, code: VectorProgram, words: list[LaneWord]) -> "Sum":
        total = cls(code)
        for i, limb in enumerate(limbs_of(code, words)):
            total.add(limb, 2 * i)
        return total

    def add(self, term: Vector, offset: int) -> None:
        if term.bits:
            self._terms[offset].append(term)

    def add_sum(self, other: "Sum", offset: int = 0) -> None:
        for position, term in other.collected():
            self.add(term, position + offset)

    def terms(self) -> Iterator[tuple[int, Vector]]:
        return ((offset, term) for offset, terms in self._terms.items() for term in terms)

    def _at(self, offset: int) -> Vector:
        return self.code.xor(*self._terms.get(offset, ()))

    def collected(self) -> list[tuple[int, Vector]]:
        """Returns one term for each offset, highest first."""
        return [(offset, self._at(offset)) for offset in sorted(self._terms, reverse=True)]

    def bit_length(self) -> int:
        return max((64 * i + term.bits.bit_length() for i, term in self.terms()), default=0)

    def limb(self, offset: int) -> Vector:
        """Returns the words at `offset` and the next, in one register."""
        straddling = self.code.join(
            LaneWord(self._at(offset - 1), 1), LaneWord(self._at(offset + 1), 0)
        )
        return self.code.xor(self._at(offset), straddling)

    def limbs(self, count: int) -> list[Vector]:
        return [self.limb(2 * i) for i in range(count)]

    def words(self, start: int = 0) -> list[LaneWord]:
        """Returns the words from `start` up. One that lies in a single term is used where it is."""
        words = []
        for i in range(start, -(-self.bit_length() // 64)):
            below, here = LaneWord(self._at(i - 1), 1), LaneWord(self._at(i), 0)
            half = (i - start) % 2
            if below.bits and here.bits:
                words.append(LaneWord(self.limb(i - half), half))
            else:
                words.append(below if below.bits else here)
        return words

    def compacted(self) -> "Sum":
        """Returns the same polynomial in fewer terms, if lining them up gives fewer."""
        count = -(-self.bit_length() // 128)
        return self if count >= len(self._terms) else self.lined_up(count)

    def lined_up(self, count: int) -> "Sum":
        """Returns the lowest `count` limbs, as one term each."""
        result = Sum(self.code)
        for i in reversed(range(count)):
            result.add(self.limb(2 * i), 2 * i)
        return result

    def below(self, bits: int) -> "Sum":
        """Returns the remainder modulo z^bits."""
        result = Sum(self.code)
        for offset, term in self.terms():
            if not term.bits & ~_kept(bits, offset):
                result.add(term, offset)
        for offset, term in self.reaching(bits).collected():
            result.add(self.code.mask(term, _kept(bits, offset)), offset)
        return result

    def above(self, bits: int) -> list[LaneWord]:
        """Returns the quotient by z^bits."""
        words = self.reaching(bits).words(bits // 64)
        return shifted_down(self.code, words, bits % 64)

    def reaching(self, bits: int) -> "Sum":
        """Returns the terms that are not wholly below z^bits."""
        result = Sum(self.code)
        for offset, term in self.terms():
            if term.bits & ~_kept(bits, offset):
                result.add(term, offset)
        return result

    def known_below(self, bits: int) -> "Sum":
        """Returns the same polynomial, whose terms are claimed to cancel from z^bits up."""
        if self.bit_length() <= bits:
            return self
        result = Sum(self.code)
        for offset, term in self.terms():
            if not term.bits & ~_kept(bits, offset):
                result.add(term, offset)
        high = self.reaching(bits)
        for offset in range(min(high._terms), -(-bits // 64), 2):
            result.add(self.code.assume(high.limb(offset), _kept(bits, offset)), offset)
        return result


def _kept(bits: int, offset: int) -> int:
    """Returns a mask for the part of a term at that offset that lies below z^bits."""
    return (1 << bits) - 1 >> 64 * offset & LANE


def limbs_of(code: VectorProgram, words: list[LaneWord]) -> list[Vector]:
    padded = [*words, NO_WORD]
    return [code.join(padded[i], padded[i + 1]) for i in range(0, len(words), 2)]


def lined_up(code: VectorProgram, words: list[LaneWord]) -> list[LaneWord]:
    """Returns the same words, two to a register. A last odd word stays where it is."""
    even = len(words) // 2 * 2
    limbs = limbs_of(code, words[:even])
    return [*(LaneWord(limb, half) for limb in limbs for half in (0, 1)), *words[even:]]


def add_words(code: VectorProgram, x: LaneWord, y: LaneWord) -> LaneWord:
    if not x.bits or not y.bits:
        return x if x.bits else y
    return LaneWord(code.xor(x.vector, code.move(y, x.half)), x.half)


def shifted_down(code: VectorProgram, words: list[LaneWord], count: int) -> list[LaneWord]:
    """Returns the quotient by z^count, for a count below 64."""
    if count == 0:
        return words
    total = sum(word.bits << 64 * i for i, word in enumerate(words)) >> count
    length = -(-total.bit_length() // 64)
    own = lined_up(code, words[:length])
    carried = lined_up(code, [*words[1:], NO_WORD][:length])
    return [
        add_words(
            code,
            LaneWord(code.shift(low.vector, -count), low.half),
            LaneWord(code.shift(high.vector, 64 - count), high.half),
        )
        for low, high in zip(own, carried, strict=True)
    ]
