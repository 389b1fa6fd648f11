"""Looks things up by name as people type it, and suggests the nearest if there is none."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar

from fieldbench.errors import InputError

T = TypeVar("T")

_NAME = re.compile(r"\w[\w.+-]{0,79}")


def fold(name: str) -> str:
    """Returns the form in which names are compared, so that `P-192`, `p192` and `P_192` are one."""
    return re.sub(r"[\s_\-‐-―]", "", name).casefold()


def shorten(text: str, most: int = 48) -> str:
    return text if len(text) <= most else f"{text[: most - 15]}...{text[-12:]}"


def require_name(name: str, where: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{where}: {shorten(name)!r} is no valid name. "
            "Use up to 80 letters, digits and the signs _ . + -, starting with a letter or digit."
        )


def unknown(kind: str, name: str, known: Iterable[str], advice: str = "") -> InputError:
    spellings = {fold(spelling): spelling for spelling in reversed(list(known))}
    nearest = get_close_matches(fold(name[:100]), spellings, n=1, cutoff=0.55)
    suggestion = f" Did you mean {spellings[nearest[0]]}?" if nearest else ""
    return InputError(f"unknown {kind} {shorten(name)!r}.{suggestion} {advice}".rstrip())


def look_up(kind: str, name: str, known: Mapping[str, T], advice: str = "") -> T:
    for spelling, entry in known.items():
        if fold(spelling) == fold(name):
            return entry
    raise unknown(kind, name, known, advice)
