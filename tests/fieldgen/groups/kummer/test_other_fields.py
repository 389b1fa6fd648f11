"""Surfaces over fields of other sizes. Their orders are unknown, so the harness cannot run them."""

import ctypes
import subprocess
from random import Random

import pytest

import fieldgen
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from fieldbench.catalog.surfaces import KummerSurface
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.generator import question
from fieldgen import spec

MULTIPLY = """
int multiply(uint8_t *bytes, const uint8_t *k) {
    k_affine p;
    if (!k_affine_from_bytes(&p, bytes) || !k_affine_mul(&p, &p, k))
        return 0;
    k_affine_to_bytes(bytes, &p);
    return 1;
}
"""


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("modulus", "variant"),
    [
        *((p, "four-lanes") for p in ("2^61-1", "2^64-59", "2^89-1")),
        *((p, "tuned") for p in ("2^107-1", "2^128-159", "2^130-5", "random-128", "p25519")),
        *((f, "tuned") for f in ("b47", "b127", "b128", "b163")),
    ],
)
def test_multiples_agree_with_the_oracle(tmp_path, modulus, variant):
    catalog, rng = Catalog(), Random(modulus)
    field = catalog.field(modulus)
    constants = tuple(field.oracle.random_unit(rng) for _ in range(3))
    surface = KummerSurface("k", field, (*constants, 5), (), 0, 0).surface
    p = next(filter(None, map(surface.lift, range(2, 99))))
    curve = KummerSurface("k", field, surface.constants, p, 2**100 - 1, 1)
    machine = Toolchain(catalog.platform("native")).machine
    try:
        code = fieldgen.generate(
            spec.request_of(question(Subject(field, curve), machine, "")), variant, "k"
        )
    except spec.UnsupportedError as error:
        pytest.skip(str(error))
    (tmp_path / "k.c").write_text(code.header() + MULTIPLY)
    flags = ["-O1", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", *code.module.build.cflags]
    subprocess.run(["cc", *flags, "k.c", "-o", "k.so"], cwd=tmp_path, check=True)
    multiply = ctypes.CDLL(str(tmp_path / "k.so")).multiply
    for k in (0, 1, rng.getrandbits(100), 2**100 - 1):
        point = ctypes.create_string_buffer(surface.encode(p)[1:], surface.size - 1)
        assert multiply(point, k.to_bytes(13))
        assert point.raw == surface.encode(surface.multiple(k, p))[1:]
