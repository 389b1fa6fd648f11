"""Text that has a form of its own in LaTeX, and is an ordinary string to every other format."""

import re
from typing import Self

from fieldbench.errors import InputError

Piece = tuple[str, str | None]  # the plain text, and its LaTeX; None if it is to be escaped

_MODULUS = re.compile(r"(?:[0-9xzt()+*/-]|\^[0-9]+(?![0-9^]))+")


class Typeset(str):
    """Adding a string to it keeps the LaTeX. Every other operation gives the plain text."""

    pieces: tuple[Piece, ...]

    @classmethod
    def of(cls, *pieces: Piece) -> Self:
        text = cls("".join(plain for plain, _ in pieces))
        text.pieces = pieces
        return text

    def __add__(self, other: str) -> Self:
        return self.of(*self.pieces, *pieces_of(other))

    def __radd__(self, other: str) -> Self:
        return self.of(*pieces_of(other), *self.pieces)


def pieces_of(text: str) -> tuple[Piece, ...]:
    return text.pieces if isinstance(text, Typeset) else ((text, None),)


def with_latex(plain: str, latex: str) -> str:
    """Returns the text of a config's key and its twin. Alone, the LaTeX serves every format."""
    return Typeset.of((plain or latex, latex)) if latex else plain


def maths(modulus: str) -> str:
    """Returns a modulus with powers as a formula in LaTeX, and "" for any other text."""
    if "^" not in modulus or not _MODULUS.fullmatch(modulus):
        return ""
    return "$" + re.sub(r"\^([0-9]+)", r"^{\1}", modulus).replace("*", r"\cdot ") + "$"


def require_whole(latex: str) -> None:
    """Refuses LaTeX that TOML has mangled, or that would swallow what follows it."""
    if re.search(r"[\t\b\f\r][a-z]", latex):
        raise InputError(
            r"TOML has read a macro such as \times as an escape. Put it in single quotation marks."
        )
    bare = re.sub(r"\\.", "", latex)
    if "%" in bare:
        raise InputError(r"% starts a comment in LaTeX. Write \%.")
    if bare.count("{") != bare.count("}") or bare.count("$") % 2:
        raise InputError("a brace or a dollar sign is not closed.")
