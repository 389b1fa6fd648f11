"""Holds straight-line programs on the 64-bit lanes of vector registers."""
