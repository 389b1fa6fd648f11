"""Lays out the products that are C templates: in SIMD registers, in doubles, and on threads."""

from dataclasses import dataclass

from fieldgen.fields.modulus import Modulus
from fieldgen.spec import Machine, UnsupportedError


@dataclass(frozen=True)
class LimbLayout:
    """An operand is cut into `count` limbs of `bits` bits."""

    template: str
    bits: int
    count: int
    lanes: int = 1
    includes: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()

    @property
    def columns(self) -> dict[int, range]:
        """Returns for each `lanes` columns, by the first, the limbs of a that have terms there."""
        n, starts = self.count, range(0, 2 * self.count - 1, self.lanes)
        return {k: range(max(0, k - n + 1), min(k + self.lanes, n)) for k in starts}


def _cut(modulus: Modulus, exact_bits: int) -> tuple[int, int]:
    """Returns the width and count of the widest limbs whose columns stay below 2^exact_bits."""
    cuts = ((bits, -(-modulus.bits // bits)) for bits in range(exact_bits // 2, 0, -1))
    return next((bits, count) for bits, count in cuts if count << (2 * bits) <= 1 << exact_bits)


def layout(name: str, modulus: Modulus, machine: Machine, portable: bool) -> LimbLayout:
    if name == "float":
        return LimbLayout("prime/float", *_cut(modulus, 53))
    if name == "delayed-carry-omp":
        template = "prime/threads"
        return LimbLayout(template, modulus.word_bits, modulus.words, cflags=("-fopenmp",))
    if portable or machine.portable or "sse2" not in machine.features:
        raise UnsupportedError("simd needs SSE2 or AVX2 intrinsics")
    lanes, flag = (4, "-mavx2") if "avx2" in machine.features else (2, "-msse2")
    bits, count = _cut(modulus, 63)  # one bit is left for the carry from the column below
    return LimbLayout("prime/simd", bits, count, lanes, ("immintrin.h",), (flag,))
