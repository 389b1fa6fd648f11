"""Makes the functions of a group over a field, from its formulas and its templates."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from fieldgen.algebra.ring import Ring
from fieldgen.fields.field import Field
from fieldgen.groups.operations import OPERATIONS
from fieldgen.groups.scalar.methods import ScalarMethod
from fieldgen.groups.stack_use import StackUse
from fieldgen.groups.variant import GroupVariant
from fieldgen.ir.formula.program import COUNTED, Formula
from fieldgen.ir.function import Function, FusedProgram, Part, Template, written_in
from fieldgen.ir.module import functions_of, with_contracts
from fieldgen.lower.fused.fuser import Fuser, fuser
from fieldgen.lower.trace import TraceOptions, trace
from fieldgen.spec import Machine, UnsupportedError


@dataclass(frozen=True)
class GroupBuilder:
    """Templates see the `values`. A `scope` starts the names of functions and of point types."""

    field: Field
    ring: Ring
    method: ScalarMethod
    formulas: Mapping[str, Formula]
    fuser: Fuser | None
    values: Mapping[str, object]
    scope: str = ""

    @property
    def stack_use(self) -> StackUse:
        return StackUse(self.field, self.method, fused=self.fuser is not None)

    def formula(self, name: str) -> Function:
        """Returns a formula as one word program if it can be fused, or as calls of the field."""
        formula, offered = self.formulas[name], self.field.operations
        lazy = "lazy" in self.method.variant.options
        options = TraceOptions(lazy, "half" in offered, 1 << 31 if "mul_small" in offered else 0)
        steps = trace(self.ring, formula, options)
        cost = f" Costs {steps.counts}." if str(steps.counts) else ""
        function = Function(name, f"{formula.summary}.{cost}", formula.outputs, formula.inputs)
        function = self._scoped(function)
        if self.fuser and formula.hot:
            limits = dict.fromkeys(formula.loose, self.fuser.loose.term_limit)
            return replace(
                function,
                body=FusedProgram(steps, self.fuser.compile(steps)),
                target=self.fuser.target.name,
                requires={name: limits[name] for name in formula.inputs if name in limits},
                ensures={name: limits[name] for name in formula.outputs if name in limits},
            )
        calls = tuple(dict.fromkeys(step.op for step in steps.steps))
        flatten = formula.hot and self.field.stays_in_registers
        return replace(function, body=steps, calls=calls, flatten=flatten)

    def template(
        self, name: str, *operations: str | Function, formulas: Iterable[str] = ()
    ) -> list[Part]:
        """Returns a template, the operations that it defines, and the formulas that it places."""
        secret = self.method.variant.constant_time
        declared = [OPERATIONS[each] if isinstance(each, str) else each for each in operations]
        own = [self._scoped(replace(f, constant_time=f.constant_time and secret)) for f in declared]
        own = list(map(self.stack_use.marked, own))
        return [*written_in(self.bare_template(name), own), *map(self.formula, formulas)]

    def bare_template(self, name: str, **more: object) -> Template:
        """Returns a template alone, which sees `more` values than the group's others."""
        secret = self.method.variant.constant_time
        values = {"W": self.method.word_bits, "method": self.method, "secret": secret}
        return Template(name, {**values, **self.values, **more}, self.scope)

    def over_field(self, parts: Iterable[Part]) -> tuple[Part, ...]:
        """Returns the field's parts and then the group's, whose field operations are counted."""
        largest = self.ring.largest
        values = {
            "counted": COUNTED,
            "largest": largest.to_bytes((largest.bit_length() + 7) // 8),
            "degree": self.ring.degree,
            "may_branch": not self.field.operations["inv"].constant_time,
        }
        inv0 = self.stack_use.marked(OPERATIONS["inv0"])
        opening = written_in(Template("group/opening", values), [inv0])
        own = [*opening, *parts, Template("group/closing", values)]
        if any(function.wiped_elements for function in functions_of(own).values()):
            own.insert(0, Template("wipe/stack"))
        whole = (*self.field.module.parts, *own)
        return with_contracts(whole, self.field.representation)

    def _scoped(self, function: Function) -> Function:
        return function.prefixed(self.scope, kinds=("record",)) if self.scope else function


def fuser_for(
    variant: GroupVariant, field: Field, machine: Machine, least_words: int, needs: str
) -> Fuser | None:
    """Returns a fuser if one is wanted. Its products are its own, so a field token rules it out."""
    named = "fused" in variant.options
    has_z = variant.coordinates not in ("affine", "affine-div", "cantor")
    tried = (named or variant.base) and has_z and not variant.field_tokens
    found = fuser(field, machine, least_words) if tried else None
    if named and not found:
        raise UnsupportedError(f"fused needs {needs}, x86-64 with ADX, and coordinates with a z")
    return found


def heading(title: str) -> Template:
    return Template("group/heading", {"title": title})
