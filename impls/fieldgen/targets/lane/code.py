"""Prints a module that has lanes, whose templates and formulas work on the type P_lanes_fe."""

from collections.abc import Callable
from dataclasses import replace

from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.function import Function, Template
from fieldgen.ir.module import Module
from fieldgen.targets import formula
from fieldgen.targets.code import Code
from fieldgen.targets.render import braces

Slots = Callable[[int], list[list[int]]]


class LaneCode(Code):
    """In a template of the scope `lanes`, P, fe and element are about lanes.

    There S is the prefix of the scalar code. `slots` gives the vectors of an element.
    """

    WRAPPERS = "lanes/bench.c.j2"

    def __init__(self, module: Module, prefix: str, slots: Slots | None) -> None:
        super().__init__(module, prefix)
        self._slots, self._in_lanes = slots, f"{prefix}_lanes"

    def statements(self, function: Function) -> list[str]:
        if isinstance(function.body, FormulaProgram) and function.name.startswith("lanes_"):
            return formula.statements(function.body, self._in_lanes, self._in_every_lane)
        return super().statements(function)

    def _element_type(self, function: Function) -> str:
        return f"{self._in_lanes if function.name.endswith('_batch') else self.prefix}_fe"

    def _in_every_lane(self, element: int) -> str:
        assert self._slots
        return braces([self._slots(element)])

    def _filled(self, template: Template) -> str:
        if template.scope == "lanes":
            own = {"P": self._in_lanes, "S": self.prefix, "fe": f"{self._in_lanes}_fe"}
            values = {**template.values, **own, "element": self._in_every_lane}
            template = replace(template, values=values)
        return super()._filled(template)
