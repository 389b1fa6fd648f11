"""Parses integers and binary polynomials as people type them, and never runs them as code."""

import re

from fieldbench.catalog.names import shorten
from fieldbench.catalog.notation import TooLargeError, tidy
from fieldbench.errors import InputError

MAX_DEPTH = 32
MAX_INTERMEDIATE_BITS = 16_384

# A number may end in a type of C, JavaScript or Rust, which is dropped.
_TOKEN = re.compile(r"(0x[0-9a-f]+|[0-9]+)(?:[ui](?:32|64|128)|u?ll?|u|n)?|(<<|.)", re.DOTALL)
_SHIFT = "Go binds << more tightly than C and Python do. Add brackets, as in (1<<127)-1"


class _Parser:
    """Parses a sum of products of powers.

    sum = [-] product {(+|-) product} | product << power
    product = power {[*|/] power}
    power = atom [^ power]
    """

    def __init__(self, text: str) -> None:
        self.text = shorten(text)
        self.tokens = [number or sign for number, sign in _TOKEN.findall(tidy(text))][::-1]
        self.bracket_closed = False  # whether the last token taken was a closing bracket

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

    def _ambiguous(self, cause: str) -> InputError:
        return InputError(f"{self.text!r} is ambiguous: {cause}.")

    def _require_small(self, bits: int) -> None:
        if bits > MAX_INTERMEDIATE_BITS:
            raise TooLargeError(f"{self.text} has more than {MAX_INTERMEDIATE_BITS} bits.")

    def _take(self, *signs: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in signs else None

    def _sum(self, depth: int) -> int:
        value = -self._product(depth) if self._take("-") else self._product(depth)
        if self._take("<<"):
            return self._shifted(value, self._power(depth))
        while sign := self._take("+", "-"):
            value += self._product(depth) * (1 if sign == "+" else -1)
        if self._take("<<"):
            raise self._ambiguous(_SHIFT)
        return value

    def _shifted(self, value: int, places: int) -> int:
        if self._take("+", "-", "*", "/", "<<"):
            raise self._ambiguous(_SHIFT)
        if places < 0:
            raise self._error("a shift is negative")
        self._require_small(value.bit_length() + places)
        return value << places

    def _factor_follows(self) -> bool:
        """Returns whether a product is written without its sign, which takes a bracket."""
        following = self.tokens[-1] if self.tokens else ""
        return following == "(" or (self.bracket_closed and following[:1].isdigit())

    def _product(self, depth: int) -> int:
        value, last = self._power(depth), "*"
        while (sign := self._take("*", "/")) or self._factor_follows():
            if not sign and last == "/":
                raise self._ambiguous("a/b(c) may divide by b, or by b(c). Add brackets")
            last = sign or "*"
            other = self._power(depth)
            if sign == "/" and (other == 0 or value % other):
                raise self._error("a division leaves a remainder, or is by zero")
            value = value // other if sign == "/" else value * other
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
            self.bracket_closed = True
            return value
        if not self.tokens:
            raise self._error("a number is missing at the end")
        token, self.bracket_closed = self.tokens.pop(), False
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


def as_typed(text: str) -> str:
    """Returns an expression with its terms as they were typed, or "" for a plain number."""
    shown = re.sub(r"\^\(([0-9]+)\)", r"^\1 ", tidy(text))
    shown = re.sub(r"(?<=[0-9)]) ?(?=\()|(?<=[0-9]) (?=[0-9])|(?<=\))(?=[0-9])", "*", shown)
    shown = shown.replace(" ", "")
    return shown if re.search(r"[-+*/^<]", shown) else ""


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
