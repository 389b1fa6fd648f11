"""Says which vector instructions there are, and how a field's elements lie in their lanes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fieldgen.algebra.digits import split
from fieldgen.ir.function import VectorBody
from fieldgen.ir.lane.program import LaneProgram, Value

if TYPE_CHECKING:
    from fieldgen.fields.lanes.limbs import Limbs


@dataclass(frozen=True)
class VectorUnit:
    """A unit has `lanes` lanes of 64 bits, and needs these CPU features."""

    name: str
    lanes: int
    features: frozenset[str]


AVX2 = VectorUnit("AVX2", 4, frozenset({"avx2"}))
AVX512 = VectorUnit("AVX-512", 8, AVX2.features | {"avx512f"})
IFMA = VectorUnit("AVX-512 IFMA", 8, AVX512.features | {"avx512ifma"})


@dataclass(frozen=True, kw_only=True)
class Layout:
    """An element times `factor` is a number up to `limit`, in `limbs` digits of `radix_bits`.

    A digit fills a slot of `slot_bits`, and `adjacent` digits of one element share a vector.
    `programs` has add, sub, neg, mul and sqr, and `normalise` if the limit exceeds the modulus.
    For a prime in limbs, `arithmetic` wrote them, and can write longer ones.
    """

    description: str
    unit: VectorUnit
    characteristic: int
    limit: int
    programs: Mapping[str, LaneProgram | VectorBody]
    radix_bits: int
    limbs: int = 1
    factor: int = 1
    slot_bits: int = 64
    adjacent: int = 1
    arithmetic: "Limbs | None" = None

    @property
    def slots(self) -> int:
        """Returns the number of slots in a vector."""
        return self.unit.lanes * 64 // self.slot_bits

    @property
    def lanes(self) -> int:
        return self.slots // self.adjacent

    @property
    def vectors(self) -> int:
        return self.limbs // self.adjacent

    @property
    def canonical(self) -> bool:
        return "normalise" not in self.programs

    def slots_of(self, element: int) -> list[list[int]]:
        """Returns the slots of each vector, for this element in every lane."""
        number = element * self.factor % self.characteristic if self.factor > 1 else element
        digits, step = split(number, self.limbs, self.radix_bits), self.adjacent
        return [digits[i : i + step] * self.lanes for i in range(0, self.limbs, step)]


def program(
    unit: VectorUnit, bounds: list[int], operands: str, compute: Callable[..., list[Value]]
) -> LaneProgram:
    """Returns the program r = compute(code, *operands), where vector i is at most bounds[i]."""
    code = LaneProgram(unit.lanes)
    loaded = ([code.load(name, i, high) for i, high in enumerate(bounds)] for name in operands)
    for i, (value, high) in enumerate(zip(compute(code, *loaded), bounds, strict=True)):
        assert value.high <= high, "a result must be fit to be an operand"
        code.store("r", i, value)
    return code
