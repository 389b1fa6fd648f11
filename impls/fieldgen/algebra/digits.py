"""Cuts an integer into digits, and a product into columns."""


def split(number: int, count: int, bits: int) -> list[int]:
    """Returns `count` digits of `bits` bits, lowest first."""
    return [number >> (i * bits) & ((1 << bits) - 1) for i in range(count)]


def diagonal(k: int, a_count: int, b_count: int) -> list[tuple[int, int]]:
    """Returns the pairs of digit indexes whose product falls in column k of a product."""
    return [(i, k - i) for i in range(max(0, k - b_count + 1), min(k + 1, a_count))]
