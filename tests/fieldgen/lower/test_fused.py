"""Fused formulas on hard words: every claimed bound holds, and the result is the formula's."""

import random

import pytest

from fieldgen.algebra.ring import PrimeRing
from fieldgen.fields.modulus import Modulus
from fieldgen.groups.elliptic.formulas import ladders, weierstrass
from fieldgen.ir.formula.interpret import run
from fieldgen.ir.formula.value import constant
from fieldgen.ir.types import FLAG
from fieldgen.ir.word import interpret
from fieldgen.ir.word.program import WordProgram
from fieldgen.lower.fused.compiler import FormulaCompiler
from fieldgen.lower.fused.loose import Loose
from fieldgen.lower.trace import TraceOptions, trace

BN254 = 0x30644E72E131A029B85045B68181585D97816A916871CA8D3C208C16D87CFD47
# Folded and Montgomery forms, with no spare bit in the top word, one, two, a few, and many.
FOLDED = [2**128 - 159, 2**192 - 2**64 - 1, 2**127 - 1, 2**255 - 19, 2**126 - 137, 2**124 - 59]
FOLDED += [2**130 - 5, 2**224 - 2**96 + 1, 2**89 - 1, 2**160 - 2**31 - 1]
MONTGOMERY = [2**128 - 159, 2**127 + 29, 2**127 - 1, 2**126 + 7, BN254, 2**124 - 59, 2**64 + 13]
FIELDS = [(p, False) for p in FOLDED] + [(p, True) for p in MONTGOMERY]
LARGE = [
    (2**256 - 2**224 + 2**192 + 2**96 - 1, True),
    (2**256 - 2**32 - 977, False),
    (2**384 - 2**128 - 2**96 + 2**32 - 1, False),
    (2**521 - 1, False),
]


def hot_formulas(ring):
    def number(value):
        return constant(ring, value % ring.p)

    minus_3, zero = (
        weierstrass.JacobianCoordinates(number(a), number(7)).formulas() for a in (-3, 0)
    )
    general = weierstrass.ModifiedJacobian(number(3**200), number(7)).formulas()
    ladder = ladders.montgomery(number(486662))
    return [
        *(system["point_double"] for system in (minus_3, zero, general)),
        general["point_add_affine_distinct"],
        ladder["ladder_step"],
        ladder["ladder_swap"],
    ]


def hard_number(rng, p, limit):
    """Next to a multiple of p, to the limit or to a power of two, or made of extreme words."""
    words = [rng.choice([0, 1, 2**63, 2**64 - 1, 2**64 - 1]) for _ in range(10)]
    patterned = sum(word << 64 * i for i, word in enumerate(words)) % (1 << limit.bit_length())
    centre = rng.choice([0, p, p // 2, limit, limit, 1 << rng.randrange(limit.bit_length())])
    number = rng.choice([patterned, centre + rng.randint(-2, 2), rng.randint(0, limit)])
    return min(max(number, 0), limit)


def check_fused(p, montgomery, cases):
    modulus, rng = Modulus(p, 64), random.Random(p)
    size = 64 * modulus.words
    loose = Loose(modulus, 1 << size if montgomery else 1)
    inverse = pow(loose.factor, -1, p)
    for formula in hot_formulas(PrimeRing(p)):
        program = trace(PrimeRing(p), formula, TraceOptions(lazy=True, small_limit=1 << 31))
        code = FormulaCompiler(program, loose, WordProgram(64, carry_flags=True)).run()
        limits = dict.fromkeys(formula.loose, loose.term_limit)
        for _ in range(cases):
            arrays, elements = {}, []
            for name, shape in formula.inputs.items():
                held = [hard_number(rng, p, limits.get(name, p - 1)) for _ in shape.members or "x"]
                held = [rng.getrandbits(1)] if shape == FLAG else held
                arrays[name] = sum(number << size * i for i, number in enumerate(held))
                elements.append(held if shape == FLAG else [n * inverse % p for n in held])
            stored = interpret.run(code, arrays)["r"]
            for i, expected in enumerate(run(program, *elements)):
                got = (stored >> size * i) % (1 << size)
                assert got <= limits.get("r", p - 1)
                assert got * inverse % p == expected, (formula.summary, arrays)


@pytest.mark.parametrize(("p", "montgomery"), FIELDS + LARGE, ids=lambda value: f"{value:x}"[:12])
def test_bounds_hold_and_results_agree(p, montgomery):
    check_fused(p, montgomery, 6 if (p, montgomery) in LARGE else 20)


@pytest.mark.sweep
@pytest.mark.parametrize(("p", "montgomery"), FIELDS + LARGE, ids=lambda value: f"{value:x}"[:12])
def test_many_more_operands(p, montgomery):
    check_fused(p, montgomery, 500)
