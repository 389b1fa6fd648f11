"""Arranges the schoolbook square in other ways, which `tuned` chooses among."""

from collections.abc import Callable
from itertools import combinations

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.products import schoolbook
from fieldgen.ir.word import Number, Value, WordProgram, number

Square = Callable[[WordProgram, Number], Number]

# With more words, a layer of products no longer fits the registers.
_MOST_PACKED_WORDS = 5


def packed(code: WordProgram, a: Number) -> Number:
    """Returns a^2. Cross products that do not overlap are added side by side, as one number."""
    left = sorted(combinations(range(len(a)), 2), key=lambda pair: (sum(pair), pair))
    triangle = number.ZERO
    while left:
        code.note("a layer of cross products")
        layer: list[Value] = []
        for i, j in list(left):
            if i + j >= len(layer):
                layer += [0] * (i + j - len(layer)) + [*code.mul(a.word(j), a.word(i))]
                left.remove((i, j))
        triangle = number.add(code, triangle, number.bounded(code, layer))
    return schoolbook.double_and_add_squares(code, triangle, a)


def low_first(code: WordProgram, a: Number) -> Number:
    """Returns a^2. Its lowest word comes first, since a Montgomery reduction starts from that."""
    code.note("the square of the lowest word")
    return schoolbook.square(code, a, lowest=code.mul(a.word(0), a.word(0)))


def doubled(code: WordProgram, a: Number) -> Number:
    """Returns a^2. It doubles the operand and not the sum, so that each row finishes two words."""
    code.note("double the operand's upper words")
    upper = number.shift_right(code, a, code.word_bits)
    twice = number.add(code, upper, upper)
    total = number.ZERO
    for i, word in enumerate(a.words):
        code.note(f"word {i} times itself and twice the words above it")
        next_word = code.shl(a.word(i + 1), 1) if i else twice.word(0)
        row = number.bounded(code, [word, next_word, *twice.words[i + 1 :]])
        total = number.add_row(code, total, row, word, 2 * i)
    return number.bounded(code, total.words, a.bound**2)


def short_top(code: WordProgram, a: Number) -> Number:
    """Returns a^2. The top word, which must have a spare bit, is doubled and gets its own row."""
    lower, top = number.bounded(code, a.words[:-1]), a.words[-1]
    words = schoolbook.square(code, lower).padded(2 * len(a) - 2)
    code.note("the top word times itself and twice the words below it")
    total = number.bounded(code, [*words, *code.mul(top, top)])
    total = number.add_row(code, total, lower, code.shl(top, 1), len(a) - 1)
    return number.bounded(code, total.words, a.bound**2)


def arrangements(modulus: Modulus) -> dict[str, Square]:
    """Returns the squares that suit, by name. The last two pay if half the top word is spare."""
    found: dict[str, Square] = {}
    if 2 < modulus.words <= _MOST_PACKED_WORDS:
        found["packed"] = packed
    if modulus.words > 1 and 0 < modulus.bits % modulus.word_bits <= modulus.word_bits // 2:
        found |= {"doubled": doubled, "short-top": short_top}
    return found
