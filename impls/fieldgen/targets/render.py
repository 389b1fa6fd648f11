"""Fills the C templates, which are named by their path within templates/."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import jinja2

from fieldgen.algebra.digits import split


def braces(words: Iterable[int]) -> str:
    """A C initializer of an array. Templates have it as a filter."""
    return "{" + ", ".join(str(word) if word < 10 else f"{word:#x}" for word in words) + "}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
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
