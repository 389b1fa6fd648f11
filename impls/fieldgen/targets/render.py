"""Fills the C templates, which are named by their path within templates/."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldgen.algebra.digits import split

if TYPE_CHECKING:
    import jinja2


def braces(value: int | Iterable[Any]) -> str:
    """Returns the C initializer of a word, or of nested arrays of words."""
    if isinstance(value, int):
        return str(value) if value < 10 else f"{value:#x}"
    return "{" + ", ".join(map(braces, value)) + "}"


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # It is slow to import, and a question for presets needs none of it.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        optimized=False,  # a template runs about once, so folding its constants is a loss
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(braces=braces, split=split)
    return environment


def render(template: str | Path, /, **values: object) -> str:
    """Returns a filled template, which is one of ours unless it is given as a Path."""
    if isinstance(template, Path):
        return _environment().from_string(template.read_text()).render(values)
    return _environment().get_template(template).render(values)
