"""Reads JSON against a schema, and leaves out the keys that the schema does not have."""

import json
import re
from typing import TypeVar

import msgspec

from fieldbench.errors import InputError

T = TypeVar("T")


def is_json(text: str) -> bool:
    """Returns whether the text opens like JSON, perhaps below a fence or comments."""
    return re.match(r"\s*(?:(?:```|//).*\n\s*)*(\[\s*)?\{", text) is not None


def parse(text: str) -> object:
    """Returns the value. An error's message does not name the file."""
    try:
        return json.loads(text.replace("\N{NO-BREAK SPACE}", " "))
    except (ValueError, RecursionError) as error:
        curly = " Use straight quotation marks." if re.search("[“”]", text) else ""
        advice = " Remove the lines of ```." if text.lstrip().startswith("```") else curly
        advice = " Remove the comments." if text.lstrip().startswith("//") else advice
        raise InputError(f"it is not valid JSON: {error}.{advice}") from None


def convert(value: object, schema: type[T], layout: str) -> T:
    try:
        return msgspec.convert(value, schema, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"it is JSON, but not in {layout}: {error}.") from None
