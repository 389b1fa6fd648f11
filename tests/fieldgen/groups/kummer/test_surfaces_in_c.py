"""Generated code for Kummer surfaces and for curve2251, through the harness."""

import subprocess

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.oracle.binary_field import BinaryField
from support import assert_all_ok, bench, csv_rows
from support.surfaces import KNOWN, OWN_SURFACES, K, vector_file

CATALOG = Catalog()


def known_answers(folder):
    return vector_file(
        folder, *((name, K, CATALOG.curve(name).base, q) for name, q in KNOWN.items())
    )


def test_tuned_gives_the_known_answers(tmp_path):
    frame = fieldbench.check(vectors=known_answers(tmp_path), impl="fieldgen/tuned", effort=0.05)
    assert_all_ok(frame)
    assert set(frame.curve) == set(KNOWN)
    assert set(frame.constant_time) == {"yes"}
    assert frame[frame.op == "pmul"].note.str.contains("1 of the cases are given vectors").all()


@pytest.mark.sweep
def test_a_wrong_vector_is_reported(tmp_path):
    name = "gaudry-schost-kummer"
    path = vector_file(tmp_path, (name, K + 1, CATALOG.curve(name).base, KNOWN[name]))
    frame = fieldbench.check(vectors=path, impl="fieldgen/tuned", op="pmul", effort=0.05)
    assert list(frame.status) == ["wrong"]


def test_curve2251_gives_the_known_answer_of_mpfq(tmp_path):
    """That code runs on the curve with b^4, in the coordinate u = x/b, and from u = 9."""
    curve = CATALOG.curve("curve2251")
    field = BinaryField(curve.field.modulus)
    answer = 0x26ED47947D07C94A5B760B6441BB4F3BE91BD0A97C01A25940635B9CBCD83E6
    px, qx = (field.sqrt(field.sqrt(field.mul(u, curve.b))) for u in (9, answer))
    twist_order = 2**251 + 1 - 2 * curve.order
    rows = f"curve2251,{8 * K:x},{px:x},,{qx:x},\ncurve2251,{twist_order + 1:x},9,,9,\n"
    (tmp_path / "v.csv").write_text("curve,k,px,py,qx,qy\n" + rows)
    frame = fieldbench.check(
        vectors=tmp_path / "v.csv", impl="fieldgen/tuned", op="pmul", effort=0.05
    )
    assert_all_ok(frame)
    assert "2 of the cases are given vectors" in frame.note.item()


@pytest.mark.parametrize(
    ("curve", "variant"),
    [
        ("tiny-prime", "tuned"),
        pytest.param("no-rosenhain", "ladder+w32", marks=pytest.mark.sweep),
        pytest.param("tiny-binary", "ladder+guide", marks=pytest.mark.sweep),
    ],
)
def test_a_users_tiny_surface(curve, variant):
    options = {"config": OWN_SURFACES, "impl": f"fieldgen/{variant}", "effort": 0.2}
    assert_all_ok(fieldbench.check(curve=curve, **options))


EXCHANGE = """
#include "kummer.h"
int main(void) {
    uint8_t a[k_SCALAR_BYTES] = {1, 2, 3}, b[k_SCALAR_BYTES] = {0, 5, 6};
    uint8_t bytes[k_POINT_BYTES] = {0};
    k_affine base, ours, theirs;
    if (k_affine_from_bytes(&base, bytes))
        return 1;
    k_affine_set_base(&base);
    if (!k_affine_mul(&ours, &base, a) || !k_affine_mul(&theirs, &base, b))
        return 2;
    k_affine_to_bytes(bytes, &ours);
    if (!k_affine_from_bytes(&ours, bytes))
        return 3;
    bytes[k_POINT_BYTES - 1] ^= 1;
    if (k_affine_from_bytes(&base, bytes))
        return 4;
    k_affine_mul(&ours, &ours, b);
    k_affine_mul(&theirs, &theirs, a);
    if (memcmp(&ours, &theirs, sizeof ours) || k_affine_is_neutral(&ours))
        return 5;
    k_set_zero(&base.y);
    return k_affine_mul(&ours, &base, a);
}
"""


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "compiler"),
    [
        ("gaudry-schost-kummer", "c++ -x c++"),
        ("surf127eps", "cc -std=c11"),
        ("surf2113", "c++ -x c++"),
    ],
)
def test_two_parties_agree_by_the_header(tmp_path, name, compiler):
    done = bench("gen", "--curve", name, "--prefix", "k", "--out", tmp_path / "kummer.h")
    assert done.returncode == 0
    (tmp_path / "main.c").write_text(EXCHANGE)
    flags = ["-O2", "-march=native", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    subprocess.run([*compiler.split(), *flags, "main.c"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 0


@pytest.mark.sweep
@pytest.mark.parametrize("curve", [*KNOWN, "curve2251"])
def test_tuned_passes_the_leak_test(curve):
    done = bench(
        "check", "--curve", curve, "--impl", "fieldgen/tuned", "--constant-time", "--format", "csv"
    )
    assert {row["leak_test"] for row in csv_rows(done.stdout)} == {"passed"}


@pytest.mark.sweep
@pytest.mark.parametrize("curve", KNOWN)
def test_every_preset(curve):
    frame = fieldbench.check(curve=curve, impl="fieldgen/*,fieldgen/tuned+w32,fieldgen/tuned+c")
    assert_all_ok(frame[frame.status != "unsupported"])
