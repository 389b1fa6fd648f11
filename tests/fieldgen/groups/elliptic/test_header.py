"""The header of `bench gen --curve`: its API, its compilers, and constant time."""

import random
import subprocess
from pathlib import Path

import pytest

from fieldbench.catalog.config import Catalog
from fieldbench.oracle.curves import INFINITY
from fieldgen_support.leaks import leak_test
from fieldgen_support.prime import HOST, compile_c
from support import bench

DRIVER = (Path(__file__).parent / "exchange.c").read_text()
ADX = "x86-64-adx"


def write_header(folder, name, target, impl):
    """Writes ec.h, and returns the flags that it and the driver need."""
    if target == ADX and not {"adx", "bmi2", "avx2", "pclmulqdq"} <= HOST.features:
        pytest.skip("this CPU cannot run the x86-64-adx target")
    options = ["--prefix", "ec", "--target", target, "--impl", impl, "--out", folder / "ec.h"]
    assert bench("gen", "--curve", name, *options).returncode == 0
    needed = (folder / "ec.h").read_text().partition("Compile with:")[2].partition("\n")[0]
    return [*needed.split(), *["-DX_ONLY"] * (Catalog(None).curve(name).form == "montgomery")]


class Exchange:
    def __init__(self, folder, name, compiler, flags, target="native", impl="tuned"):
        self.curve = Catalog(None).curve(name)
        self.x_only = self.curve.form == "montgomery"
        flags = [*flags, *write_header(folder, name, target, impl)]
        self.program = compile_c(folder, DRIVER, compiler, flags)

    def run(self, k, encoded):
        given = k.to_bytes(self.curve.oracle.scalar_size) + encoded[1:]
        return subprocess.run([self.program], input=given, capture_output=True)

    def check(self):
        subgroup, rng = self.curve.oracle, random.Random(0)
        group, p, k = subgroup.group, subgroup.random_point(rng), rng.randrange(subgroup.order)
        kp, kg = group.multiple(k, p), group.multiple(k, subgroup.base)
        expected = [kp, kg, group.add(kp, kg), INFINITY, group.double(kp)]
        if self.x_only:
            expected = [(kp[0], 0), (kg[0], 0)]
        done = self.run(k, group.encode(p))
        assert done.returncode == 0, done.stderr.decode()[:3000]
        starts = range(0, len(done.stdout), group.size)
        found = [group.standard_encoding(done.stdout[at : at + group.size]) for at in starts]
        assert found == list(map(group.encode, expected))


SANITIZED = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@pytest.mark.parametrize(
    ("name", "compiler", "flags", "target", "impl"),
    [
        ("secp112r1", "g++", ("-O0", "-std=c++17", "-Wpedantic"), "native", "tuned"),
        ("secp128r1", "clang", ("-O1", "-std=c11", "-Wpedantic"), "portable32", "tuned-var"),
        ("Ed25519", "g++", ("-O0", "-std=c++17", "-Wpedantic"), "portable32", "tuned"),
        ("K-163", "clang++", ("-O0", "-std=c++17"), "native", "tuned-var"),
        ("K-163", "gcc", SANITIZED, "portable32", "wtnaf+base-comb4"),
    ],
)
def test_the_header_builds_cleanly_and_is_right(name, compiler, flags, target, impl, tmp_path):
    Exchange(tmp_path, name, compiler, flags, target, impl).check()


def test_points_off_the_curve_and_unreduced_coordinates_are_refused(tmp_path):
    exchange = Exchange(tmp_path, "secp112r1", "gcc", ["-O0"])
    group, p = exchange.curve.oracle.group, exchange.curve.field.modulus
    x, y = next(point for x in range(99) if (point := group.lift(x)))
    for point, status in [((x, y), 0), ((x, y + 1), 2), ((x + p, y), 2), ((0, 0), 2)]:
        encoded = b"\1" + b"".join(number.to_bytes(14) for number in point)
        assert exchange.run(1, encoded).returncode == status


QUICK = [("P-256", "gcc", ADX), ("secp112r1", "clang", "portable32")]
CURVES = "P-192 P-256 P-521 secp256k1 BN254 BLS12-381 brainpoolP160r1 Curve25519 B-163 K-233"
CURVES += " Ed25519 Ed448"
THOROUGH = [
    pytest.param(name, compiler, target, marks=pytest.mark.sweep)
    for name in CURVES.split()
    for compiler in ("gcc", "clang")
    for target in (ADX, "portable64")
    if (name, compiler, target) not in QUICK
]


def verdict(folder, name, compiler, target, impl):
    flags = ["-DLEAK_TEST", *write_header(folder, name, target, impl)]
    return leak_test(folder, DRIVER, compiler, flags)


@pytest.mark.parametrize(("name", "compiler", "target"), QUICK + THOROUGH)
def test_tuned_neither_branches_nor_indexes_on_secrets(name, compiler, target, tmp_path):
    assert verdict(tmp_path, name, compiler, target, "tuned") == "passed"


def test_that_test_fails_on_variable_time_code(tmp_path):
    assert verdict(tmp_path, "secp112r1", "gcc", "portable64", "naf+safegcd").startswith("leaks")
