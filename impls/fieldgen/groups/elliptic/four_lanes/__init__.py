"""Spreads the ladder of one point on a Montgomery curve across four lanes of AVX-512 IFMA."""

from contextlib import suppress
from dataclasses import dataclass, replace

from fieldgen import spec
from fieldgen.fields.field import Field
from fieldgen.groups.builder import GroupBuilder
from fieldgen.groups.elliptic.four_lanes.limbs import Radix, radixes
from fieldgen.groups.elliptic.four_lanes.step import step
from fieldgen.groups.elliptic.group import EllipticGroup
from fieldgen.ir.function import Function, Part
from fieldgen.ir.lane.program import LaneOverflowError, LaneProgram
from fieldgen.ir.module import Module
from fieldgen.ir.types import WORDS

BITS = range(65, 613)  # of p, for two to twelve limbs
_FEATURES = ("avx2", "avx512f", "avx512vl", "avx512ifma")
_NEVER_RUN = (
    "The ladder in four lanes has never run on a real CPU with AVX-512 IFMA. Before you use it, "
    "run `bench check --constant-time` for this curve and variant on one."
)
_STEP = Function(
    "four_lanes_step",
    "r = (2 s0, s0 + s1), or (2 s1, s0 + s1) if swap is 1 in each lane. All are arrays of vectors.",
    {"r": WORDS},
    dict.fromkeys(("s", "difference", "swap"), WORDS),
)


@dataclass(frozen=True)
class Ladder:
    """The step needs these CPU `features`. Without any it is printed as portable C."""

    radix: Radix
    step: LaneProgram
    features: tuple[str, ...]

    def parts(self, builder: GroupBuilder) -> list[Part]:
        """Returns affine_mul and its step."""
        values = {"radix": self.radix, "words": builder.field.representation.limbs}
        builder = replace(builder, values={**values, "intrinsics": bool(self.features)})
        return [
            *builder.template("elliptic/four_lanes", "affine_mul"),
            replace(_STEP, body=self.step, target="x86-64" if self.features else "c"),
        ]

    def declared_in(self, module: Module) -> Module:
        """Returns the module with what the lanes need, in its first comment and in its build."""
        if not self.features:
            note = "The ladder is in four lanes, with portable C in place of vector instructions."
            return replace(module, summary=(*module.summary, "", note))
        note = "The ladder is in four lanes, and needs a CPU with AVX-512 IFMA."
        build = replace(
            module.build,
            includes=(*module.build.includes, "immintrin.h"),
            cflags=(*module.build.cflags, *(f"-m{name}" for name in self.features)),
        )
        return replace(module, summary=(*module.summary, "", note), build=build, caveat=_NEVER_RUN)


def ladder(p: int, a: int, features: tuple[str, ...]) -> Ladder | None:
    """Returns the ladder for by^2 = x^3 + ax^2 + x, or None if the prime's form does not suit."""
    a24 = (a + 2) * pow(4, -1, p) % p
    for radix in radixes(p) if p.bit_length() in BITS else ():
        with suppress(LaneOverflowError):
            return Ladder(radix, step(radix, a24), features)
    return None


def choose(group: EllipticGroup, field: Field, machine: spec.Machine) -> Ladder | None:
    """Returns the ladder in four lanes if the variant names it, or raises UnsupportedError."""
    if "four-lanes" not in group.variant.options:
        return None
    held, in_c = field.representation, "c" in group.variant.field_tokens
    if machine.is_gpu or {held.radix_bits, machine.word_bits} != {64}:
        raise spec.UnsupportedError("four-lanes needs a CPU and a field with 64-bit words")
    if not in_c and (machine.portable or not machine.features.issuperset(_FEATURES)):
        raise spec.UnsupportedError(
            "four-lanes needs a CPU with AVX-512 IFMA, or the token c for slow portable code"
        )
    features = () if in_c else _FEATURES
    found = ladder(held.characteristic, group.curve.a, features) if held.degree == 1 else None
    if not found:
        raise spec.UnsupportedError(
            f"four-lanes needs a prime of {BITS[0]} to {BITS[-1]} bits, either 2^k - c with a "
            "small c or of a form like 2^448 - 2^224 - 1"
        )
    return found
