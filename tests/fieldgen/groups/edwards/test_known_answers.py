"""Known answers, as vector files: public keys that the openssl command derives, and FourQlib's."""

import hashlib
import random
import shutil
import subprocess

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from support import assert_all_ok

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


def assert_tuned_passes(folder, lines):
    path = folder / "known.csv"
    path.write_text("\n".join(["curve,k,px,py,qx,qy", *lines]))
    frame = fieldbench.check(vectors=path, impl="fieldgen/tuned", op="pmul,pmul-base", effort=0.01)
    assert_all_ok(frame)
    given = f"{len(lines)} of the cases are given vectors"
    assert [given in note for note in frame.note] == [True, True]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
@pytest.mark.parametrize("name", SCHEMES)
def test_tuned_makes_the_keys_of_openssl(name, tmp_path):
    rng = random.Random(name)
    assert_tuned_passes(tmp_path, [vector(name, rng) for _ in range(KEYS)])


def test_tuned_finds_a_multiple_that_fourqlib_tests_for(tmp_path):
    """The point is 1002 G. An element's coefficient of z comes first."""
    curve = Catalog().curve("FourQ")
    x = "5327af7d84238cd0aa270f644a65d473" + "3e243958590c4d906480b1ef0a151db0"
    y = "293eb1e26dd23b4e4e752648ac2ef0ab" + "3ef69a49cb7e02375e06003d73c43eb1"
    assert_tuned_passes(tmp_path, [f"FourQ,{1002:x},{curve.gx:x},{curve.gy:x},{x},{y}"])
