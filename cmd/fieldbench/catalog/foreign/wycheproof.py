"""Reads JSON in Wycheproof's layouts for ECDH and XDH, in each of their encodings of keys."""

import base64
import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from fieldbench.catalog.curves import Curve
from fieldbench.catalog.foreign import asn1, json_text
from fieldbench.catalog.foreign.answers import Answers, Product
from fieldbench.catalog.foreign.points import decode_point
from fieldbench.catalog.names import shorten
from fieldbench.errors import InputError
from fieldbench.oracle.curves import INFINITY

_LAYOUT = "Wycheproof's layout for ECDH or XDH"
_INVALID = "marked invalid, for a test of input validation, which is not arithmetic"
_MERELY_ACCEPTABLE = "marked acceptable, with a key that is malformed or outside the subgroup"
_WEB_NAMES = {"P-256K": "secp256k1"}

Key = str | dict[str, object]  # hexadecimal, PEM, or a JSON web key


class _Test(Struct, rename="camel"):
    tc_id: int
    public: Key
    private: Key
    shared: str
    result: Literal["valid", "acceptable", "invalid"]


class _Group(Struct):
    curve: str
    tests: list[_Test]
    type: str = ""
    encoding: str = ""


class _File(Struct, rename="camel"):
    test_groups: list[_Group]


def read(text: str, path: Path, answers: Answers) -> None:
    try:
        document = json_text.parse(text)
        algorithm = str(document.get("algorithm", "ECDH")) if isinstance(document, dict) else "ECDH"
        if algorithm.upper() not in ("ECDH", "XDH"):
            raise InputError(f"its cases are for {shorten(algorithm)!r}, not for ECDH or XDH.")
        groups = json_text.convert(document, _File, _LAYOUT).test_groups
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for group in groups:
        for test in group.tests:
            if test.result == "invalid":
                answers.leave_out(_INVALID)
            elif curve := answers.curve(_WEB_NAMES.get(group.curve, group.curve)):
                place = f"tcId {test.tc_id}"
                try:
                    product = (_xdh if curve.form == "montgomery" else _ecdh)(group, test, curve)
                except InputError as error:
                    if test.result == "valid":
                        raise InputError(f"{path}, {place}: {error}") from None
                    answers.leave_out(_MERELY_ACCEPTABLE)
                else:
                    answers.add(place, curve, product)


def _ecdh(group: _Group, test: _Test, curve: Curve) -> Product:
    if isinstance(test.public, dict):
        encoded = b"\4" + _member(test.public, "x") + _member(test.public, "y")
    elif "ecpoint" in (group.type + group.encoding).lower():
        encoded = _bytes(test.public, "public")
    else:
        encoded = asn1.public_key(_bytes(test.public, "public"))
    point, shared = decode_point(curve, encoded), _bytes(test.shared, "shared")
    # There the answer would depend on whether the cofactor is cleared, which the file leaves open.
    if curve.cofactor > 1 and not curve.oracle.surely_contains(point):
        raise InputError("the public key is outside the subgroup.")
    if len(shared) != curve.field.oracle.size:
        raise InputError("shared is not as long as an element of the field.")
    secret = _secret(test.private, is_wrapped=False)
    k = secret if isinstance(secret, int) else int.from_bytes(secret)
    return Product(k, point, (int.from_bytes(shared),))


def _xdh(group: _Group, test: _Test, curve: Curve) -> Product:
    """Returns the product that RFC 7748 makes of the keys. A result of zero is infinity."""
    is_wrapped = re.search("asn|pem", group.type.lower()) is not None
    if isinstance(test.public, dict):
        public = _member(test.public, "x")
    else:
        public = _bytes(test.public, "public")
        public = asn1.public_key(public) if is_wrapped else public
    secret, shared = _secret(test.private, is_wrapped), _bytes(test.shared, "shared")
    size, bits = curve.field.oracle.size, curve.field.bits
    if isinstance(secret, int) or not len(secret) == len(public) == len(shared) == size:
        raise InputError(f"public, private and shared must each have {size} bytes.")
    k, u, x = (int.from_bytes(value, "little") for value in (secret, public, shared))
    k = (k % (1 << bits) | 1 << (bits - 1)) // curve.cofactor * curve.cofactor
    return Product(k, (u % (1 << bits) % curve.field.modulus,), (x,) if x else INFINITY)


def _secret(key: Key, is_wrapped: bool) -> int | bytes:
    if isinstance(key, dict):
        return _member(key, "d")
    data = _bytes(key, "private")
    return asn1.private_key(data) if is_wrapped or "-----BEGIN" in key else data


def _bytes(text: str, name: str) -> bytes:
    if "-----BEGIN" in text:
        return asn1.unarmour(text)
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise InputError(f"{name} is not hexadecimal: {shorten(text)!r}.") from None


def _member(key: dict[str, object], name: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(f"{key[name]}==")
    except (KeyError, ValueError):
        raise InputError(f"a web key has no {name} in base64url.") from None
