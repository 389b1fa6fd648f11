"""Seeded programs from the arrays a and b to r, on which printers and interpreters must agree."""

import random

from fieldgen.ir.vector.program import LANE, ZERO, LaneWord, VectorProgram
from fieldgen.ir.word.accumulator import BITS, Accumulator
from fieldgen.ir.word.program import EVERY_READ

WORDS = 6  # in each array


def random_word_program(target, seed):
    """Returns a tangle: carries cross and linger, and the words outnumber the registers."""
    rng, code = random.Random(seed), target.program()
    code.staged_reads = (0, 1, 2, EVERY_READ)[seed % 4]
    words = code.load("a", WORDS) + code.load("b", WORDS)
    bits = [code.and_(words[0], 1)]
    constants = [0, 1, 3, 19, 2**31, 2**32 - 1, code.ones, code.ones - 18, code.ones // 3]

    def word():
        return rng.choice(rng.choice([words, words[-4:], words[-4:], constants, bits]))

    def bit():
        return rng.choice([0, 1, bits[-1], bits[-1], bits[-2:][0], rng.choice(bits)])

    def carrying(operation):
        low, carry = operation(word(), word(), bit())
        bits.append(carry)
        return [low]

    def row_by_quotient(x):
        """The quotient's operand is at times the factor of the product before it."""
        before = code.mul(word(), x) if rng.random() < 0.5 else []
        return [*before, *code.mul(word(), code.mul_low(x, code.ones // 3))]

    def distance():
        return rng.randrange(code.word_bits)

    steps = [
        lambda: [rng.choice([code.and_, code.or_, code.xor])(word(), word())],
        lambda: [rng.choice([code.shl, code.shr])(word(), distance())],
        lambda: [code.funnel(word(), word(), distance())],
        lambda: [code.mask(bit())],
        lambda: code.select(bit(), [word(), word()], [word(), word()]),
    ]
    if target.accumulator:
        steps += [_accumulator_step(Accumulator(code), rng, word)] * 10
        steps += [lambda: rng.choice([code.add, code.sub])(word(), word())[:1]]
    else:
        steps += [lambda: carrying(code.add)] * 5 + [lambda: carrying(code.sub)] * 2
        steps += [
            lambda: code.accumulate(word(), code.shr(word(), 1), word()),
            lambda: code.mul(word(), word()),
            lambda: code.mul_add(word(), word(), word(), word()),
            lambda: [code.mul_low(word(), word())],
            lambda: row_by_quotient(word()),
            *[lambda: code.clmul(word(), word())] * (not target.carry_flags),
        ]
    for _ in range(rng.choice([6, 30, 90])):
        words += rng.choice(steps)()
    outputs = [rng.choice(words) for _ in range(WORDS)]
    for i, value in enumerate(rng.sample(words, len(words) // 2)):
        outputs[i % 4] = code.xor(outputs[i % 4], value)
    code.store("r", outputs)
    return code


def _accumulator_step(acc, rng, word):
    sums = [acc.add, acc.add_product, acc.add_product_twice, acc.add_carryless]

    def step():
        if acc.bound >> BITS - 2 or rng.random() < 0.2:
            return [acc.shift_out()]
        rng.choice([*sums, *sums, acc.set_product, acc.set_carryless])(word(), word())
        return acc.read() if rng.random() < 0.3 else []

    return step


def random_vector_program(lanes, seed):
    """Returns the instructions of a program with registers of up to that many lanes."""
    rng, code = random.Random(seed), VectorProgram()
    loaded = [word.vector for name in "ab" for word in code.load(name, 64 * WORDS)[::2]]
    registers = {1: loaded}
    widths = [width for width in (1, 2, 4) if width <= lanes]

    def vector(width):
        return rng.choice(rng.choice([registers[width], registers[width][-3:]]))

    def word(width):
        return LaneWord(ZERO if rng.random() < 0.1 else vector(width), rng.randrange(2))

    def packed(width):
        count = 2 if width == 2 else rng.choice([3, 4])
        return code.pack([vector(1) for _ in range(count)])

    def cancelled(width):
        """Has zeros that only a claim can show."""
        x, keep = vector(width), rng.getrandbits(128)
        return code.assume(code.xor(x, code.mask(x, keep)), LANE & ~keep)

    steps = [
        lambda width: code.xor(vector(width), vector(width)),
        lambda width: code.xor(vector(width), code.constant(rng.getrandbits(128), width)),
        lambda width: code.shift(vector(width), rng.randint(-63, 63)),
        lambda width: code.join(word(width), word(width)),
        lambda width: code.move(word(width), rng.randrange(2)),
        lambda width: code.clmul(word(width), word(width)),
        lambda width: code.spread(word(1)) if width == 1 else packed(width),
        cancelled,
    ]
    for width in widths[1:]:
        registers[width] = [packed(width)]
    for _ in range(rng.choice([4, 16, 40])):
        width = rng.choice(widths)
        if (made := rng.choice(steps)(width)).bits:
            registers[width].append(made)
            if width > 1:
                registers[1].append(code.lane(made, rng.randrange(width)))
    code.store("r", [code.xor(*registers[1][i::3]) for i in range(WORDS // 2)])
    return code.instructions()
