"""Computes on Python integers, to work out the generator's constants."""
