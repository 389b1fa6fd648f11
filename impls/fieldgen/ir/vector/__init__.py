"""Holds straight-line programs of carry-less operations on vector registers."""
