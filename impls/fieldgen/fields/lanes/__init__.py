"""Adds to a field the functions on several elements at once; docs/lanes.md describes them."""

from dataclasses import replace
from functools import partial

from fieldgen import spec
from fieldgen.fields.lanes import long_primes, packed
from fieldgen.fields.lanes.layout import AVX2, AVX512, IFMA, Layout, VectorUnit
from fieldgen.ir.function import Function, Part, Template, written_in
from fieldgen.ir.lane.program import IFMA_BITS, LaneProgram
from fieldgen.ir.module import Module, Representation
from fieldgen.ir.types import COUNT, ELEMENT, FLAG, Type
from fieldgen.targets import cores, cost
from fieldgen.targets.lane import cost as lane_cost

SCOPE = "lanes"
LOOP_LANES = 4  # the values of one call where there is no vector code
LANES = Type("lanes_fe", kind="number")
UNITS = {"lanes-avx2": AVX2, "lanes-avx512": AVX512, "lanes-ifma": IFMA}
_MOST_BITS = 1024
# Up to here, products in short limbs were measured against scalar code.
_MOST_BITS_WITHOUT_IFMA = 521
_CARRYLESS = {
    "lanes-avx2": VectorUnit("VPCLMULQDQ", 4, AVX2.features | {"pclmulqdq", "vpclmulqdq"}),
    "lanes-avx512": VectorUnit(
        "AVX-512 VPCLMULQDQ", 8, AVX512.features | {"avx512bw", "pclmulqdq", "vpclmulqdq"}
    ),
}

_R, _A, _AB = {"r": LANES}, {"a": LANES}, {"a": LANES, "b": LANES}
_ARITHMETIC = {
    "add": Function("lanes_add", "r = a + b in each lane.", _R, _AB),
    "sub": Function("lanes_sub", "r = a - b in each lane.", _R, _AB),
    "neg": Function("lanes_neg", "r = -a in each lane.", _R, _A),
    "mul": Function("lanes_mul", "r = ab in each lane.", _R, _AB),
    "sqr": Function("lanes_sqr", "r = a^2 in each lane.", _R, _A),
    "mul_scaled": Function("lanes_mul_scaled", "r = ab, all with the scalar factor.", _R, _AB),
    "normalise": Function("lanes_normalise", "r = a, fully reduced.", _R, _A),
}
_OTHERS = (
    Function("lanes_load", "Lane i of r = a[i].", _R, {"a": ELEMENT}),
    Function("lanes_store", "r[i] = lane i of a.", {"r": ELEMENT}, _A),
    Function("lanes_set_zero", "r = 0 in each lane.", _R),
    Function("lanes_set_one", "r = 1 in each lane.", _R),
    Function("lanes_is_zero", "Bit i says whether lane i of a is 0.", {}, _A, FLAG),
    Function(
        "lanes_select", "Lane i of r is b's if bit i is set, else a's.", _R, _AB | {"take_b": FLAG}
    ),
    Function("lanes_inv", "r = 1/a in each lane, or 0 where a is 0.", _R, _A),
)
_ARRAYS = tuple(
    Function(
        f"{name}_batch",
        f"r[i] = {result} for i below n.",
        {"r": ELEMENT},
        dict.fromkeys(operands, ELEMENT) | {"n": COUNT},
    )
    for name, operands, result in (
        ("add", "ab", "a[i] + b[i]"),
        ("sub", "ab", "a[i] - b[i]"),
        ("mul", "ab", "a[i] b[i]"),
        ("sqr", "a", "a[i]^2"),
    )
)


def _units(field: spec.AnyField) -> dict[str, VectorUnit]:
    """Returns the units that can serve the field, the best last."""
    if isinstance(field, spec.BinaryField):
        return _CARRYLESS
    if not isinstance(field, spec.PrimeField) or field.p.bit_length() > _MOST_BITS:
        return {}
    return UNITS


