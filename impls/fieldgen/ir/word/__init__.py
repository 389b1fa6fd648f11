"""Holds straight-line programs of operations on machine words."""

from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import Value, WordProgram, Words

__all__ = ["Number", "Value", "WordProgram", "Words"]
