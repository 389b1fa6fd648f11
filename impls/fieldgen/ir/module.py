"""Holds all the code for one field or group as data, which a target prints."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from fieldgen.algebra.digits import split
from fieldgen.ir.function import Function, Part, Template
from fieldgen.ir.types import FLAG, UINT32, WIDE_VALUE, Type
from fieldgen.ir.word.program import WordProgram


@dataclass(frozen=True, kw_only=True)
class Representation:
    """A representation says how a field's elements are held.

    An element is `degree` numbers, which is one except in an extension field. Each is multiplied
    by the Montgomery `factor` and written as `limbs` digits in the radix 2^radix_bits, lowest
    first. It never exceeds `element_limit`, nor a number of an unreduced value `wide_limit`. One
    value holds `lanes` elements side by side.
    """

    characteristic: int
    radix_bits: int
    limbs: int
    element_limit: int
    wide_limit: int
    factor: int = 1
    degree: int = 1
    lanes: int = 1

    def numbers(self, element: int) -> list[int]:
        """Returns the numbers that hold an element, which is given as its bytes spell it."""
        p = self.characteristic
        if p == 2:
            return [element]
        size = (p.bit_length() + 7) // 8
        coefficients = split(element, self.degree, 8 * size) if self.degree > 1 else [element]
        return [coefficient * self.factor % p for coefficient in coefficients]

    def limits(self, parameters: Mapping[str, Type]) -> dict[str, int]:
        """Returns the largest number in each parameter whose type has one."""
        by_type = {WIDE_VALUE: self.wide_limit, FLAG: 1, UINT32: (1 << 32) - 1}
        return {
            name: by_type.get(type_, self.element_limit)
            for name, type_ in parameters.items()
            if type_ in by_type or type_.kind in ("number", "record")
        }


@dataclass(frozen=True, kw_only=True)
class Labels:
    """The code declares these of itself; docs/protocol.md says what each one means."""

    constant_time: bool
    canonical: bool = True
    aliasing: bool = True
    variable_time: frozenset[str] = frozenset()
    word_bits: int
    inverts_zero: bool = False
    threads: bool = False
    counts: bool = False
    x_only: bool = False
    subgroup_only: bool = False
    note: str = ""
    nonzero_coordinates: bool = False


@dataclass(frozen=True)
class BuildNeeds:
    """These are what it takes to compile and start the code.

    `inline` asks for it to be compiled into the timing loop. `setup` holds any statements that a
    field from outside the generator needs in `bench_init`.
    """

    includes: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    inline: bool = False
    setup: tuple[str, ...] = ()


@dataclass(frozen=True)
class Module:
    """The `parts` are in the order of the header, and `summary` has the lines of its first comment.

    There {P} stands for the prefix. A group's module starts with the parts of its field, whose
    variant is `field_variant`. A `caveat` is what a user must be told before taking the header.
    """

    kind: Literal["field", "elliptic", "hyperelliptic", "kummer"]
    summary: tuple[str, ...]
    representation: Representation
    parts: tuple[Part, ...]
    labels: Labels
    build: BuildNeeds
    field_variant: str = ""
    caveat: str = ""

    @cached_property
    def functions(self) -> dict[str, Function]:
        return functions_of(self.parts)

    @property
    def word_programs(self) -> dict[str, WordProgram]:
        programs = ((name, function.word_program) for name, function in self.functions.items())
        return {name: program for name, program in programs if program}


def functions_of(parts: Iterable[Part]) -> dict[str, Function]:
    return {part.name: part for part in parts if isinstance(part, Function)}


def with_contracts(parts: Iterable[Part], representation: Representation) -> tuple[Part, ...]:
    """Returns the parts with the bounds that their types imply, and each leak passed to callers."""
    constant_time: dict[str, bool] = {}

    def completed(function: Function) -> Function:
        callees = [constant_time[name] for name in function.calls]
        constant_time[function.name] = function.constant_time and all(callees)
        return replace(
            function,
            requires={**representation.limits(function.inputs), **function.requires},
            ensures={**representation.limits(function.outputs), **function.ensures},
            constant_time=constant_time[function.name],
        )

    return tuple(completed(part) if isinstance(part, Function) else part for part in parts)


def nested(module: Module, inner: str) -> list[Part]:
    """Returns the module's parts for use within another module, under names that start `inner_`."""
    moved: dict[Template, Template] = {}  # A function's body must stay the part that defines it.

    def template(given: Template) -> Template:
        return moved.setdefault(given, replace(given, inner=inner))

    def function(given: Function) -> Function:
        body = template(given.body) if isinstance(given.body, Template) else given.body
        return replace(given.within(inner), body=body)

    return [function(p) if isinstance(p, Function) else template(p) for p in module.parts]