def choose(
    request: spec.Request, scalar: Module, named: str, weak: bool, emulated: bool
) -> Layout | None:
    """Returns the layout on the named unit or on the best, or None if scalar code is as fast.

    Emulated code is portable C, so the machine need not have the unit.
    """
    field, machine, units = request.field, request.machine, _units(request.field)
    native = machine.arch == "x86_64" and not machine.portable
    present = [unit for unit in units.values() if native and unit.features <= machine.features]
    if named and named not in units:
        raise spec.UnsupportedError(f"{named} has no code for this field")
    if named and emulated and (machine.word_bits < 64 or not isinstance(field, spec.PrimeField)):
        raise spec.UnsupportedError("lanes in portable C need a prime field and a 64-bit machine")
    if named and not emulated and units[named] not in present:
        raise spec.UnsupportedError(
            f"{named} needs x86-64 with {', '.join(sorted(units[named].features))}"
        )
    if not named and (emulated or not present):
        return None
    unit = units[named] if named else present[-1]
    if isinstance(field, spec.BinaryField):
        from fieldgen.fields.lanes import carryless  # It brings in all of the binary fields.

        return carryless.in_pairs(field.polynomial, unit)
    assert isinstance(field, spec.PrimeField)
    if field.p >> 64 == 0 and not (named and unit == IFMA):
        unit = AVX512 if unit == IFMA else unit
        return (packed.in_words if field.p >> 31 else packed.in_halves)(field.p, unit)
    if unit == IFMA:
        # A curve takes weak limbs unless that makes one more of them.
        free = bool(request.curve) and -field.p.bit_length() % IFMA_BITS >= 2
        return long_primes.in_limbs(field.p, unit, weak or free)
    if not named and field.p.bit_length() > _MOST_BITS_WITHOUT_IFMA:
        return None
    # A curve's points leave the lanes fully reduced, so its formulas need not reduce so far.
    layout = long_primes.in_limbs(field.p, unit, weak or bool(request.curve))
    return layout if named or weak or _gains(layout, scalar, bool(request.curve)) else None


def _gains(layout: Layout, scalar: Module, for_curve: bool) -> bool:
    """Returns whether products in lanes are estimated to beat a loop.

    A scalar product that is no straight line has no estimate, and is taken to be slower.
    """
    one, several = scalar.word_programs.get("mul"), layout.programs["mul"]
    assert isinstance(several, LaneProgram)
    if not one:
        return True
    if for_curve and several.length() > cores.LONGEST_LANE_PRODUCT_FOR_CURVES:
        return False
    in_loop = cores.CYCLES_PER_WORD_COST * cost.estimate(one) + cores.LOOP_CYCLES
    factor = cores.LANE_GAIN_FOR_CURVES if for_curve else 1
    return layout.lanes * in_loop > factor * lane_cost.estimate(several)


def _worth_converting(layout: Layout) -> tuple[str, ...]:
    """Returns the operations that gain more from lanes than it costs to move arrays in and out."""
    if layout.limbs == 1:
        return "add", "sub", "mul", "sqr"
    if layout.characteristic == 2:
        return ("mul",)
    return ("mul", "sqr") if layout.unit == IFMA else ()


def _scaled_product(layout: Layout, ratio: int) -> dict[str, LaneProgram]:
    """Returns a product that mends the Montgomery factor by a shift, if arrays can use one."""
    field, shift = layout.arithmetic, ratio.bit_length() - 1
    if not field or "mul" not in _worth_converting(layout):
        return {}
    if ratio != 1 << shift or not 0 < shift < field.bits or field.ceiling << shift > field.radix:
        return {}
    return {"mul_scaled": field.program("ab", partial(field.shifted_mul, shift=shift))}


def parts(layout: Layout | None, scalar: Representation, emulated: bool) -> list[Part]:
    """Returns what follows the scalar code in the header."""
    if not layout:
        loops = [_ARITHMETIC[name] for name in ("add", "sub", "neg", "mul", "sqr")]
        return [
            *written_in(Template("lanes/loop", {"L": LOOP_LANES}, SCOPE), [*loops, *_OTHERS]),
            *written_in(Template("lanes/arrays", {"through_lanes": ()}), _ARRAYS),
        ]
    p = scalar.characteristic
    ratio = layout.factor * pow(scalar.factor, -1, p) % p if p > 2 else 1
    scaled = _scaled_product(layout, ratio)
    values = {
        "layout": layout,
        "emulated": emulated,
        "words": scalar.limbs,
        "entering": ratio,
        "leaving": pow(ratio, -1, p),
        "through_lanes": _worth_converting(layout),
        "scaled": bool(scaled),
    }
    programs = [
        replace(
            _ARITHMETIC[name],
            body=body,
            target="c" if emulated else "x86-64",
            requires=dict.fromkeys(_ARITHMETIC[name].inputs, layout.limit),
            ensures={"r": layout.limit},
        )
        for name, body in {**layout.programs, **scaled}.items()
    ]
    return [
        *written_in(Template("lanes/field", values, SCOPE), _OTHERS),
        *programs,
        *written_in(Template("lanes/arrays", values), _ARRAYS),
    ]
