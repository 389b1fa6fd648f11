"""Computes in binary fields, in vector registers with a carry-less multiplier."""
