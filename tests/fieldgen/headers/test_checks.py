"""The checked decoders, SEC 1 encodings, and tests for squares, ranges and subgroups."""

import ctypes
import ctypes.util
import random
import subprocess
from pathlib import Path

import pytest

from fieldbench.catalog.config import Catalog
from fieldbench.oracle.kummer import translated
from fieldgen import spec
from fieldgen_support.leaks import leak_test
from fieldgen_support.shipped import ADX, build, header, header_for, sweep
from fieldgen_support.tiny_curves import MACHINE, TinyCurve

DRIVER = (Path(__file__).parent / "checks.c").read_text()
YES, NO = b"\1", b""


def asker(folder, text, flags=""):
    """Returns a function from a kind of request and its operands to the answers."""
    program = build(folder, text, DRIVER, f"gcc -O0 {flags}")

    def ask(kind, operands):
        given = b"".join(kind.encode() + bytes([len(each)]) + each for each in operands)
        lines = subprocess.check_output([program], input=given).decode().splitlines()
        return list(map(bytes.fromhex, lines))

    return ask


def field_header(field):
    return header_for(spec.Request(field, None, MACHINE))


def test_every_string_of_a_prime_field(tmp_path):
    ask, p = asker(tmp_path, field_header(spec.PrimeField("f", 257))), 257
    strings, squares = [n.to_bytes(2) for n in range(1 << 16)], {n * n % p for n in range(p)}
    assert ask("f", strings) == strings[:p] + [NO] * (len(strings) - p)
    assert ask("s", strings[:p]) == [strings[n] if n in squares else NO for n in range(p)]


def test_every_string_of_a_binary_field(tmp_path):
    ask = asker(tmp_path, field_header(spec.BinaryField("f", 0b100101)))
    strings = [bytes([n]) for n in range(256)]
    assert ask("f", strings) == ask("s", strings) == strings[:32] + [NO] * 224


def test_each_coefficient_of_an_extension_is_checked(tmp_path):
    ask = asker(tmp_path, field_header(spec.ExtensionField("f", 7, 2, 3)))
    strings = [bytes([high, low]) for high in range(9) for low in range(9)]
    squares = {bytes([2 * a * b % 7, (b * b + 3 * a * a) % 7]) for a, b in strings}
    assert ask("f", strings) == [each if max(each) < 7 else NO for each in strings]
    assert ask("s", strings) == [each if each in squares else NO for each in strings]


@pytest.mark.parametrize(
    ("tiny", "variant"),
    [
        (TinyCurve("weierstrass", 103, 0, 3), "tuned+subgroup"),
        (TinyCurve("weierstrass", 59, 3, 0), "jacobian+rescale-a"),
        (TinyCurve("binary", 0b100101, 2, 3), "tuned"),
        (TinyCurve("binary", 0b1000011, 2, 3), "tuned-var"),
    ],
    ids=str,
)
def test_every_point_of_a_tiny_curve(tiny, variant, tmp_path):
    curve, ring = tiny.curve, tiny.ring
    ask = asker(tmp_path, header_for(spec.Request(tiny.field, curve, MACHINE), variant))

    def bit(x, y):
        return (ring.mul(y, ring.inv(x)) if tiny.form == "binary" else y) & 1

    whole = {bytes([2 + bit(x, y), x]): bytes([4, x, y]) for x, y in tiny.points}
    short = [bytes([tag, x]) for tag in range(8) for x in range(256)]
    long = [bytes([tag, x, y]) for tag in (2, 4, 6, 7) for x in range(128) for y in range(128)]
    compressed = {value: key for key, value in whole.items()}
    assert ask("u", short) == [whole.get(each, NO) for each in short]
    assert ask("c", long) == [compressed.get(each, NO) for each in long]
    some = next(iter(compressed))
    assert ask("u", [b"", b"\0", b"\2", some[:-1], some + b"\0"]) == [NO] * 5
    assert ask("i", [b"\0", b"\1"]) == [b"\0", b"\0"]

    inside = tiny.multiples((curve.gx, curve.gy))
    assert ask("g", map(bytes, tiny.points)) == [YES if p in inside else NO for p in tiny.points]
    in_range = [YES if 0 < k < curve.order else NO for k in range(256)]
    assert ask("k", [bytes([k]) for k in range(256)]) == in_range


def test_the_subgroup_on_x_alone_leaves_out_the_twist_and_twice_the_order(tmp_path):
    tiny = TinyCurve("montgomery", 101, 5, 1)
    text = header_for(spec.Request(tiny.field, tiny.curve, MACHINE))
    inside = {p[0] for p in tiny.multiples((tiny.curve.gx, tiny.curve.gy))[1:]}
    answers = asker(tmp_path, text, "-DONE_STRING")("g", [bytes([x]) for x in range(101)])
    assert len(inside) > 1 and answers == [YES if x in inside else NO for x in range(101)]


