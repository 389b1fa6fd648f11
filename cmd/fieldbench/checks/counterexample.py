"""Failing cases, as lines that can be pasted into a bug report."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldbench.catalog.jacobians import Jacobian
from fieldbench.catalog.ops import OPS
from fieldbench.catalog.scalar_names import name_of
from fieldbench.catalog.subjects import Subject
from fieldbench.checks.given_vectors import oracle_rejects
from fieldbench.oracle.case_set import Assignment, CaseSet, Chain, single
from fieldbench.worker.problem import Example

Lines = list[tuple[str, str]]

MOST_EXAMPLES = 3


class Mismatch(NamedTuple):
    """A result that the oracle does not accept."""

    case_set: CaseSet
    case: int
    got: bytes

    @property
    def operands(self) -> bytes:
        return self.case_set.operands[self.case]

    @property
    def expected(self) -> bytes:
        return self.case_set.expected[self.case]


def examples(subject: Subject, mismatches: Sequence[Mismatch], lanes: int) -> tuple[Example, ...]:
    """Returns the first mismatch, and others that are as unlike it as is easily had.

    They have different scalars if they can, and come from the middle and the end of the cases.
    """
    by_operands: dict[bytes, Mismatch] = {}
    by_scalar: dict[bytes, Mismatch] = {}
    for mismatch in mismatches:
        by_operands.setdefault(mismatch.operands, mismatch)
        scalar = mismatch.operands[mismatch.case_set.values * subject.value_size :]
        by_scalar.setdefault(scalar, mismatch)
    chosen: dict[bytes, Mismatch] = {}
    for unlike in (list(by_scalar.values()), list(by_operands.values())):
        chosen |= {m.operands: m for m in (unlike[0], unlike[len(unlike) // 2], unlike[-1])}
    return tuple(
        (
            *operand_lines(subject, m.case_set, m.case),
            *[("entry", f"{m.case // lanes % m.case_set.batch} of an array of {m.case_set.batch}")]
            * (m.case_set.batch > 1),
            *[("lane", str(m.case % lanes))] * (lanes > 1),
            *(
                _vector_lines(subject, m)
                if m.case_set.origins
                else result_lines(subject, m.expected, m.got)
            ),
        )
        for m in list(chosen.values())[:MOST_EXAMPLES]
    )


def _vector_lines(subject: Subject, mismatch: Mismatch) -> Lines:
    """Returns the result lines of a given vector, which may lack y or be wrong itself."""
    case_set, expected = mismatch.case_set, mismatch.expected
    lines = dict(result_lines(subject, expected, mismatch.got))
    if case_set.only_x and any(expected):
        lines["expected"] = f"(0x{_coordinates(subject, expected)[0].hex()}, any y)"
    if oracle_rejects(subject, case_set, mismatch.case):
        lines["expected"] += "   the reference arithmetic disagrees too: check the file"
    return list(lines.items())


def _coordinates(subject: Subject, encoded: bytes) -> list[bytes]:
    """Returns the encoded field elements that a value consists of."""
    size = subject.field.oracle.size
    return [encoded[at : at + size] for at in range(bool(subject.curve), len(encoded), size)]


def show(subject: Subject, encoded: bytes) -> str:
    coordinates = [f"0x{part.hex()}" for part in _coordinates(subject, encoded)]
    if subject.curve is None:
        return coordinates[0]
    if not any(encoded):
        return "infinity"
    if isinstance(subject.curve, Jacobian):
        genus = subject.curve.genus
        u, v = ", ".join(coordinates[:genus]), ", ".join(coordinates[genus:])
        return f"weight {encoded[0]}, u ({u}), v ({v})"
    shown = f"({', '.join(coordinates)})"
    return shown if encoded[0] == 1 else f"{shown} with first byte {encoded[0]}"


def operand_lines(subject: Subject, case_set: CaseSet, case: int) -> Lines:
    operands, size = case_set.operands[case], subject.value_size
    names = operand_names(subject, case_set)
    lines = [(name, show(subject, operands[i * size :][:size])) for i, name in enumerate(names)]
    if case_set.scalar and subject.curve:
        scalar = operands[case_set.values * size :]
        name = name_of(int.from_bytes(scalar), subject.curve.order)
        lines.append(("k", f"0x{scalar.hex()}" + (f"   {name}" if name and name.times else "")))
    op = OPS[case_set.chain[0].op]
    is_plain = case_set.chain == single(op.name, op.signature.arity)
    if not (is_plain or op.signature.takes_arrays):
        lines.append(("steps", _spell(case_set.chain, names)))
    if case_set.origins:
        lines.append(("from", case_set.origins[case]))
    return lines


def result_lines(subject: Subject, expected: bytes, got: bytes) -> Lines:
    remarked = f"{show(subject, got)}   {_difference(subject, expected, got)}".rstrip()
    return [("expected", show(subject, expected)), ("got", remarked)]


def is_unreduced(subject: Subject, expected: bytes, got: bytes) -> bool:
    """Returns whether the two differ, and only by multiples of p."""
    if subject.field.family != "prime" or (subject.curve and expected[0] != got[0]):
        return False
    pairs = zip(_coordinates(subject, expected), _coordinates(subject, got), strict=True)
    gaps = [int.from_bytes(found) - int.from_bytes(wanted) for wanted, found in pairs]
    if subject.curve and not any(_coordinates(subject, got)[-1]):  # Code for x alone gives no y.
        gaps.pop()
    return any(gaps) and not any(gap % subject.field.modulus for gap in gaps)


def wrong_words(expected: bytes, got: bytes) -> list[int]:
    """Returns the numbers of the 64-bit words that differ, lowest first."""
    difference = int.from_bytes(expected) ^ int.from_bytes(got)
    return [i for i in range(-(-len(got) // 8)) if difference >> 64 * i & 2**64 - 1]


def _difference(subject: Subject, expected: bytes, got: bytes) -> str:
    if is_unreduced(subject, expected, got):
        return "right modulo p, but not reduced"
    words = [] if subject.curve else wrong_words(expected, got)
    if len(words) == 1:
        return f"differs in word {words[0]}"
    return f"differs in {len(words)} words, from word {words[0]} up" if words else ""


def operand_names(subject: Subject, case_set: CaseSet) -> list[str]:
    if OPS[case_set.chain[0].op].signature.takes_arrays and case_set.values > 1:
        return [f"{side}[{i}]" for side in "ab" for i in range(case_set.values // 2)]
    return list("PQ" if subject.curve else "abcd")[: case_set.values]


def _spell(chain: Chain, operands: list[str]) -> str:
    def name(register: int) -> str:
        return operands[register] if register < len(operands) else f"t{register - len(operands)}"

    def call(step: Assignment) -> str:
        arguments = (step.a, step.b)[: OPS[step.op].signature.arity]
        return f"{name(step.result)} = {step.op}({', '.join(map(name, arguments))})"

    return "; ".join(map(call, chain))
