"""Makes the functions of a quadratic extension that are calls of its base field."""

from dataclasses import replace

from fieldgen.algebra import gfp
from fieldgen.fields.field import OPERATIONS
from fieldgen.fields.prime import square_root as prime_root
from fieldgen.fields.quadratic.tower import Tower
from fieldgen.ir.function import Function, Part, Template, written_in

_LINEAR = (
    "set_zero", "set_one", "from_bytes", "to_bytes", "is_zero", "equal", "select",
    "add", "sub", "neg", "half",
)  # fmt: skip
_UNREDUCED = ("wide_add", "wide_sub", "imul", "isqr", "reduce", "dot")
_CONJUGATE = replace(OPERATIONS["neg"], name="conjugate", summary="r = a^p = a[0] - a[1] z.")


def _template(
    tower: Tower, name: str, /, *operations: str | Function, **more: object
) -> list[Part]:
    """Returns a template and its operations. It sees c as a signed integer."""
    values = {"c": tower.signed_constant, "small": tower.has_small_constant, **more}
    declared = [OPERATIONS[each] if isinstance(each, str) else each for each in operations]
    return written_in(Template(f"quadratic/{name}", values), declared)


def _in_base(tower: Tower, name: str, **values: object) -> Part:
    """Returns a template that adds helpers to the base field."""
    return replace(_template(tower, name, **values)[0], inner="fp")


def linear(tower: Tower) -> list[Part]:
    size = (tower.p.bit_length() + 7) // 8
    return _template(tower, "linear", *_LINEAR, _CONJUGATE, size=size)


def unreduced(tower: Tower) -> list[Part]:
    constant = _in_base(tower, "constant", constant=tower.constant)
    return [constant, *_template(tower, "unreduced", *_UNREDUCED)]


def products(tower: Tower, method: str) -> list[Part]:
    return _template(tower, "products", "mul", "sqr", method=method.removeprefix("fp2-"))


def inverse(tower: Tower) -> list[Part]:
    inv = replace(OPERATIONS["inv"], calls=("fp_inv",))
    return _template(tower, "inverse", inv) + written_in(
        Template("field/divide"), [OPERATIONS["div"]]
    )


def square_root(tower: Tower) -> list[Part]:
    """Returns sqrt. Unless p = 3 mod 4, it inverts in the base field."""
    p, inverse_c = tower.p, pow(tower.constant, -1, tower.p)
    if p % 4 == 3:
        twist = gfp.sqrt(p - inverse_c, p) or 0
        values = {"twist": twist, "untwist": pow(-twist, -1, p), "steps": prime_root.plan(p).chain}
        helper, needs = _in_base(tower, "root_by_power", **values), ("fp_sqrt",)
    else:
        helper, needs = _in_base(tower, "root_by_trial", inverse_c=inverse_c), ("fp_inv",)
    return [helper, *_template(tower, "sqrt", replace(OPERATIONS["sqrt"], calls=needs))]
