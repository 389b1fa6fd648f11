"""Prints fieldgen's code for a curve with GMP as its field. The question is in $QUESTION."""

import json
import os
from dataclasses import replace
from pathlib import Path

from fieldgen import families, spec
from fieldgen.fields.field import OPERATIONS, Field, field_module
from fieldgen.ir.function import Part, Template
from fieldgen.ir.module import BuildNeeds, Representation
from fieldgen.targets.code import Code

COORDINATES = {1: "modified", 2: "weighted", 3: "jacobian"}  # by genus
ABSENT = ("mul_small", "dot", "div", "sqrt")  # formula_field.h has every other operation


def gmp_field(p: int, width: int) -> Field:
    limbs = -(-p.bit_length() // width)
    factor = 1 << limbs * width
    held = Representation(
        characteristic=p,
        radix_bits=width,
        limbs=limbs,
        element_limit=p - 1,
        wide_limit=p * factor - 1,
        factor=factor,
    )
    powers = [pow(factor, k, p) for k in (1, 2, 3)]
    values = {"p": p, "N": limbs, "powers": powers, "negated_inverse": pow(-p, -1, 1 << width)}
    constants = Template(Path(__file__).with_name("constants.h.j2"), values)
    offered = (function for name, function in OPERATIONS.items() if name not in ABSENT)
    parts: list[Part] = [constants, *(replace(each, constant_time=False) for each in offered)]
    build = BuildNeeds(includes=("gmp.h",), setup=('bench_label("version", gmp_version);',))
    return Field(field_module(["The field is GMP's."], held, parts, build))


def source(request: spec.Request) -> str:
    curve, field = request.curve, request.field
    if not curve or curve.form in ("binary", "kummer") or not isinstance(field, spec.PrimeField):
        refusal = 'return (void)setup, "is for curves over prime fields";'
        return f"#include <fieldbench.h>\nconst char *bench_init(bench_setup *setup) {{{refusal}}}"
    genus = curve.genus if isinstance(curve, spec.Jacobian) else 1
    gmp = gmp_field(field.p, request.machine.word_bits)
    family = families.group_family(curve)
    variant = family.choose(request, f"{COORDINATES[genus]}+wnaf+lazy")
    return Code(family.build(request, variant, gmp), "fg").source().text


if __name__ == "__main__":
    print(source(spec.request_of(json.loads(os.environ["QUESTION"]))))
