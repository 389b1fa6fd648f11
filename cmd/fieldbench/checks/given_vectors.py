"""Asks the oracle about a given vector that an implementation has failed."""

from fieldbench.catalog.curves import Curve
from fieldbench.catalog.subjects import Subject
from fieldbench.oracle.case_set import CaseSet


def oracle_rejects(subject: Subject, case_set: CaseSet, case: int) -> bool:
    """Returns whether the vector itself is wrong. Only fields and elliptic curves can tell."""
    op, size = case_set.chain[0].op, subject.value_size
    operands, given = case_set.operands[case], case_set.expected[case]
    values = [operands[i * size :][:size] for i in range(case_set.values)]
    if subject.curve is None:
        field = subject.field.oracle
        result, *elements = map(field.decode, (given, *values))
        if op == "sqrt":
            return field.sqr(result) != elements[0]
        return bool(getattr(field, op)(*elements) != result)
    if not isinstance(subject.curve, Curve) or case_set.needs:  # A point of the twist needs x_only.
        return False
    subgroup, known = subject.curve.oracle, 1 if case_set.only_x else 2
    point = subgroup.group.decode(values[0]) if op == "pmul" else subgroup.base
    product = subgroup.group.multiple(int.from_bytes(operands[len(values) * size :]), point)
    return product[:known] != subgroup.group.decode(given)[:known]
