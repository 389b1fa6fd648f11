"""Estimates the stack that a scalar multiplication's callees use, for targets/wiping.py to wipe."""

from dataclasses import dataclass, replace

from fieldgen.fields.field import Field
from fieldgen.groups.scalar.methods import ScalarMethod
from fieldgen.ir.function import Function

# The most field elements on the stack in an addition or an inversion, and while a table is made.
_ELEMENTS_OF_CALLEES = 32
_ELEMENTS_PER_ENTRY = 6
# The same where formulas keep elements in registers, and so store only what they spill.
_ELEMENTS_SPILLED = 12
# The same for a flattened comb that has even the inversion in its own frame.
_ELEMENTS_OF_INLINED_COMB = 2
# With the margin this is 790 bytes, and fused formulas on two words were seen to use up to 552.
_ELEMENTS_OF_FUSED_COMB = 16
_BITS_OF_TWO_WORDS = 128

_BITS_OF_QUICK_FIELD = 192
# clang flattens only direct calls, so each function that calls a large one must ask for it.
_COMB_AND_BELOW = ("base_mul", "point_add_affine", "point_to_affine", "inv0")


@dataclass(frozen=True)
class StackUse:
    field: Field
    method: ScalarMethod
    fused: bool

    def marked(self, function: Function) -> Function:
        """Returns the function with what it is to wipe, and flattened if that spares wiping."""
        if not self.method.variant.constant_time:
            return function
        flatten = function.flatten or (self._flattens_comb and function.name in _COMB_AND_BELOW)
        return replace(function, wiped_elements=self.elements(function.name), flatten=flatten)

    def elements(self, name: str) -> int:
        """Returns what the callees of a scalar multiplication may hold, and 0 for any other."""
        match name, self.method.variant.method:
            case "base_mul", _ if self._flattens_comb and self.field.inlines_inversion:
                return _ELEMENTS_OF_INLINED_COMB
            case "base_mul", _ if self.fused and self._element_bits <= _BITS_OF_TWO_WORDS:
                return _ELEMENTS_OF_FUSED_COMB
            case "base_mul", _ if self.field.stays_in_registers:
                return _ELEMENTS_SPILLED
            case "affine_mul", "tau-window" if self._is_quick:
                return _ELEMENTS_SPILLED  # Its table and its sum are in the frame that is measured.
            case "affine_mul", "fixed-window":
                return _ELEMENTS_OF_CALLEES + _ELEMENTS_PER_ENTRY * self.method.entries
            case "affine_mul" | "base_mul", _:
                return _ELEMENTS_OF_CALLEES
        return 0

    @property
    def _element_bits(self) -> int:
        return self.field.representation.element_limit.bit_length()

    @property
    def _is_quick(self) -> bool:
        """Returns whether the field is so quick that the usual estimate would add over 1%.

        A field token may choose a product that keeps a table on the stack, and so rules that out.
        """
        return (
            self.field.stays_in_registers
            and not self.method.variant.field_tokens
            and self._element_bits <= _BITS_OF_QUICK_FIELD
        )

    @property
    def _flattens_comb(self) -> bool:
        return self._is_quick and self.method.comb is not None
