"""Straight-line programs of field operations. Nothing here knows which group they serve.

A formula is a Python function on `Value`s. `trace` turns it into a `FormulaProgram`, which can be
counted, run on integers, and printed as C over any field variant.
"""
