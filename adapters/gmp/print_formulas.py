"""Prints fieldgen's code for a curve with GMP as its field. The question is in $QUESTION."""

import json
import os

from fieldgen import families, spec
from fieldgen.algebra.digits import split
from fieldgen.code import FieldCode
from fieldgen.targets.render import braces

COORDINATES = {1: "modified", 2: "weighted", 3: "jacobian"}  # by genus


def gmp_field(p: int, width: int) -> FieldCode:
    limbs = -(-p.bit_length() // width)
    factor = 1 << limbs * width

    def words(number: int) -> str:
        return braces(split(number, limbs, width))

    powers = ", ".join(words(pow(factor, k, p)) for k in (1, 2, 3))
    lines = [
        f'_Static_assert(GMP_NUMB_BITS == {width}, "a limb must be a word");',
        f"#define fg_LIMBS {limbs}",
        f"#define fg_BYTES {(p.bit_length() + 7) // 8}",
        f"#define fg_NEGATED_INVERSE {pow(-p, -1, 1 << width):#x}",
        f"static const mp_limb_t fg_modulus[] = {words(p)};",
        f"static const mp_limb_t fg_factor[3][fg_LIMBS] = {{{powers}}};",
        "#include <formula_field.h> /* has fg_half(r, a) too, which is looked for in this text */",
    ]
    return FieldCode(
        prefix="fg",
        summary=("The field is GMP's.",),
        text="\n".join(lines),
        word_bits=width,
        variable_time=frozenset({"add", "sub", "mul", "sqr", "inv"}),
        includes=("gmp.h",),
        setup='bench_label("version", gmp_version);',
        constant=lambda element: "{" + words(element * factor % p) + "}",
    )


def source(request: spec.Request) -> str:
    curve, field = request.curve, request.field
    if not curve or curve.form == "binary" or not isinstance(field, spec.PrimeField):
        refusal = 'return (void)setup, "is for curves over prime fields";'
        return f"#include <fieldbench.h>\nconst char *bench_init(bench_setup *setup) {{{refusal}}}"
    genus = curve.genus if isinstance(curve, spec.Jacobian) else 1
    gmp = gmp_field(field.p, request.machine.word_bits)
    variant = f"{COORDINATES[genus]}+wnaf+lazy"
    return families.curves(curve).curve_code(request, variant, "fg", gmp).source().text


if __name__ == "__main__":
    print(source(spec.request_of(json.loads(os.environ["QUESTION"]))))
