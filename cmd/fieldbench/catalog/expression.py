"""Parses integers and binary polynomials as people type them, and never runs them as code."""

import re

from fieldbench.catalog.names import shorten
from fieldbench.errors import InputError

MAX_TEXT = 20_000
MAX_DEPTH = 32
MAX_INTERMEDIATE_BITS = 16_384

_TOKEN = re.compile(r"0x[0-9a-f]+|[0-9]+|.", re.DOTALL)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_SIGNS = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "{": "(", "}": ")"})


class TooLargeError(InputError):
    """The value is far past every limit, and was not computed."""


def tidy(text: str) -> str:
    """Returns text as pasted from a paper, LaTeX or a program, in one spelling."""
    if len(text) > MAX_TEXT:
        raise TooLargeError(f"{shorten(text)} is over the limit of {MAX_TEXT:,} characters.")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: "^" + m[0].translate(_SUPERSCRIPTS), text)
    return re.sub(r"[\s_]", "", text.translate(_SIGNS).lower().replace("**", "^"))


class _Parser:
    """Parses a sum of products of powers.

    sum = [-] product {(+|-) product}; product = power {(*|/) power}; power = atom [^ power]
    """

    def __init__(self, text: str) -> None:
        self.text = shorten(text)
        self.tokens = _TOKEN.findall(tidy(text))[::-1]

    def parse(self) -> int:
        value = self._sum(0)
        if self.tokens:
            raise self._error(f"{self.tokens[-1]!r} is not expected there")
        return value

    def _error(self, cause: str) -> InputError:
        return InputError(
            f"cannot read {self.text!r}: {cause}. "
            "Write a number in decimal, in hexadecimal after 0x, or like 2^255-19."
        )

    def _require_small(self, bits: int) -> None:
        if bits > MAX_INTERMEDIATE_BITS:
            raise TooLargeError(f"{self.text} has more than {MAX_INTERMEDIATE_BITS} bits.")

    def _take(self, *signs: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in signs else None

    def _sum(self, depth: int) -> int:
        value = -self._product(depth) if self._take("-") else self._product(depth)
        while sign := self._take("+", "-"):
            value += self._product(depth) * (1 if sign == "+" else -1)
        return value

    def _product(self, depth: int) -> int:
        value = self._power(depth)
        while sign := self._take("*", "/"):
            other = self._power(depth)
            if sign == "/" and (other == 0 or value % other):
                raise self._error("a division leaves a remainder, or is by zero")
            value = value * other if sign == "*" else value // other
            self._require_small(value.bit_length())
        return value

    def _power(self, depth: int) -> int:
        if depth > MAX_DEPTH:
            raise self._error(f"it is nested more than {MAX_DEPTH} deep")
        base = self._atom(depth)
        if not self._take("^"):
            return base
        exponent = self._power(depth + 1)
        if exponent < 0:
            raise self._error("an exponent is negative")
        self._require_small((abs(base).bit_length() - 1) * exponent)
        return int(base**exponent)

    def _atom(self, depth: int) -> int:
        if self._take("("):
            value = self._sum(depth + 1)
            if not self._take(")"):
                raise self._error("a bracket is not closed")
            return value
        if not self.tokens:
            raise self._error("a number is missing at the end")
        token = self.tokens.pop()
        if token[0] not in "0123456789":
            raise self._error(f"{token!r} is not expected there")
        self._require_small(4 * len(token.lstrip("0")))  # This keeps to Python's limit on digits.
        return int(token, 16) if token.startswith("0x") else int(token.lstrip("0") or "0")


def parse_integer(text: str) -> int:
    return _Parser(text).parse()


def looks_like_polynomial(text: str) -> bool:
    return re.match(r"(1\+)?([xzt])(\^|\+|$)", tidy(text)) is not None


def parse_exponents(text: str) -> list[int]:
    """Returns the exponents of a polynomial over GF(2) in x, z or t, highest first."""
    found: list[int] = []
    for term in re.split("[+-]", tidy(text)):
        match = re.fullmatch(r"1|[xzt](?:\^\(?([0-9]{1,30})\)?)?", term)
        if not match:
            raise InputError(
                f"cannot read the term {shorten(term)!r} of {shorten(text)!r}. "
                "Write a polynomial over GF(2) like x^47+x^5+1."
            )
        found.append(0 if term == "1" else int(match[1] or 1))
    if len(set(found)) < len(found):
        raise InputError(f"{shorten(text)} has a term twice. Write each once.")
    return sorted(found, reverse=True)


def spell_polynomial(exponents: list[int]) -> str:
    return "+".join({0: "1", 1: "x"}.get(e, f"x^{e}") for e in exponents)


def spell_integer(n: int) -> str:
    """Returns the number's one spelling: a few powers of two if that is short, else digits."""
    plain = str(n) if n < 1 << 64 else hex(n)
    terms, rest = "", n
    while abs(rest) >= 1 << 16 and len(terms) < len(plain):
        exponent = (abs(rest) * 3 // 2).bit_length() - 1  # of the nearest power of two
        terms += f"{'+' if rest > 0 else '-'}2^{exponent}"
        rest -= 1 << exponent if rest > 0 else -1 << exponent
    sparse = (terms + (f"{rest:+}" if rest else "")).removeprefix("+")
    return sparse if terms and len(sparse) < len(plain) else plain
