"""Fills the C templates, which are named by their path within this package."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import jinja2


def split(number: int, count: int, bits: int) -> list[int]:
    """`count` digits of `bits` bits, lowest first."""
    return [number >> (i * bits) & ((1 << bits) - 1) for i in range(count)]


def braces(words: Iterable[int]) -> str:
    """A C initializer of an array. Templates have it as a filter."""
    return "{" + ", ".join(str(word) if word < 10 else f"{word:#x}" for word in words) + "}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(braces=braces, split=split)
    return environment


def render(template: str, /, **values: object) -> str:
    """By convention `P` is the prefix and `W` the word size."""
    return _environment().get_template(template).render(values)
