"""Multiplies by scalars in any group, and finds the constants and bounds that this takes."""
