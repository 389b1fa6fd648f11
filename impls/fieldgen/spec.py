"""Defines what code is generated for: a field, perhaps a curve over it, and a machine."""

from dataclasses import dataclass
from typing import Any, Literal, get_args


class UnsupportedError(Exception):
    """The variant is a valid one, but cannot serve this field, curve or machine."""


class UnknownVariantError(Exception):
    """The name is no variant; the message says what would be one."""


@dataclass(frozen=True)
class PrimeField:
    name: str
    p: int


@dataclass(frozen=True)
class BinaryField:
    """This is GF(2)[z] / polynomial, whose bit i is the coefficient of z^i."""

    name: str
    polynomial: int


@dataclass(frozen=True)
class ExtensionField:
    """This is GF(p)[z] / (z^degree - constant), with p below 2^64."""

    name: str
    p: int
    degree: int
    constant: int


@dataclass(frozen=True)
class QuadraticField(ExtensionField):
    """This is an extension of degree 2 whose p is above 2^64."""


AnyField = PrimeField | BinaryField | ExtensionField


CurveForm = Literal["weierstrass", "binary", "montgomery", "edwards"]


@dataclass(frozen=True)
class Curve:
    """An elliptic curve has a base point of prime order. Scalars are below 2^scalar_bits."""

    name: str
    form: CurveForm
    a: int
    b: int
    gx: int
    gy: int
    order: int
    cofactor: int
    scalar_bits: int
    x_only: bool = False  # whether a binary curve's ladder leaves y out, and so serves the twist


@dataclass(frozen=True)
class EdwardsCurve(Curve):
    """The curve is a x^2 + y^2 = 1 + b x^2 y^2."""


@dataclass(frozen=True)
class Jacobian:
    """The curve is y^2 = f(x), lowest term first. `order` is the group's, or 0 if unknown."""

    name: str
    form: Literal["hyperelliptic"]
    f: tuple[int, ...]
    order: int
    scalar_bits: int

    @property
    def genus(self) -> int:
        return (len(self.f) - 2) // 2


@dataclass(frozen=True)
class KummerSurface:
    """`constants` are the neutral point or, in characteristic 2, the factors of a doubling."""

    name: str
    form: Literal["kummer"]
    constants: tuple[int, ...]
    base: tuple[int, ...]
    order: int
    cofactor: int
    scalar_bits: int


AnyCurve = Curve | Jacobian | KummerSurface


@dataclass(frozen=True)
class Machine:
    """`features` are spelt as in /proc/cpuinfo. `portable` forbids assembly and intrinsics."""

    arch: str
    word_bits: int
    features: frozenset[str] = frozenset()
    portable: bool = False

    @property
    def is_gpu(self) -> bool:
        return self.arch == "cuda"


@dataclass(frozen=True)
class Request:
    field: AnyField
    curve: AnyCurve | None
    machine: Machine


def _field_of(given: dict[str, Any]) -> AnyField:
    name, modulus = given["name"], given["modulus"]
    if given["family"] == "prime":
        return PrimeField(name, modulus)
    if given["family"] == "binary":
        return BinaryField(name, modulus)
    if given["family"] == "extension":
        return ExtensionField(name, modulus, given["degree"], given["constant"])
    if given["family"] == "quadratic":
        return QuadraticField(name, modulus, 2, given["constant"])
    raise UnsupportedError(f"there is no generator for fields of the family {given['family']!r}")


def _curve_of(given: dict[str, Any]) -> AnyCurve:
    if given["form"] == "kummer":
        points: dict[str, Any] = {key: tuple(given[key]) for key in ("constants", "base")}
        return KummerSurface(**given | points)
    if given["form"] == "hyperelliptic":
        return Jacobian(**{**given, "f": tuple(given["f"])})
    if given["form"] == "edwards":
        return EdwardsCurve(**given)
    if given["form"] in get_args(CurveForm):
        return Curve(**given)
    raise UnsupportedError(f"there is no generator for curves of the form {given['form']!r}")


def request_of(question: dict[str, Any]) -> Request:
    """Returns the request in a JSON question, which docs/protocol.md describes."""
    machine = question["machine"]
    return Request(
        _field_of(question["field"]),
        _curve_of(question["curve"]) if question["curve"] else None,
        Machine(**{**machine, "features": frozenset(machine["features"])}),
    )
