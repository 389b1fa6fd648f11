"""Numbers m for which m, or some part of its product with a constant, is hard."""

from functools import cached_property
from random import Random

from fieldbench.oracle.words import HardNumbers, below


class Steering:
    """Finds an x below a bound for which x times a multiplier, modulo M, is near a target.

    The pairs (x, x multiplier mod M) form a lattice. Euclid's algorithm gives it a basis whose x
    are as large as the bound allows, and rounding in that basis misses by a few times M / bound.
    """

    def __init__(self, multiplier: int, modulus: int, bound: int) -> None:
        x1, e1, x2, e2 = 0, modulus, 1, multiplier % modulus
        while e2:
            quotient, rest = divmod(e1, e2)
            if abs(x2) + abs(x3 := x1 - quotient * x2) >= bound:
                break
            x1, e1, x2, e2 = x2, e2, x3, rest
        self._basis, self._bound, self._area = (x1, e1, x2, e2), bound, x1 * e2 - x2 * e1

    def towards(self, target: int) -> int:
        (x1, e1, x2, e2), middle, area = self._basis, self._bound // 2, self._area
        first = (middle * e2 - target * x2 + area // 2) // area
        second = (target * x1 - middle * e1 + area // 2) // area
        return (first * x1 + second * x2) % self._bound


class Multipliers:
    """Draws multipliers of so many limbs for one constant."""

    def __init__(self, constant: int, width: int, limbs: int, rng: Random) -> None:
        self._constant, self._width, self._limbs, self._rng = constant, width, limbs, rng
        self._bits = width * limbs
        self._hard = HardNumbers(constant, self._bits, width)

    def draw(self, count: int) -> list[int]:
        """Returns about this many, of every sort."""
        ninth = -(-count // 9)
        return [
            *self._hard.draw(self._rng, 2 * ninth),
            *self._with_hard_word_products(3 * ninth),
            *self._with_hard_low_half(ninth),
            *self._with_hard_overflow(self._limbs, ninth),
            *self._with_hard_blocks(2 * ninth),
        ]

    @cached_property
    def _digits(self) -> list[int]:
        """Limbs d for which a word of d c[j], or word j of d c, is hard; c is the constant."""
        width, digits = self._width, []
        base = 1 << width
        for shift in range(0, self._constant.bit_length(), width):
            word = self._constant >> shift & base - 1
            # The word below carries into this one, so the two are steered together.
            row = Steering(self._constant << width >> shift, base * base, base)
            twos = (word & -word).bit_length() - 1
            inverse = pow(word >> twos, -1, base) if word else 0
            for hard in (base - 1, base - 2, base // 2, 1, 0):
                found = [row.towards(hard * base + base // 2)]
                if word and hard:
                    found.append((hard >> twos or 1) * inverse % base)
                    found.append(min(-(-below(hard, word) * base // word), base - 1))
                digits += found * (3 if hard == base - 1 else 1)  # Only ones pass a carry on.
        self._rng.shuffle(digits)
        return digits

    def _with_hard_word_products(self, count: int) -> list[int]:
        """Returns multipliers in which every limb goes through all those digits in turn."""
        digits, numbers = self._digits, [0] * count
        for shift in range(0, self._bits, self._width):
            start = self._rng.randrange(len(digits))
            numbers = [m | digits[i % len(digits)] << shift for i, m in enumerate(numbers, start)]
        return numbers

    def _with_hard_low_half(self, count: int) -> list[int]:
        constant, modulus = self._constant, 1 << self._bits
        twos = (constant & -constant).bit_length() - 1
        inverse = pow(constant >> twos, -1, modulus)
        return [(low >> twos) * inverse % modulus for low in self._hard.draw(self._rng, count)]

    def _with_hard_overflow(self, limbs: int, count: int) -> list[int]:
        """Returns numbers of so many limbs whose product has hard words above the constant's."""
        constant, bits = self._constant, self._width * limbs
        length = self._width * -(-constant.bit_length() // self._width)
        bound, mask, numbers = max(1, constant << bits >> length), (1 << bits) - 1, []
        for high in self._hard.draw(self._rng, count):
            # A reduction adds these words to others, so it may see them one more or less.
            number = (below(high & mask, bound) << length) // constant
            numbers.append(number + (-1, 0, 1, 1)[self._rng.getrandbits(2)] & mask)
        return numbers

    def _with_hard_blocks(self, count: int) -> list[int]:
        """Returns multipliers for code that clears several limbs a pass: each pass overflows so."""
        sizes = [size for size in (1, 2, 3, 4, 6, 8, 16) if size < self._limbs] or [1]
        share, numbers = -(-count // len(sizes)), []
        for size in sizes:
            shifts = range(0, self._bits, self._width * size)
            blocks = self._with_hard_overflow(size, share)
            for _ in range(share):
                chosen = self._rng.choices(blocks, k=len(shifts))
                numbers.append(sum(map(int.__lshift__, chosen, shifts)) % (1 << self._bits))
        return numbers
