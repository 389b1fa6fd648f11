"""Defines a function of generated code: its typed parameters, its contract and its body."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.lane.program import LaneProgram
from fieldgen.ir.types import Type
from fieldgen.ir.vector.program import Instruction
from fieldgen.ir.word.program import WordProgram


@dataclass(frozen=True, eq=False)
class Template:
    """A template is C with loops or declarations, which a target fills in with `values`.

    `name` is a file under targets/templates without its ending, or the path of a caller's own.
    `scope` starts the names of a second group in one header, such as a curve's isomorphic model.
    `inner` lengthens the prefix, for the parts of a base field within its extension.
    """

    name: str | Path
    values: Mapping[str, object] = field(default_factory=dict)
    scope: str = ""
    inner: str = ""


class VectorBody(NamedTuple):
    """The instructions of a vector program may use these CPU features."""

    instructions: list[Instruction]
    features: frozenset[str]


class FusedProgram(NamedTuple):
    """The formula was compiled to this one word program."""

    formula: FormulaProgram
    words: WordProgram


Body = WordProgram | LaneProgram | VectorBody | FormulaProgram | FusedProgram | Template


@dataclass(frozen=True)
class Function:
    """A function's parameters are its outputs, which it may also read, and then its inputs.

    `requires` and `ensures` give the largest number that a parameter may hold before and after a
    call; for a record that is each number in it. `summary` says what is computed, and states any
    condition that is not such a bound. The function is constant-time only if those that it `calls`
    are. It has no `body` while it is only declared.
    """

    name: str
    summary: str
    outputs: Mapping[str, Type]
    inputs: Mapping[str, Type] = field(default_factory=dict)
    result: Type | None = None
    requires: Mapping[str, int] = field(default_factory=dict)
    ensures: Mapping[str, int] = field(default_factory=dict)
    constant_time: bool = True
    calls: tuple[str, ...] = ()
    body: Body | None = None
    target: str = "c"  # the name of the target that a word or lane program was written for
    flatten: bool = False  # whether to inline all that it calls, which narrows a wipe's margin
    gcc_flattens: bool = False  # the same for gcc alone, since clang would do it even at -O0
    clang_calls: bool = False  # whether to stop clang, which would inline assembly of any length
    inner: str = ""  # as in a Template; the name starts with it
    wiped_elements: int = 0  # if it wipes the stack: how many elements its callees may hold there

    @property
    def parameters(self) -> dict[str, Type]:
        return {**self.outputs, **self.inputs}

    @property
    def word_program(self) -> WordProgram | None:
        body = self.body.words if isinstance(self.body, FusedProgram) else self.body
        return body if isinstance(body, WordProgram) else None

    def prefixed(self, prefix: str, kinds: Collection[str] = ("number", "record")) -> "Function":
        """Returns the function with `prefix_` before its name and its types of these kinds."""

        def typed(parameters: Mapping[str, Type]) -> dict[str, Type]:
            return {
                name: replace(t, name=f"{prefix}_{t.name}") if t.kind in kinds else t
                for name, t in parameters.items()
            }

        outputs, inputs = typed(self.outputs), typed(self.inputs)
        return replace(self, name=f"{prefix}_{self.name}", outputs=outputs, inputs=inputs)

    def within(self, inner: str) -> "Function":
        """Returns the function as it stands over a second field, whose names start `inner_`."""
        calls = tuple(f"{inner}_{name}" for name in self.calls)
        return replace(self.prefixed(inner), calls=calls, inner=inner)


Part = Function | Template


def written_in(template: Template, functions: Sequence[Function]) -> list[Part]:
    """Returns the template, followed by the functions with that template as their body."""
    return [template, *(replace(function, body=template) for function in functions)]
