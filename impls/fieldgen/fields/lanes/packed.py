"""Computes modulo a prime of one word: two to a lane below 2^31, and else one to a lane."""

from collections.abc import Callable

from fieldgen.fields.lanes.layout import Layout, VectorUnit, program
from fieldgen.ir.lane.program import HALF, WORD, LaneProgram, Value

GOLDILOCKS = WORD - HALF + 1
_Binary = Callable[[LaneProgram, Value, Value], Value]


def _programs(unit: VectorUnit, add: _Binary, sub: _Binary, mul: _Binary) -> dict[str, LaneProgram]:
    return {
        "add": program(unit, [WORD], "ab", lambda code, a, b: [add(code, a[0], b[0])]),
        "sub": program(unit, [WORD], "ab", lambda code, a, b: [sub(code, a[0], b[0])]),
        "neg": program(unit, [WORD], "a", lambda code, a: [sub(code, code.constant(0), a[0])]),
        "mul": program(unit, [WORD], "ab", lambda code, a, b: [mul(code, a[0], b[0])]),
        "sqr": program(unit, [WORD], "a", lambda code, a: [mul(code, a[0], a[0])]),
    }


def in_halves(p: int, unit: VectorUnit) -> Layout:
    """Returns the layout for p below 2^31.

    Of two candidates that differ by p, the wrong one is at least p or has wrapped around, so the
    lesser is the residue.
    """
    both, bits = p | p << 32, p.bit_length()

    def add(code: LaneProgram, a: Value, b: Value) -> Value:
        total = code.on_halves("add", a, b)
        return code.on_halves("min", total, code.on_halves("sub", total, both))

    def not_negative(code: LaneProgram, x: Value) -> Value:
        return code.on_halves("min", x, code.on_halves("add", x, both))

    def sub(code: LaneProgram, a: Value, b: Value) -> Value:
        return not_negative(code, code.on_halves("sub", a, b))

    def montgomery(code: LaneProgram, a: Value, b: Value) -> Value:
        """Returns (ab - qp) / 2^32, where q makes the low halves equal."""
        inverse = pow(p, -1, 1 << 32)
        wholes = code.mul_low_halves(a, b), code.mul_low_halves(*map(code.high_twice, (a, b)))
        quotients = [code.mul_low_halves(x, inverse) for x in wholes]
        even, odd = map(code.sub, wholes, [code.mul_low_halves(q, both) for q in quotients])
        return not_negative(code, code.halves(code.high_twice(even), odd))

    def mersenne(code: LaneProgram, a: Value, b: Value) -> Value:
        """Returns the sum of ab's two digits.

        The shift that brings a's upper half down leaves it scaled, so that the high digit of its
        product is the upper half again.
        """
        even = code.shift_right(code.mul_low_halves(a, b), bits)
        odd = code.mul_low_halves(code.shift_right(a, bits), code.high_twice(b))
        return add(code, code.and_(code.on_halves("mul", a, b), both), code.halves(even, odd))

    folds = p + 1 == 1 << bits
    return Layout(
        description=f"32-bit slots, {'folded' if folds else 'in Montgomery form'}",
        unit=unit,
        characteristic=p,
        limit=p - 1,
        programs=_programs(unit, add, sub, mersenne if folds else montgomery),
        radix_bits=32,
        factor=1 if folds else 1 << 32,
        slot_bits=32,
    )


def _columns(code: LaneProgram, a: Value, b: Value) -> tuple[Value, Value, Value]:
    """Returns x0, x1 and x2 with ab = (x0 mod 2^32) + x1 2^32 + x2 2^64, and x1 <= 2^64 - 2^32."""
    a1, b1 = (code.constant(x.low >> 32) if x.low == x.high else code.high_twice(x) for x in (a, b))
    lowest = code.mul_low_halves(a, b)
    crossed = code.mul_low_halves(a1, b)
    first = code.add(crossed, code.shift_right(lowest, 32))
    second = code.add(crossed if a == b else code.mul_low_halves(a, b1), code.low_bits(first, 32))
    return lowest, second, code.add(code.mul_low_halves(a1, b1), code.shift_right(first, 32))


def _high_word(code: LaneProgram, x1: Value, x2: Value) -> Value:
    return code.add(x2, code.shift_right(x1, 32))


def in_words(p: int, unit: VectorUnit) -> Layout:
    """Returns the layout for p below 2^64. A product is (ab - qp) / 2^64, as in `in_halves`."""

    def sub(code: LaneProgram, a: Value, b: Value) -> Value:
        a, b = code.assume(a, p), code.assume(b, p)
        return code.wrapped(code.add(code.sub(a, b), code.if_below(a, b, p, 0)))

    def add(code: LaneProgram, a: Value, b: Value) -> Value:
        return sub(code, a, code.sub(p, b))

    def any_prime(code: LaneProgram, a: Value, b: Value) -> Value:
        x0, x1, x2 = _columns(code, a, b)
        high, low = divmod(pow(p, -1, 1 << 64), 1 << 32)
        crossed = code.add(code.mul_low_halves(x0, high), code.mul_low_halves(x1, low))
        q = code.add(code.mul_low_halves(x0, low), code.shift_left(crossed, 32))
        multiple = _columns(code, q, code.constant(p))
        return sub(code, _high_word(code, x1, x2), _high_word(code, *multiple[1:]))

    def goldilocks(code: LaneProgram, a: Value, b: Value) -> Value:
        """With h = 2^32, 1/p = 1 + h. If ab has the low halves x and y, and x + y = s + eh, then
        q = x + sh, and the high word of qp is x + s (h - 1) - e. Adding x to the middle column
        gives s there, and carries e into ab's high word, which is at most p - 2.
        """
        x0, x1, x2 = _columns(code, a, b)
        x0 = code.low_bits(x0, 32)
        x1 = code.add(x1, x0)
        high = code.assume(_high_word(code, x1, x2), p - 1)
        multiple = code.add(x0, code.mul_low_halves(x1, HALF))
        # Modulo 2^64, adding p is taking off h - 1, a constant that is at hand.
        borrowed = code.if_below(high, multiple, HALF, 0)
        return code.wrapped(code.sub(code.sub(high, multiple), borrowed))

    return Layout(
        description="64-bit slots, in Montgomery form",
        unit=unit,
        characteristic=p,
        limit=p - 1,
        programs=_programs(unit, add, sub, goldilocks if p == GOLDILOCKS else any_prime),
        radix_bits=64,
        factor=1 << 64,
    )