@pytest.mark.parametrize("name", ["Ed25519", *map(sweep, ("FourQ", "BLS12-381", "BLS12-381-G2"))])
def test_the_subgroup_and_the_range_of_a_named_curve(name, tmp_path):
    subgroup, rng = Catalog(None).curve(name).oracle, random.Random(0)
    group, n, size = subgroup.group, subgroup.order, subgroup.scalar_size
    ask = asker(tmp_path, header("portable64", curve=name))
    outside = [p for x in range(1, 30) if (p := group.lift(x)) and group.multiple(n, p)]
    small = [group.multiple(n, p) for p in outside[:4]]
    points = [subgroup.random_point(rng), *outside[:4], *small]
    assert ask("g", [group.encode(p)[1:] for p in points]) == [YES] + [NO] * 8
    scalars = {
        0: NO,
        1: YES,
        n - 1: YES,
        n: NO,
        n + 1: NO,
        256**size - 1: NO,
        256 ** (size - 2): YES,
    }
    assert ask("k", [k.to_bytes(size) for k in scalars]) == list(scalars.values())


def test_the_subgroup_of_a_kummer_surface(tmp_path):
    subgroup, rng = Catalog(None).curve("gaudry-schost-kummer").oracle, random.Random(0)
    surface, p = subgroup.group, subgroup.random_point(rng)
    points = [translated(p, by) for by in range(4)]
    expected = [surface.multiple(subgroup.order, each) == surface.neutral for each in points]
    ask = asker(tmp_path, header("portable64", curve="gaudry-schost-kummer"), "-DONE_STRING")
    answers = ask("g", [surface.encode(each)[1:] for each in points])
    assert [each == YES for each in answers] == expected == [True, False, False, False]


def by_openssl(name, encodings, form):
    """Returns each encoding in OpenSSL's form 2 (compressed) or 4, or NO if it refuses it."""
    if not (path := ctypes.util.find_library("crypto")):
        pytest.skip("needs OpenSSL's libcrypto")
    crypto, size_t = ctypes.CDLL(path), ctypes.c_size_t
    crypto.EC_GROUP_new_by_curve_name.restype = crypto.EC_POINT_new.restype = ctypes.c_void_p
    group = ctypes.c_void_p(crypto.EC_GROUP_new_by_curve_name(crypto.OBJ_sn2nid(name.encode())))
    if not group:
        pytest.skip(f"this OpenSSL lacks {name}")
    point, out = ctypes.c_void_p(crypto.EC_POINT_new(group)), ctypes.create_string_buffer(256)
    results = []
    for each in encodings:
        read = crypto.EC_POINT_oct2point(group, point, each, size_t(len(each)), None)
        length = read and crypto.EC_POINT_point2oct(group, point, form, out, size_t(256), None)
        results.append(out.raw[:length])
    return results


OF_OPENSSL = (
    "secp224r1 prime256v1 secp384r1 secp521r1 secp256k1 brainpoolP256r1 secp112r2 sect163k1"
)
OF_OPENSSL += " sect233r1 sect283k1 sect571r1 c2tnb191v1"


@pytest.mark.parametrize("name", ["secp128r1", "sect113r1", *map(sweep, OF_OPENSSL.split())])
def test_encodings_and_refusals_are_those_of_openssl(name, tmp_path):
    ask, rng = asker(tmp_path, header("portable64", curve=name)), random.Random(name)
    bits = Catalog(None).curve(name).field.bits
    size = (bits + 7) // 8
    abscissas = [*range(1, 6), 256**size - 1, *(rng.getrandbits(bits) for _ in range(40))]
    short = [bytes([tag]) + x.to_bytes(size) for x in abscissas for tag in (2, 3)]
    whole = by_openssl(name, short, 4)
    assert 10 < whole.count(NO) < len(whole) - 10
    assert ask("u", short) == whole
    long = [each[:-1] + bytes([each[-1] ^ flip]) for each in whole if each for flip in (0, 1)]
    assert ask("c", long) == by_openssl(name, long, 2)


SECRETS = """
#include "ec.h"
static void exercise(void) {
    uint8_t bytes[ec_BYTES], k[ec_SCALAR_BYTES], answer;
    ec_fe a;
    get(bytes, sizeof bytes);
    get(k, sizeof k);
    answer = (uint8_t)(ec_from_bytes_checked(&a, bytes) + 2 * ec_scalar_in_range(k));
    answer = (uint8_t)(answer + 4 * ec_is_square(&a));
    put(&answer, 1);
}
"""


@pytest.mark.parametrize("compiler", [sweep("gcc"), "clang"])
def test_the_checks_of_secrets_are_constant_time(compiler, tmp_path):
    (tmp_path / "ec.h").write_text(header(ADX, curve="secp128r1"))
    assert leak_test(tmp_path, SECRETS, compiler, ["-O2"]) == "passed"
