"""Public keys that the openssl command derives from seeded private keys, as vector files."""

import hashlib
import random
import shutil
import subprocess

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from support import assert_all_ok

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")

KEYS = 4
# For each curve: the end of its OID in RFC 8410, a key's length, and what makes the scalar's bytes.
SCHEMES = {
    "Ed25519": (112, 32, lambda secret: hashlib.sha512(secret).digest()[:32]),
    "Ed448": (113, 57, lambda secret: hashlib.shake_256(secret).digest(56)),
    "X448": (111, 56, bytes),
}


def public_key(oid, secret):
    size = len(secret)
    pkcs8 = bytes([48, size + 14, 2, 1, 0, 48, 5, 6, 3, 43, 101, oid, 4, size + 2, 4, size])
    command = ["openssl", "pkey", "-inform", "DER", "-pubout", "-outform", "DER"]
    return subprocess.check_output(command, input=pkcs8 + secret)[-size:]


def vector(name, rng):
    curve, (oid, size, expand) = Catalog().curve(name), SCHEMES[name]
    secret, top = rng.randbytes(size), 1 << curve.scalar_bits - 1
    k = top | int.from_bytes(expand(secret), "little") % top & -curve.cofactor
    public = int.from_bytes(public_key(oid, secret), "little")
    if curve.form == "montgomery":
        return f"{name},{k:x},{curve.gx:x},,{public:x},"
    (parity, y), p = divmod(public, 1 << 8 * size - 1), curve.field.modulus
    x = curve.oracle.group.with_ordinate(y)[0]
    x = x if x % 2 == parity else p - x
    assert curve.oracle.group.multiple(k, curve.oracle.base) == (x, y)
    return f"{name},{k:x},{curve.gx:x},{curve.gy:x},{x:x},{y:x}"


@pytest.mark.parametrize("name", SCHEMES)
def test_tuned_makes_the_same_keys(name, tmp_path):
    rng, path = random.Random(name), tmp_path / "keys.csv"
    path.write_text("\n".join(["curve,k,px,py,qx,qy", *(vector(name, rng) for _ in range(KEYS))]))
    frame = fieldbench.check(vectors=path, impl="fieldgen/tuned", op="pmul,pmul-base", effort=0.01)
    assert_all_ok(frame)
    assert [f"{KEYS} of the cases are given vectors" in note for note in frame.note] == [True] * 2
