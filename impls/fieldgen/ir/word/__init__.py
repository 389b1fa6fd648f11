"""Straight-line programs of operations on machine words."""
