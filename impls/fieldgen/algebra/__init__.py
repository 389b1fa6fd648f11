"""Arithmetic on Python integers, from which the generator works out its constants."""
