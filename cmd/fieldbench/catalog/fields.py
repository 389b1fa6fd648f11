"""Makes validated fields from moduli as people type them."""

import dataclasses
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import Literal, assert_never

from fieldbench.catalog import expression, notation
from fieldbench.catalog.names import fold, shorten
from fieldbench.errors import InputError
from fieldbench.oracle import binary_field, extension_field, primes
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.quadratic_field import QuadraticField

FAMILIES = ("prime", "binary", "extension", "quadratic")
MAX_PRIME_BITS = 4096
MAX_RANDOM_BITS = 2048
MAX_BINARY_DEGREE = 1024
MAX_EXTENSION_DEGREE = 64
MAX_QUADRATIC_BITS = 1024
_MOST_TERMS = 7  # of a polynomial that someone might write in hexadecimal

_EXTENSION = re.compile(
    r"g?f\((?P<p>.+)\)\[(?P<z>[a-z])\]/\((?P=z)\^\(?(?P<m>[0-9]{1,30})\)?(?P<tail>[+-].+)\)"
)


@dataclass(frozen=True)
class Field:
    name: str
    family: Literal["prime", "binary", "extension", "quadratic"]
    modulus: int  # p, or a binary field's polynomial
    degree: int = 1  # over the prime field
    constant: int = 0  # in an extension field, the value of z^degree
    # The modulus as it was typed, if tables are to show that and not the name.
    typed: str = dataclasses.field(default="", compare=False, repr=False)

    @property
    def bits(self) -> int:
        return self.degree if self.family == "binary" else self.modulus.bit_length()

    @property
    def is_fp2(self) -> bool:
        """Returns whether it is GF(p^2), whose family is `extension` if p is below 2^64."""
        return self.family != "binary" and self.degree == 2

    @property
    def definition(self) -> str:
        """Returns the field in a form that `parse_field` reads back."""
        match self.family:
            case "prime":
                return expression.spell_integer(self.modulus)
            case "binary":
                return expression.spell_polynomial(binary_field.exponents(self.modulus))
            case "extension":
                p = expression.spell_integer(self.modulus)
                return f"GF({p})[z]/(z^{self.degree}-{self.constant})"
            case "quadratic":
                sign, size = min(
                    ("-", self.constant), ("+", self.modulus - self.constant), key=itemgetter(1)
                )
                p, term = map(expression.spell_integer, (self.modulus, size))
                return f"GF({p})[z]/(z^2{sign}{term if term.isalnum() else f'({term})'})"
        assert_never(self.family)

    @cached_property
    def oracle(self) -> FiniteField:
        match self.family:
            case "prime":
                return PrimeField(self.modulus)
            case "binary":
                return binary_field.BinaryField(self.modulus)
            case "extension" | "quadratic":
                if self.is_fp2:
                    return QuadraticField(self.modulus, self.constant)
                return extension_field.ExtensionField(self.modulus, self.degree, self.constant)
        assert_never(self.family)


def parse_field(text: str) -> Field | None:
    """Returns the field of a modulus or a systematic name, or None if the text is neither.

    The name is the same however the modulus was spelt.
    """
    tidy = notation.tidy(text)
    if match := re.fullmatch("b([0-9]{1,30})", fold(text)):
        return _conventional(int(match[1]))
    if match := re.fullmatch("random([0-9]{1,30})", fold(text)):
        return _random(int(match[1]))
    if re.match(r"g?f\(.*\[", tidy):
        return _extension(text)
    if match := re.fullmatch(r"g?f\(2\^\(?([0-9]{1,30})\)?\)", tidy):
        return _conventional(int(match[1]))
    if expression.looks_like_polynomial(text):
        return _binary(text)
    if re.fullmatch("[0-9a-f]{8,}", tidy) and not tidy.isdigit():
        tidy = text = f"0x{tidy}"
    if not re.match(r"[0-9(-]|g?f\(", tidy):
        return None
    if match := re.fullmatch(r"g?f\((.*)\)", tidy):
        text = match[1]
    try:
        p = _odd_prime(text, MAX_PRIME_BITS)
    except InputError as error:
        if spelling := _square_hint(text):
            raise InputError(f"a field of p^2 elements needs its binomial: {spelling}.") from None
        raise InputError(f"{error} {polynomial_hint(text)}".rstrip()) from None
    name, typed = expression.spell_integer(p), expression.as_typed(text)
    return Field(name, "prime", p, typed=typed * (typed != name))


def polynomial_hint(text: str) -> str:
    """Returns advice if the text is a hexadecimal number that may be meant as a polynomial."""
    tidy = notation.tidy(text)
    bits = int(tidy, 16) if notation.is_hexadecimal(tidy) else 0
    usual = 2 < bits.bit_length() <= MAX_BINARY_DEGREE + 1 and bits.bit_count() <= _MOST_TERMS
    if not usual or binary_field.least_factor_degree(bits):
        return ""
    polynomial = expression.spell_polynomial(binary_field.exponents(bits))
    return f"For GF(2^{bits.bit_length() - 1}), type the polynomial: {polynomial}."


