"""Defines straight-line programs of field operations, whichever group they serve.

A formula is a Python function on `Expr`s. `trace` turns it into a `FormulaProgram`, which can be
counted, run on integers, and printed as C over any field variant.
"""
