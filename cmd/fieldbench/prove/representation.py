"""Finds how a worker stores its elements, and the bounds within which its operations keep them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from fieldbench.catalog.labels import Labels
from fieldbench.oracle.field import FiniteField
from fieldbench.prove.image import Image
from fieldbench.prove.verdict import OpenError

_KNOWN_VALUES = 6
_LEAST_RADIX = 8


@dataclass(frozen=True)
class Representation:
    """The sum of each limb times 2^position is the element times `factor`, modulo the modulus."""

    modulus: int
    is_binary: bool
    width: int  # the bits in memory of one limb
    positions: tuple[int, ...]
    lanes: int
    group: int  # So many lanes have their first limbs side by side, then their second, and so on.
    adjacent: int = 1  # So many limbs of a lane stay together in that order, as if they were one.
    factor: int = 1
    limit: int = 0  # the largest sum
    limits: tuple[int, ...] = ()  # the largest limbs, whatever the sum

    @cached_property
    def limb_limits(self) -> tuple[int, ...]:
        pairs = zip(self.limits, self.positions, strict=True)
        return tuple(min(most, self.limit >> at, (1 << self.width) - 1) for most, at in pairs)

    @cached_property
    def tight(self) -> tuple[int, ...]:
        """The largest limbs that do not overlap."""
        ends = (*self.positions[1:], self.positions[-1] + self.width)
        return tuple((1 << end - at) - 1 for at, end in zip(self.positions, ends, strict=True))

    def offset(self, lane: int, limb: int) -> int:
        """Returns the first bit of a limb within a stored value."""
        block, within = divmod(lane, self.group)
        first = block * len(self.positions) + limb - limb % self.adjacent
        return (first * self.group + within * self.adjacent + limb % self.adjacent) * self.width

    def limbs(self, stored: int, lane: int) -> list[int]:
        mask = (1 << self.width) - 1
        return [stored >> self.offset(lane, i) & mask for i in range(len(self.positions))]

    def stored(self, lanes: Sequence[Sequence[int]]) -> int:
        return sum(
            limb << self.offset(lane, i)
            for lane, limbs in enumerate(lanes)
            for i, limb in enumerate(limbs)
        )

    def number(self, limbs: Sequence[int]) -> int:
        return sum(limb << at for limb, at in zip(limbs, self.positions, strict=True))

    def split(self, number: int) -> list[int]:
        return [number >> at & most for at, most in zip(self.positions, self.tight, strict=True)]

    @cached_property
    def _inverse(self) -> int:
        return pow(self.factor, -1, self.modulus)

    def elements(self, stored: int) -> list[int]:
        numbers = [self.number(self.limbs(stored, lane)) for lane in range(self.lanes)]
        return numbers if self.is_binary else [n * self._inverse % self.modulus for n in numbers]

    def admits(self, limbs: Sequence[int]) -> bool:
        return self.number(limbs) <= self.limit and all(map(int.__le__, limbs, self.limb_limits))

    def holds(self, stored: int) -> bool:
        return all(self.admits(self.limbs(stored, lane)) for lane in range(self.lanes))

    @property
    def value_range(self) -> str:
        multiple, rest = divmod(self.limit + 1, self.modulus)
        if self.is_binary:
            return f"of degree below {self.limit.bit_length()}"
        return "within its limbs' bounds" if rest else f"below {multiple if multiple > 1 else ''}p"

    def __str__(self) -> str:
        used = [most for most in self.limb_limits if most]
        radix = self.positions[1] if len(used) > 1 else self.width
        text = f"{len(used)} limb{'s' * (len(used) > 1)} of {radix} bits"
        if any(map(int.__gt__, self.limb_limits, self.tight)):
            text += f", each at most {max(used):#x}"
        return f"values {self.value_range} in {text}" + ", in Montgomery form" * (self.factor != 1)


def _layouts(
    field: FiniteField, modulus: int, image: Image, labels: Labels
) -> Iterator[Representation]:
    is_binary, lanes = field.characteristic == 2, image.lanes
    bits = modulus.bit_length() - is_binary
    for width in (32, 64, 16, 8) if labels.word_bits == 32 or bits <= 32 else (64, 32, 16, 8):
        count, rest = divmod(8 * image.size, width * lanes)
        if rest or count * width < bits:
            continue
        radixes = [width] if is_binary else range(width, _LEAST_RADIX - 1, -1)
        spacings = [
            tuple(range(0, r * count, r)) for r in ([labels.radix] if labels.radix else radixes)
        ]
        if not (is_binary or labels.radix):  # as in ten limbs of 25.5 bits
            spacings.append(tuple(-(-i * bits // count) for i in range(count)))
        for positions in spacings:
            for group in (g for g in range(lanes, 0, -1) if lanes % g == 0):
                if positions[-1] + width >= bits and max(positions[1:2], default=0) <= width:
                    yield Representation(modulus, is_binary, width, positions, lanes, group)
                    if group > 1 and count % 2 == 0:
                        yield Representation(modulus, is_binary, width, positions, lanes, group, 2)


def candidates(
    field: FiniteField, modulus: int, image: Image, labels: Labels, rng: Random
) -> list[Representation]:
    """Returns the layout that decoding shows, with each likely set of bounds, tightest first."""
    known = [[field.random(rng) for _ in range(image.lanes)] for _ in range(_KNOWN_VALUES)]
    one, *stored = image.decoded([[1] * image.lanes, *known])
    for layout in _layouts(field, modulus, image, labels):
        factor = 1 if layout.is_binary else layout.number(layout.limbs(one, 0)) % modulus
        found = replace(layout, factor=factor)
        if factor and list(map(found.elements, stored)) == known:
            bounded = [form for form in _bounded(found, labels) if all(map(form.holds, stored))]
            if not bounded:
                raise OpenError("its bounds leave out some values that decode gives")
            return bounded
    raise OpenError("its values are not limbs without a sign, in a layout that is recognised")


def _bounded(form: Representation, labels: Labels) -> Iterator[Representation]:
    p, count = form.modulus, len(form.positions)
    if form.is_binary:
        yield replace(form, limit=(1 << p.bit_length() - 1) - 1, limits=form.tight)
        return
    used = sum(at < p.bit_length() for at in form.positions)
    radix = form.positions[1] if count > 1 else form.width
    top = (1 << max(p.bit_length() - form.positions[used - 1], 0)) - 1
    exact, whole = ((*form.tight[: used - 1], last) for last in (top, (1 << radix) - 1))
    choices = [(multiple * p - 1, form.tight) for multiple in (1, 2, 4)]
    for spare in range(4):
        for base in (exact, whole):
            limits = (*((most + 1 << spare) - 1 for most in base), *[0] * (count - used))
            choices.append((form.number(limits), limits))
    if declared := labels.limb_limits():
        if len(declared) not in (1, count):
            raise OpenError(f"limb_bounds has {len(declared)} numbers, for {count} limbs")
        limits = declared * (count // len(declared))
        choices = [(form.number(limits), limits)]
    if labels.value_bound:
        choices = [(labels.value_bound * p - 1, choices[0][1])]
    for limit, limits in choices:
        bounded = replace(form, limit=limit, limits=limits)
        if all(
            bounded.admits(bounded.split(number))
            for number in (p - 1, (1 << p.bit_length() - 1) - 1)
        ):
            yield bounded
