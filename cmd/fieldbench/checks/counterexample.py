"""A failing case, as lines that can be pasted into a bug report."""

from fieldbench.catalog.jacobians import Jacobian
from fieldbench.catalog.subjects import Subject
from fieldbench.oracle.case_set import Assignment, CaseSet, Chain

Lines = list[tuple[str, str]]

_ONE_OPERAND = ("sqr", "inv", "sqrt", "pdbl")


def show(subject: Subject, encoded: bytes) -> str:
    if subject.curve is None:
        return f"0x{encoded.hex()}"
    size = subject.field.oracle.size
    coordinates = [f"0x{encoded[at : at + size].hex()}" for at in range(1, len(encoded), size)]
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
    names = _operand_names(subject, case_set)
    lines = [(name, show(subject, operands[i * size :][:size])) for i, name in enumerate(names)]
    if case_set.scalar:
        lines.append(("k", f"0x{operands[case_set.values * size :].hex()}"))
    if len(case_set.chain) > 1 or case_set.needs & {"aliasing"}:
        lines.append(("steps", _spell(case_set.chain, names)))
    if case_set.origins:
        lines.append(("from", case_set.origins[case]))
    return lines


def result_lines(subject: Subject, expected: bytes, got: bytes) -> Lines:
    remark = "" if subject.curve else f"   {_difference(subject, expected, got)}"
    return [("expected", show(subject, expected)), ("got", show(subject, got) + remark)]


def _difference(subject: Subject, expected: bytes, got: bytes) -> str:
    wanted, found = int.from_bytes(expected), int.from_bytes(got)
    if subject.field.family == "prime" and (found - wanted) % subject.field.modulus == 0:
        return "right modulo p, but not reduced"
    words = [i for i in range(-(-len(got) // 8)) if (wanted ^ found) >> 64 * i & 2**64 - 1]
    if len(words) == 1:
        return f"differs in word {words[0]}"
    return f"differs in {len(words)} words, from word {words[0]} up" if words else ""


def _operand_names(subject: Subject, case_set: CaseSet) -> list[str]:
    if case_set.chain[0].op == "dot":
        return [f"{side}[{i}]" for side in "ab" for i in range(case_set.values // 2)]
    return list("PQ" if subject.curve else "abcd")[: case_set.values]


def _spell(chain: Chain, operands: list[str]) -> str:
    def name(register: int) -> str:
        return operands[register] if register < len(operands) else f"t{register - len(operands)}"

    def call(step: Assignment) -> str:
        arguments = (step.a,) if step.op in _ONE_OPERAND else (step.a, step.b)
        return f"{name(step.result)} = {step.op}({', '.join(map(name, arguments))})"

    return "; ".join(map(call, chain))
