"""Lists the parts of a scalar multiplication in any group.

The templates under scalar/ need only this of the group:

    affine, point          plain records; the first for inputs, results and table entries
    affine_set_base, affine_neg_if, affine_keep_if
    point_set_infinity, point_from_affine, point_to_affine, points_to_affine
    point_neg, point_double, point_add, point_add_affine      right for all operands
    point_add_affine_distinct                       if `secret` or `group.adds_distinct`

A split scalar needs the formula affine_endomorphism or point_frobenius, and the ladder its own.
With four parts, affine_endomorphism2 and affine_endomorphism3 are the square and the cube.
"""

from fieldgen.groups.builder import GroupBuilder, heading
from fieldgen.groups.scalar import tau_sum
from fieldgen.ir.function import Part


def scalars(builder: GroupBuilder) -> list[Part]:
    """Returns the arithmetic on scalars and the lookups that the method needs."""
    method = builder.method
    parts = [heading("Scalar multiplication"), *builder.template("scalar/scalar")]
    if method.lattice:
        parts += builder.template("scalar/split")
    if method.lattice and not method.tau:
        powers = ("", "2", "3")[: method.parts - 1]
        parts += (builder.formula(f"affine_endomorphism{power}") for power in powers)
    if method.comb or method.variant.method.endswith("-window"):
        parts += builder.template("scalar/regular")
    return parts


def any_point(builder: GroupBuilder, table: list[Part] | None = None) -> list[Part]:
    """Returns affine_mul. `table` makes the odd multiples, if the group has a way of its own."""
    name = builder.method.variant.method
    if name == "ladder":
        formulas = [formula for formula in builder.formulas if formula.startswith("ladder_")]
        return builder.template("scalar/ladder", "affine_mul", formulas=formulas)
    parts = builder.template(f"scalar/{name.replace('-', '_')}", "affine_mul")
    if name in ("wnaf", "fixed-window"):
        return (table or builder.template("scalar/table")) + parts
    if name == "tau-window":
        parts = tau_sum.parts(builder) + parts
    return [builder.formula("point_frobenius"), *parts] if builder.method.tau else parts


def base_point(builder: GroupBuilder) -> list[Part]:
    """Returns base_mul and its table."""
    name = "scalar/comb" if builder.method.comb else "scalar/no_table"
    return builder.template(name, "base_table_init", "base_mul")
