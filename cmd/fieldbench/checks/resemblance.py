"""What all the wrong results of an operation have in common, where that is plain."""

from collections.abc import Iterator, Sequence

from fieldbench.catalog.scalar_names import name_of
from fieldbench.catalog.subjects import Subject
from fieldbench.checks.counterexample import Mismatch, is_unreduced, operand_names, wrong_words

_LISTED = 8  # distinct values at most
_NO_ACCIDENT = 12  # failures, before a trait that half of all cases have is worth a word
_SMALL = 1 << 16


def shared_traits(subject: Subject, mismatches: Sequence[Mismatch], lanes: int) -> list[str]:
    """Returns phrases that are true of all the mismatches, which went through one chain."""
    if len(mismatches) < 2:
        return []
    traits = [*(_of_points if subject.curve else _of_elements)(subject, mismatches)]
    if mismatches[0].case_set.scalar:
        traits = [*_of_scalars(subject, mismatches), *traits]
    if all(is_unreduced(subject, m.expected, m.got) for m in mismatches):
        traits.append("all are right modulo p, but not reduced")
    places = {m.case % lanes for m in mismatches}
    if lanes > 1 and len(places) == 1 and len(mismatches) >= _NO_ACCIDENT:
        traits.append(f"all are in lane {places.pop()}")
    return traits


def _of_scalars(subject: Subject, mismatches: Sequence[Mismatch]) -> Iterator[str]:
    assert subject.curve
    order, size = subject.curve.order, subject.curve.oracle.scalar_size
    scalars = sorted({int.from_bytes(m.operands[-size:]) for m in mismatches})
    names = [name_of(k, order) for k in scalars]
    if len(scalars) <= _LISTED and _mostly_pass(mismatches, size):
        return  # Hard points share a few scalars, which are then not to blame.
    if len(scalars) <= _LISTED and all(names):
        nearest_first = sorted(filter(None, names), key=lambda n: (n.times, abs(n.offset)))
        yield f"all are k = {', '.join(map(str, nearest_first))}"
    elif len(scalars) == 1:
        yield "all have the same k"
    elif (
        len(scalars) >= _NO_ACCIDENT and 0 < order <= scalars[0] and not subject.curve.oracle.clamps
    ):
        yield "all have k >= n"
    elif len(scalars) >= _NO_ACCIDENT and scalars[-1].bit_length() < subject.curve.scalar_bits - 8:
        yield f"all have k below 2^{scalars[-1].bit_length()}"


def _mostly_pass(mismatches: Sequence[Mismatch], size: int) -> bool:
    """Returns whether the failing scalars, of this size, were right on most of their points."""
    scalars = {m.operands[-size:] for m in mismatches}
    case_sets = {id(m.case_set): m.case_set for m in mismatches}.values()
    tried = sum(case[-size:] in scalars for cases in case_sets for case in cases.operands)
    return tried > 2 * len(mismatches)


def _of_points(subject: Subject, mismatches: Sequence[Mismatch]) -> Iterator[str]:
    assert subject.curve
    group, size, case_set = subject.curve.oracle.group, subject.value_size, mismatches[0].case_set
    starts = range(0, case_set.values * size, size)
    operands = [[group.decode(m.operands[at : at + size]) for at in starts] for m in mismatches]
    if not any(map(all, operands)):
        yield "all have infinity as an operand"
    elif not any(group.decode(m.expected) for m in mismatches):
        yield "all should give infinity"
    elif case_set.values == 2 and all(p == q for p, q in operands):
        yield "all have P = Q"
    elif case_set.values == 2 and all(p == group.neg(q) for p, q in operands):
        yield "all have P = -Q"


def _of_elements(subject: Subject, mismatches: Sequence[Mismatch]) -> Iterator[str]:
    size, field = subject.value_size, subject.field
    names = operand_names(subject, mismatches[0].case_set)[:4]
    read = {register for step in mismatches[0].case_set.chain for register in (step.a, step.b)}
    columns = {
        name: {int.from_bytes(m.operands[i * size : (i + 1) * size]) for m in mismatches}
        for i, name in enumerate(names)
        if i in read
    }
    columns["the result"] = {int.from_bytes(m.expected) for m in mismatches}
    radixes = sorted({w * -(-field.bits // w) for w in (32, 64)}) * (field.family == "prime")
    for name, values in columns.items():
        if len(values) > _LISTED or field.bits < 60:  # In a small field, any value is small.
            continue
        for radix in (0, *radixes):
            stored = sorted((x << radix) % field.modulus if radix else x for x in values)
            if stored[-1] < _SMALL:
                form = f" in Montgomery form with R = 2^{radix}" * bool(radix)
                yield f"all have {name} = {', '.join(map(str, stored))}{form}"
                break
        else:
            if len(values) == 1:
                yield f"all have the same {name.removeprefix('the ')}"
    first = wrong_words(mismatches[0].expected, mismatches[0].got)
    is_same = (wrong_words(m.expected, m.got) == first for m in mismatches)
    if size > 8 and len(first) == 1 and all(is_same):
        yield f"all differ in word {first[0]} alone"
