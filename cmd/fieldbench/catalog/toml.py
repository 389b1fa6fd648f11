"""Reads TOML files against a schema, with errors that name the file and the key."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from fieldbench.catalog.names import unknown
from fieldbench.errors import InputError
from fieldbench.files import read_text

FORMAT = 1

S = TypeVar("S", bound=msgspec.Struct)


class Schema(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A schema describes a table of a file that users write."""


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path).replace("\u00a0", " ")  # as pasted from a web page
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        curly = " Use straight quotation marks." if re.search("[“”‘’]", text) else ""
        advice = " Remove the lines of ```." if text.lstrip().startswith("```") else curly
        if "Unescaped '\\'" in str(error):
            advice = " Put LaTeX, and any other text with a backslash, in single quotation marks."
        raise InputError(f"{path} is not valid TOML: {error}.{advice}") from None
    version = table.pop("format", FORMAT)
    if str(version) != str(FORMAT):
        raise InputError(
            f"{path}: format is {version!r}, and this fieldbench reads format {FORMAT}. "
            "Correct it, or upgrade fieldbench."
        )
    return table


def convert(table: object, schema: type[S], path: Path, key: str = "") -> S:
    """Returns the table as an instance of the schema. `key` is where it stands in the file."""
    where = f"{path}: {key}" if key else str(path)
    for name in table if isinstance(table, dict) else ():
        if name not in schema.__struct_encode_fields__:
            raise InputError(f"{where}: {unknown('key', name, schema.__struct_encode_fields__)}")
    try:
        return msgspec.convert(table, schema)
    except msgspec.ValidationError as error:
        cause, _, inner = str(error).partition(" - at `$")
        place = (key + inner.removesuffix("`")).lstrip(".")
        cause = cause.replace("`object", "`table").replace("Object missing required field", "lacks")
        raise InputError(f"{path}: {place + ': ' if place else ''}{cause}.") from None
