"""The header of `bench gen --curve`: its API, its compilers, and constant time."""

import random
import subprocess
from pathlib import Path

import pytest

from fieldbench.catalog.config import Catalog
from fieldbench.oracle.curves import INFINITY
from fieldgen_support.prime import HOST, compile_c, need
from support import bench

DRIVER = (Path(__file__).parent / "exchange.c").read_text()
ADX = "x86-64-adx"
VALGRIND = ("valgrind", "--quiet", "--error-exitcode=9")


class Exchange:
    def __init__(self, folder, name, compiler, flags, target="native", impl="tuned"):
        if target == ADX and not {"adx", "bmi2", "avx2", "pclmulqdq"} <= HOST.features:
            pytest.skip("this CPU cannot run the x86-64-adx target")
        options = ["--prefix", "ec", "--target", target, "--impl", impl, "--out", folder / "ec.h"]
        assert bench("gen", "--curve", name, *options).returncode == 0
        needed = (folder / "ec.h").read_text().partition("Compile with:")[2].partition("\n")[0]
        self.curve = Catalog(None).curve(name)
        self.x_only = self.curve.form == "montgomery"
        flags = [*flags, *needed.split(), *["-DX_ONLY"] * self.x_only]
        self.program = compile_c(folder, DRIVER, compiler, flags)

    def run(self, k, encoded, launcher=()):
        given = k.to_bytes(self.curve.oracle.scalar_size) + encoded[1:]
        return subprocess.run([*launcher, self.program], input=given, capture_output=True)

    def check(self, launcher=()):
        subgroup, rng = self.curve.oracle, random.Random(0)
        group, p, k = subgroup.group, subgroup.random_point(rng), rng.randrange(subgroup.order)
        kp, kg = group.multiple(k, p), group.multiple(k, subgroup.base)
        expected = [kp, kg, group.add(kp, kg), INFINITY, group.double(kp)]
        if self.x_only:
            expected = [(kp[0], 0), (kg[0], 0)]
        done = self.run(k, group.encode(p), launcher)
        assert done.returncode == 0, done.stderr.decode()[:3000]
        assert done.stdout == b"".join(map(group.encode, expected))


SANITIZED = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@pytest.mark.parametrize(
    ("name", "compiler", "flags", "target", "impl"),
    [
        ("secp112r1", "g++", ("-O0", "-std=c++17", "-Wpedantic"), "native", "tuned"),
        ("secp128r1", "clang", ("-O1", "-std=c11", "-Wpedantic"), "portable32", "tuned-var"),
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


QUICK = [
    ("P-256", "gcc", ADX),
    ("secp256k1", "clang", ADX),
    ("Curve25519", "gcc", ADX),
    ("B-163", "gcc", ADX),
    ("secp112r1", "clang", "portable32"),
]
THOROUGH = [
    pytest.param(name, compiler, target, marks=pytest.mark.sweep)
    for name in ("P-192", "P-521", "BN254", "BLS12-381", "brainpoolP160r1", "Curve25519", "K-233")
    for compiler in ("gcc", "clang")
    for target in (ADX, "portable64")
    # Valgrind 3.19 cannot decode the form of vmovq that clang picks in a binary field.
    if (name, compiler, target) not in [*QUICK, ("K-233", "clang", ADX)]
]


def under_valgrind(folder, name, compiler, target, impl):
    need("valgrind")
    flags = ["-O2", "-gdwarf-4", "-DUNDER_VALGRIND"]
    return Exchange(folder, name, compiler, flags, target, impl)


@pytest.mark.parametrize(("name", "compiler", "target"), QUICK + THOROUGH)
def test_tuned_neither_branches_nor_indexes_on_secrets(name, compiler, target, tmp_path):
    under_valgrind(tmp_path, name, compiler, target, "tuned").check(VALGRIND)


def test_that_test_fails_on_variable_time_code(tmp_path):
    exchange = under_valgrind(tmp_path, "secp112r1", "gcc", "portable64", "naf+safegcd")
    with pytest.raises(AssertionError, match="depends on uninitialised"):
        exchange.check(VALGRIND)
