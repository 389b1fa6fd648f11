"""Reads curve parameters and keys in PEM and DER, through asn1crypto."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from math import isqrt
from typing import Any

from asn1crypto import core, keys, pem, x509

from fieldbench.catalog import curves
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.expression import spell_polynomial
from fieldbench.catalog.foreign.points import decode_point
from fieldbench.errors import InputError

_SM2 = "1.2.156.10197.1.301"  # asn1crypto has no name for it
_XDH_BYTES = {"x25519": 32, "x448": 56}
_LIBRARY_ERRORS = (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError)


@contextmanager
def _parsing(cause: str) -> Iterator[None]:
    """Turns the library's errors into ours. It parses lazily, so any access may raise one."""
    try:
        yield
    except InputError:
        raise
    except _LIBRARY_ERRORS:
        raise InputError(cause) from None


def unarmour(text: str) -> bytes:
    """Returns the DER of the first PEM block."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    with _parsing("its PEM block is cut short or damaged."):
        der: bytes = pem.unarmor("\n".join(lines).encode())[2]
    return der


def curve_of(der: bytes, catalog: Catalog) -> curves.Curve | str:
    """Returns the curve of parameters, a key or a certificate, or its name if that is all."""
    for schema in (keys.ECDomainParameters, keys.ECPrivateKey, *_KEY_SCHEMAS):
        with suppress(*_LIBRARY_ERRORS):
            found = _parameters(schema.load(der, strict=True))
            if isinstance(found, str):
                return found
            if found.name == "named":
                return "SM2" if found.chosen.dotted == _SM2 else str(found.native)
            if found.name == "specified":
                return _specified(found.native, catalog)
    raise InputError(
        "it holds no parameters of an elliptic curve, or is cut short. "
        "`openssl ecparam -name NAME -param_enc explicit` writes such a file."
    )


_KEY_SCHEMAS = (keys.PublicKeyInfo, keys.PrivateKeyInfo, x509.Certificate)


def _parameters(value: Any) -> Any:
    """Returns the value's ECDomainParameters, or the name of a curve that has an algorithm."""
    if isinstance(value, keys.ECDomainParameters):
        return value
    if isinstance(value, keys.ECPrivateKey):
        return value["parameters"]
    if isinstance(value, x509.Certificate):
        value = value.public_key
    algorithm = value[
        "algorithm" if isinstance(value, keys.PublicKeyInfo) else "private_key_algorithm"
    ]
    name = algorithm["algorithm"].native
    return name if name in ("x25519", "x448", "ed25519", "ed448") else algorithm["parameters"]


def _specified(domain: dict[str, Any], catalog: Catalog) -> curves.Curve:
    modulus, order = domain["field_id"]["parameters"], domain["order"]
    is_prime = domain["field_id"]["field_type"] == "prime_field"
    if (modulus.bit_length() if is_prime else modulus["m"]) > curves.MAX_CURVE_BITS:
        raise InputError(f"its field is over the limit of {curves.MAX_CURVE_BITS} bits.")
    field = catalog.field(str(modulus) if is_prime else _polynomial(modulus))
    a, b = (int.from_bytes(domain["curve"][key]) for key in "ab")
    if not (field.oracle.contains(a) and field.oracle.contains(b)):
        raise InputError("a or b is no element of its field.")
    cofactor = domain["cofactor"] or _cofactor(field.oracle.order, order)
    form: curves.Form = "weierstrass" if is_prime else "binary"
    curve = curves.Curve("", form, field, a, b, 0, 0, order, cofactor)
    try:
        gx, gy = decode_point(curve, domain["base"])
    except InputError as error:
        raise InputError(f"the base point: {error}") from None
    return replace(curve, gx=gx, gy=gy)


def _polynomial(field: dict[str, Any]) -> str:
    """Tells the basis by its parameters, since asn1crypto has wrong identifiers for all three."""
    if (terms := field["parameters"]) is None:
        raise InputError("its field is in a normal basis. Give the curve in a polynomial basis.")
    middle = [terms] if isinstance(terms, int) else list(terms.values())
    return spell_polynomial([field["m"], *middle, 0])


def _cofactor(q: int, order: int) -> int:
    """Returns the cofactor that a file leaves out, if Hasse's bound allows just one."""
    if order**2 <= 16 * q:
        raise InputError("it has no cofactor, and the order is too small to tell it.")
    return (q + 1 + isqrt(4 * q)) // order


def public_key(der: bytes) -> bytes:
    """Returns the encoded point of a SubjectPublicKeyInfo."""
    with _parsing("the public key is malformed."):
        info = core.Sequence.load(der, strict=True)
        return bytes(core.OctetBitString.load(info[1].dump()).native)


def private_key(der: bytes) -> int | bytes:
    """Returns the scalar of a PKCS #8 key, which for X25519 and X448 is still encoded."""
    with _parsing("the private key is malformed."):
        info = keys.PrivateKeyInfo.load(der, strict=True)
        held = bytes(core.Sequence.load(der)[2].contents)
        # Some writers leave out the inner octet string of RFC 8410, and the length shows that.
        if len(held) == _XDH_BYTES.get(info.algorithm):
            return held
        inner = info["private_key"].parsed
        secret: int | bytes = (
            inner["private_key"] if isinstance(inner, keys.ECPrivateKey) else inner
        ).native
    return secret
