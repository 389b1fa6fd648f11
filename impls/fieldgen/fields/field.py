"""Defines a generated field, and declares the operations of docs/generated-code.md."""

from collections.abc import Iterable
from dataclasses import dataclass

from fieldgen.ir.function import Function, Part
from fieldgen.ir.module import (
    BuildNeeds,
    Labels,
    Module,
    Representation,
    functions_of,
    with_contracts,
)
from fieldgen.ir.types import BYTES, COUNT, ELEMENT, FLAG, UINT32, WIDE_VALUE

_R, _A, _AB = {"r": ELEMENT}, {"a": ELEMENT}, {"a": ELEMENT, "b": ELEMENT}
_WIDE_R, _WIDE_A = {"r": WIDE_VALUE}, {"a": WIDE_VALUE}
_WIDE_AB = {"a": WIDE_VALUE, "b": WIDE_VALUE}

# The `calls` are those of an operation that is written in a template. Every field has all of these
# but `half` and `mul_small`.
_DECLARED = (
    Function("set_zero", "r = 0.", _R),
    Function("set_one", "r = 1.", _R),
    Function("from_bytes", "r = the element that the bytes spell.", _R, {"bytes": BYTES}),
    Function("to_bytes", "The bytes spell a.", {"bytes": BYTES}, _A),
    Function("is_zero", "1 if a = 0, else 0.", {}, _A, FLAG),
    Function("equal", "1 if a = b, else 0.", {}, _AB, FLAG),
    Function("select", "r = b if take_b is 1, a if it is 0.", _R, _AB | {"take_b": FLAG}),
    Function("add", "r = a + b.", _R, _AB),
    Function("sub", "r = a - b.", _R, _AB),
    Function("neg", "r = -a.", _R, _A),
    Function("half", "r = a/2.", _R, _A),
    Function("mul_small", "r = ka, for any k.", _R, _A | {"k": UINT32}),
    Function("imul", "r = ab, unreduced.", _WIDE_R, _AB),
    Function("isqr", "r = a^2, unreduced.", _WIDE_R, _A),
    Function("wide_add", "r = a + b, unreduced.", _WIDE_R, _WIDE_AB),
    Function("wide_sub", "r = a - b, unreduced.", _WIDE_R, _WIDE_AB),
    Function("reduce", "r = the element that the wide value stands for.", _R, _WIDE_A),
    Function("mul", "r = ab.", _R, _AB, calls=("imul", "reduce")),
    Function("sqr", "r = a^2.", _R, _A, calls=("isqr", "reduce")),
    Function("dot", "r = the sum of a[i] b[i].", _R, _AB | {"n": COUNT}, calls=("imul", "reduce")),
    Function("inv", "r = 1/a, or 0 if a is 0.", _R, _A, calls=("mul", "sqr")),
    Function("div", "r = a/b, or 0 if b is 0.", _R, _AB, calls=("inv", "mul")),
    Function("sqrt", "1 and a square root of a, or else 0.", _R, _A, FLAG, calls=("mul", "sqr")),
)
OPERATIONS = {function.name: function for function in _DECLARED}

# The label variable_time names only the operations that the harness times.
_TIMED = ("add", "sub", "mul", "sqr", "imul", "reduce", "dot", "inv", "div", "sqrt")


@dataclass(frozen=True)
class WideMultiplier:
    """A binary field's carry-less multiplier has at least two lanes, under these CPU features.

    The field's inversion has a table for each run of squarings in `maps`.
    """

    modulus: int
    features: frozenset[str]
    maps: tuple[int, ...]


@dataclass(frozen=True)
class Field:
    """With `stays_in_registers`, elements do so from call to call once the calls are inlined.

    With `inlines_inversion`, a flattened caller has all of `inv` in its own frame.
    """

    module: Module
    stays_in_registers: bool = False
    inlines_inversion: bool = False
    wide_multiplier: WideMultiplier | None = None

    @property
    def representation(self) -> Representation:
        return self.module.representation

    @property
    def operations(self) -> dict[str, Function]:
        return {name: each for name, each in self.module.functions.items() if name in OPERATIONS}


def field_module(
    summary: Iterable[str],
    representation: Representation,
    parts: Iterable[Part],
    build: BuildNeeds,
    threads: bool = False,
) -> Module:
    """Returns the module of a field, with the labels that follow from its functions."""
    parts = with_contracts(parts, representation)
    functions = functions_of(parts)
    leaking = (name for name, function in functions.items() if not function.constant_time)
    labels = Labels(
        constant_time=True,
        variable_time=frozenset(_TIMED).intersection(leaking),
        word_bits=representation.radix_bits,
        inverts_zero=True,
        threads=threads,
    )
    return Module("field", tuple(summary), representation, parts, labels, build)
