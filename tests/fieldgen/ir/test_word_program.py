"""Word programs: their bounds, their claims and their interpreter."""

import pytest

from fieldgen import targets
from fieldgen.ir.word import number
from fieldgen.ir.word.interpret import BoundError, count, run
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import Machine, UnsupportedError


def test_a_carry_that_the_bounds_exclude_is_not_made():
    code = WordProgram(64)
    small, full = code.narrow(code.load_word("a", 0), 2**63 - 1), code.load_word("a", 1)
    assert code.add(small, small, 1)[1] == 0
    assert code.add(small, full)[1].bound == 1


def test_the_interpreter_refuses_a_dropped_carry_that_is_not_zero():
    code = WordProgram(32)
    total = number.add(code, number.load(code, "a", 2**32 - 1), number.constant(code, 1))
    code.store("r", number.bounded(code, total.words, 2**32 - 1).words)
    assert run(code, {"a": 7}) == {"r": 8}
    with pytest.raises(BoundError):
        run(code, {"a": 2**32 - 1})


@pytest.mark.parametrize(
    "claim",
    [
        lambda code, limit: number.bounded(code, code.load("a", 2), limit),
        lambda code, limit: number.load(code, "a", limit),
    ],
)
def test_a_claim_is_checked_on_the_whole_number(claim):
    """Each word of 2^64 + 99 is within the bound that the claim gives it."""
    code = WordProgram(64)
    code.store("r", claim(code, 2**64 + 5).words)
    for value in (2**64 - 1, 2**64 + 5):
        assert run(code, {"a": value}) == {"r": value}
    for value in (2**64 + 6, 2**64 + 99):
        with pytest.raises(BoundError, match="assume"):
            run(code, {"a": value})


def test_claims_are_recorded_apart_from_what_is_derived():
    code = WordProgram(64)
    a = number.load(code, "a", 2**127 + 5)
    twice = number.shift_left(code, a, 1)
    carry = code.add(a.word(0), a.word(1))[1]
    assert code.narrow(carry, 0) == 0
    assert (carry.derived, carry.bound) == (1, 0)
    code.store("r", twice.words)
    recorded = [(op.kind, op.limit) for op in code.ops if op.kind in ("assume", "deduce")]
    assert recorded == [("assume", 2**127 + 5), ("deduce", 2**128 + 10), ("assume", 0)]
    assert {op.kind for op in code.live_ops()}.isdisjoint({"assume", "deduce"})


def test_a_false_claim_about_a_constant_is_noticed():
    code = WordProgram(64)
    number.sub(code, number.constant(code, 3), number.constant(code, 4))
    with pytest.raises(BoundError, match="assume"):
        run(code, {})


def test_counts_leave_out_what_no_output_needs():
    code = WordProgram(64)
    a, b = code.load("a", 2)
    code.mul(a, a)
    code.store("r", code.mul(a, b))
    assert count(code)["mul"] == 1


def test_words_wider_than_the_machine_are_unsupported():
    with pytest.raises(UnsupportedError, match="64-bit machine"):
        targets.c(Machine("i686", 32), 64)
