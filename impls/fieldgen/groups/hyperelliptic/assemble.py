"""Puts a field, a coordinate system and a method together into one header."""

from dataclasses import dataclass

from fieldgen import spec
from fieldgen.algebra.ring import PrimeRing
from fieldgen.code import FieldCode
from fieldgen.groups.elliptic.assemble import CurveCode
from fieldgen.groups.hyperelliptic.formulas.system import System
from fieldgen.groups.hyperelliptic.variant import SYSTEMS
from fieldgen.groups.printer import Printer
from fieldgen.groups.scalar.methods import Method
from fieldgen.groups.variant import GroupVariant
from fieldgen.ir.formula.program import COUNTED
from fieldgen.ir.formula.value import constant
from fieldgen.lower.fused.fuser import Fuser
from fieldgen.targets.render import render


@dataclass(frozen=True)
class Group:
    """What the templates ask of the group. Cantor's algorithm alone has no `system`."""

    curve: spec.Jacobian
    system: System | None

    def table_template(self, method: Method) -> str:
        return "scalar/table.h.j2"


def system_of(curve: spec.Jacobian, ring: PrimeRing, coordinates: str) -> System:
    f = tuple(constant(ring, number, f"f{i}") for i, number in enumerate(curve.f))
    return SYSTEMS[curve.genus][coordinates](f)


def assemble(
    curve: spec.Jacobian,
    p: int,
    recipe: GroupVariant,
    field: FieldCode,
    machine: spec.Machine,
    fuse: Fuser | None,
) -> CurveCode:
    prefix, ring, lazy = field.prefix, PrimeRing(p), "lazy" in recipe.options
    system = None if recipe.coordinates == "cantor" else system_of(curve, ring, recipe.coordinates)
    word_bits = min(field.word_bits, machine.word_bits)
    method = Method(recipe, curve.scalar_bits, word_bits, order=0, everywhere=False)
    printer, formulas = (
        Printer(ring, field, prefix, lazy, fuse),
        system.formulas() if system else {},
    )
    values = {
        "P": prefix,
        "G": prefix,
        "W": word_bits,
        "g": curve.genus,
        "field": field,
        "group": Group(curve, system),
        "method": method,
        "lazy": lazy,
        "counted": COUNTED,
        "largest": (p - 1).to_bytes((p.bit_length() + 7) // 8),
        "formula": lambda name: printer.function(name, formulas[name]),
    }
    labels = {key: field.labels[key] for key in ("canonical", "version") if key in field.labels}
    return CurveCode(
        prefix=prefix,
        summary=(*_summary(curve, method), "", *field.summary),
        text=render("hyperelliptic/jacobian.h.j2", **values),
        bench=render("hyperelliptic/bench.c.j2", **values),
        word_bits=field.word_bits,
        labels=labels | {"constant_time": "no", "counts": "yes"},
        includes=field.includes,
        cflags=field.cflags,
        link=field.link,
        programs=field.programs,
        setup=field.setup,
    )


def _summary(curve: spec.Jacobian, method: Method) -> list[str]:
    return [
        f"The Jacobian of {curve.name}: y^2 = f(x) of genus {curve.genus}, with f monic and",
        *(f"  f{i} = {number:#x}" for i, number in enumerate(curve.f[:-1])),
        f"Scalar multiplication is by {method.description}. The group law is NOT constant-time.",
    ]
