"""Brings a modulus as papers, LaTeX and programs write it into one spelling."""

import re

from fieldbench.catalog.names import shorten
from fieldbench.errors import InputError

MAX_TEXT = 20_000

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_SIGNS = str.maketrans(dict(zip("−–‐‑×·⋅∙∗{}~", "----*****() ", strict=True)) | {"≪": "<<"})
_MACROS = (
    (r"\\(?:cdot|times|ast)(?![a-z])", "*"),
    (r"\\ll(?![a-z])", "<<"),
    (r"\\(?:math[a-z]+|text[a-z]*|operatorname)\s*\{([^{}]*)\}", r"\1"),
    (r"\\(?:left|right|bigg?[lr]?|q?quad)(?![a-z])|\\[,;:! ()\[\]]|\$", " "),
)
# The signs // and % are operators too, so they open a comment only if a word follows somewhere.
_COMMENT = re.compile(r"/\*.*|#(?!define\b).*|(?://|%|--|\\\\)(?=[^#]*\b[a-z]).*")
_LABEL = re.compile(r"#define\s+\w+|[a-z][\w :&()]{0,60}?(?::=|=|<-)|[a-z][\w ()]{0,60}:")
_OCTETS = re.compile(r"(?:0x)?((?:[0-9a-f]{1,2}:\s*)+[0-9a-f]{2}):?")
_SPACED_FACTORS = re.compile(r"\^\s*[0-9]+\s+[0-9]|[0-9]\s+[0-9]+\s*\^")


class TooLargeError(InputError):
    """The value is far past every limit, and was not computed."""


def tidy(text: str) -> str:
    """Returns the expression alone, in lower case and without spaces.

    What stood around it goes: an assignment, quotation marks, dollar signs and a comment.
    """
    if len(text) > MAX_TEXT:
        raise TooLargeError(f"{shorten(text)} is over the limit of {MAX_TEXT:,} characters.")
    plain = _COMMENT.sub("", text.lower())
    for macro, meaning in _MACROS:
        plain = re.sub(macro, meaning, plain)
    plain = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: f"^({m[0].translate(_SUPERSCRIPTS)})", plain)
    plain = " ".join(plain.translate(_SIGNS).split()).replace("**", "^").replace("//", "/")
    plain = _unquoted(plain)
    if not _OCTETS.fullmatch(plain) and (label := _LABEL.match(plain)):
        plain = _unquoted(plain[label.end() :])
    if octets := _OCTETS.fullmatch(plain):
        return "0x" + "".join(octet.strip().zfill(2) for octet in octets[1].split(":"))
    if _SPACED_FACTORS.search(plain):
        raise InputError(
            f"{shorten(text)!r} is ambiguous: a space beside a power may part two factors, or the "
            "digits of one number. Write * for a product, as in 2^372*3^239-1."
        )
    return re.sub("[ _]", "", plain)


def _unquoted(text: str) -> str:
    return text.rstrip(" ;.,").strip(" \"'`“”‘’")


def is_hexadecimal(tidied: str) -> bool:
    return re.fullmatch("0x[0-9a-f]+", tidied) is not None
