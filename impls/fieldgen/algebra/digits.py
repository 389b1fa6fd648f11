"""Cuts an integer into digits."""


def split(number: int, count: int, bits: int) -> list[int]:
    """Returns `count` digits of `bits` bits, lowest first."""
    return [number >> (i * bits) & ((1 << bits) - 1) for i in range(count)]
