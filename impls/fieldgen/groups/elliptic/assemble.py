"""Puts a field, a group and a method together into one header."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fieldgen import spec
from fieldgen.code import Code, FieldCode
from fieldgen.groups.elliptic.group import Group
from fieldgen.groups.printer import Printer
from fieldgen.ir.formula.program import COUNTED, Formula
from fieldgen.lower.fused.fuser import Fuser
from fieldgen.targets.render import render

_OPERATIONS = frozenset({"padd", "pdbl", "pmul", "pmul-base"})
_EQUATIONS = {
    "weierstrass": "y^2 = x^3 + ax + b",
    "binary": "y^2 + xy = x^3 + ax^2 + b",
    "montgomery": "by^2 = x^3 + ax^2 + x",
}


@dataclass(frozen=True, kw_only=True)
class CurveCode(Code):
    bench: str

    def wrappers(self) -> str:
        return self.bench


def assemble(
    group: Group, field: FieldCode, machine: spec.Machine, fuse: Fuser | None
) -> CurveCode:
    """Templates call the field's prefix P. G is the same, unless the public points have no y."""
    prefix, ring = field.prefix, group.model.a.ring
    inner = f"{prefix}_model" if group.x_only else prefix
    method = group.method(min(field.word_bits, machine.word_bits))
    # A binary field's intrinsics keep their operands in registers once they are inlined.
    in_vectors = group.curve.form == "binary" and "-mpclmul" in field.cflags

    def printer(owner: str, formulas: Mapping[str, Formula]) -> Callable[[str], str]:
        target = Printer(ring, field, owner, "lazy" in group.recipe.options, fuse, in_vectors)
        return lambda name: target.function(name, formulas[name])

    values = {
        "P": prefix,
        "G": inner,
        "W": method.word_bits,
        "field": field,
        "group": group,
        "method": method,
        "secret": group.recipe.constant_time,
        "counted": COUNTED,
        "vectors": not machine.portable,
        "largest": (ring.size - 1).to_bytes(((ring.size - 1).bit_length() + 7) // 8),
        "formula": printer(inner, group.formulas()),
        "x_formula": printer(prefix, group.x_only_formulas()) if group.x_only else None,
    }
    variable_time = _variable_time(group, field)
    wide_lookups = group.recipe.constant_time and "avx2" in machine.features
    return CurveCode(
        prefix=prefix,
        summary=(*_summary(group, method.description, variable_time), "", *field.summary),
        text=render("elliptic/curve.h.j2", **values),
        bench=render("elliptic/bench.c.j2", **values),
        word_bits=field.word_bits,
        variable_time=frozenset() if variable_time == _OPERATIONS else variable_time,
        labels=_labels(group, field, variable_time),
        includes=field.includes,
        cflags=(*field.cflags, *(["-mavx2"] if wide_lookups and not machine.portable else [])),
        link=field.link,
        programs=field.programs,
        setup=f"{field.setup}\n    {prefix}_base_table_init(&bench_base);".strip(),
    )


def _variable_time(group: Group, field: FieldCode) -> frozenset[str]:
    leaks = (
        field.variable_time - {"inv", "div", "sqrt"} or field.labels.get("constant_time") == "no"
    )
    if leaks or not group.recipe.constant_time:
        return _OPERATIONS
    return frozenset({"pmul", "pmul-base"} if "inv" in field.variable_time else ())


def _labels(group: Group, field: FieldCode, variable_time: frozenset[str]) -> dict[str, str]:
    labels = {key: field.labels[key] for key in ("canonical", "version") if key in field.labels}
    labels["constant_time"] = "no" if variable_time == _OPERATIONS else "yes"
    declared = {"counts": True, "x_only": group.x_only, "subgroup_only": group.subgroup_only}
    return labels | {key: "yes" for key, holds in declared.items() if holds}


def _summary(group: Group, method: str, variable_time: frozenset[str]) -> list[str]:
    curve = group.curve
    timing = "NOT constant-time" if "pmul" in variable_time else "constant-time"
    lines = [
        f"The curve {curve.name}: {_EQUATIONS[curve.form]}, with",
        f"  a = {curve.a:#x}",
        f"  b = {curve.b:#x}",
        f"Scalar multiplication is {timing}, by {method}.",
    ]
    if group.subgroup_only:
        lines.append("It is right only for multiples of the base point.")
    return lines