def _odd_prime(text: str, most_bits: int) -> int:
    shown = shorten(text.strip())
    try:
        p = expression.parse_integer(text)
    except notation.TooLargeError:
        p = 1 << most_bits
    if p.bit_length() > most_bits:
        raise InputError(f"{shown} is over the limit of {most_bits} bits. Choose a smaller prime.")
    if p < 2:
        raise InputError(f"{shown} is below 3. The modulus must be an odd prime.")
    if p % 2 == 0:
        advice = "For GF(2^m), write bM, as in b163." if p & (p - 1) == 0 else _prime_below(p)
        raise InputError(f"{shown} is even, and the modulus must be an odd prime. {advice}")
    if not primes.is_prime(p):
        factor = primes.small_factor(p)
        because = f" ({factor} divides it)" if factor else ""
        raise InputError(f"{shown} is not prime{because}. {_prime_below(p)}")
    return p


def _prime_below(n: int) -> str:
    below = primes.odd_prime_below(n) if n.bit_length() <= 640 else None  # Beyond, it is slow.
    if below is None:
        return "Check its digits."
    return f"The nearest prime below is {expression.spell_integer(below)}."


def _random(bits: int) -> Field:
    if not 2 <= bits <= MAX_RANDOM_BITS:
        raise InputError(f"random-N needs N from 2 to {MAX_RANDOM_BITS}. Type a larger prime out.")
    return Field(f"random-{bits}", "prime", primes.random_prime(bits))


def _require_degree(degree: int, most: int, what: str) -> None:
    if not 2 <= degree <= most:
        raise InputError(f"{what} of degree {degree} is outside the limits of 2 to {most}.")


def _conventional(degree: int) -> Field:
    _require_degree(degree, MAX_BINARY_DEGREE, "a binary field")
    return Field(f"b{degree}", "binary", binary_field.conventional_polynomial(degree), degree)


def _binary(text: str) -> Field:
    exponents = expression.parse_exponents(text)
    degree = exponents[0]
    _require_degree(degree, MAX_BINARY_DEGREE, "a binary field")
    polynomial = sum(1 << exponent for exponent in exponents)
    if factor := binary_field.least_factor_degree(polynomial):
        raise InputError(
            f"{shorten(text)} is reducible: it has a factor of degree {factor}. "
            f"b{degree} is that field with its conventional polynomial."
        )
    return Field(expression.spell_polynomial(exponents), "binary", polynomial, degree)


def _has_variable(tail: str, variable: str) -> bool:
    return re.search(f"[xzt{variable}]", re.sub("0x[0-9a-f]+", "", tail)) is not None


def _binomial_hint(p: int) -> str:
    """Returns the binomial with the least constant that makes GF(p^2)."""
    least = next(c for n in count(1) for c in (-n, n) if primes.jacobi(c, p) == -1)
    return f"z^2{-least:+}"


def _square_hint(text: str) -> str:
    """Returns how to write GF(p^2) if the text is an odd prime's square, as p^2."""
    match = re.fullmatch(r"(.+)\^(?:2|\(2\))", notation.tidy(text))
    try:
        p = _odd_prime(match[1], MAX_QUADRATIC_BITS) if match else 0
        if not p or expression.parse_integer(text) != p * p:
            return ""
    except InputError:
        return ""
    return f"GF({shorten(expression.spell_integer(p))})[z]/({_binomial_hint(p)})"


def _extension(text: str) -> Field:
    match = _EXTENSION.fullmatch(notation.tidy(text))
    if not match or _has_variable(match["tail"], match["z"]):
        raise InputError(
            f"cannot read {shorten(text)!r}. "
            "Write an extension field with a binomial, like GF(2^31-1)[z]/(z^6-7)."
        )
    degree = int(match["m"])
    _require_degree(degree, MAX_EXTENSION_DEGREE, "an extension field")
    p = _odd_prime(match["p"], MAX_QUADRATIC_BITS if degree == 2 else 64)
    constant = -expression.parse_integer("0" + match["tail"]) % p
    if degree == 2 and primes.jacobi(constant, p) != -1:
        raise InputError(
            f"the binomial of {shorten(text)} is reducible: it has a factor of degree 1, because "
            f"the value of z^2 is a square modulo p. {_binomial_hint(p)} is irreducible."
        )
    if factor := extension_field.binomial_factor_degree(p, degree, constant):
        raise InputError(
            f"the binomial of {shorten(text)} is reducible: it has a factor of degree {factor}. "
            "Every prime factor r of the degree must divide p-1, with the constant no r-th power."
        )
    field = Field("", "quadratic" if p >> 64 else "extension", p, degree, constant)
    return dataclasses.replace(field, name=field.definition)
