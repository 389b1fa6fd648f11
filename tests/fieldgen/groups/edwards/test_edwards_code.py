"""Our Edwards code: every pair and scalar on tiny curves, and the check on real ones."""

import ctypes
from itertools import product

import pytest

import fieldbench
import fieldgen
from fieldbench.catalog.subjects import Subject
from fieldbench.cli.gen import TARGETS
from fieldbench.toolchain.generator import question
from fieldgen import spec
from fieldgen_support.requests import request_for
from fieldgen_support.tiny_curves import Loaded
from support import assert_all_ok
from support.edwards import OWN_EDWARDS, own_curve, served_points

CASES = {
    "minus-one": ["tuned", "tuned-var", "fixed-window2+base-comb3+w32"],
    "plus-one": ["tuned", "naf"],
    "general": ["fixed-window8+base-window2", "tuned-var+fixed-window3", "double-add+base-window"],
    "over-fp2": ["tuned", "tuned-var"],
    "square-d": ["tuned"],
    "nonsquare-a": ["wnaf4"],
}


class Tiny:
    """Generated code on the oracle's points. Every result overwrites its first operand."""

    def __init__(self, name, variant, folder, flags=("-O0",)):
        self.curve = own_curve(name)
        self.group = self.curve.oracle.group
        asked = question(Subject(self.curve.field, self.curve), TARGETS["portable64"], None)
        self.code = Loaded(spec.request_of(asked), variant, folder, flags)

    def held(self, p):
        value = ctypes.create_string_buffer(self.code.point_size)
        self.code.library.bench_point_decode(value, self.group.encode(p))
        return value

    def __call__(self, op, value, *others):
        self.code.apply(op, value, *others)
        return self.point(value)

    def point(self, value):
        encoded = ctypes.create_string_buffer(self.group.size)
        self.code.library.bench_point_encode(encoded, value)
        p = self.group.decode(encoded.raw)
        assert self.group.encode(p) == self.group.standard_encoding(encoded.raw)
        return p


@pytest.mark.parametrize(("name", "variant"), [(n, v) for n in CASES for v in CASES[n]])
def test_all_pairs_and_all_scalars(name, variant, tmp_path):
    tiny = Tiny(name, variant, tmp_path)
    group, subgroup, points = tiny.group, tiny.curve.oracle, served_points(tiny.curve)
    assert tiny.code.labels.subgroup_only != group.is_complete
    for p, q in product(points, repeat=2) if variant == CASES[name][0] else ():
        value, total = tiny.held(p), group.add(p, q)
        assert tiny("padd", value, tiny.held(q)) == total
        assert tiny("pdbl", value) == group.double(total)
        assert tiny("padd", tiny.held(q), value) == group.add(q, group.double(total))
    for p in dict.fromkeys([*points, subgroup.base]):
        multiple = ()
        for k in range(1 << subgroup.scalar_bits):
            scalar, value = k.to_bytes(subgroup.scalar_size), tiny.held(p)
            assert tiny("pmul", value, scalar) == multiple, (p, k)
            if p == subgroup.base:
                tiny.code.library.bench_pmul_base(value, scalar)
                assert tiny.point(value) == multiple, k
            multiple = group.add(multiple, p)


@pytest.mark.parametrize(
    ("name", "addition", "doubling"), [("minus-one", 9, 4), ("plus-one", 10, 4), ("general", 11, 5)]
)
def test_executed_counts_are_the_published_ones(name, addition, doubling, tmp_path):
    """Hisil et al. have 8M for a = -1 and else 9M, and 4M + 4S. Products by a and d are extra."""
    tiny = Tiny(name, "double-add", tmp_path, ("-O0", "-DBENCH_COUNTING"))
    counts = (ctypes.c_uint64 * 4).in_dll(tiny.code.library, "bench_counts")
    p = tiny.held(tiny.curve.oracle.base)
    for op, others, expected in (("padd", [p], [addition, 0]), ("pdbl", [], [doubling, 4])):
        counts[:] = [0] * 4
        tiny.code.apply(op, p, *others)
        assert counts[:2] == expected


@pytest.mark.parametrize(
    ("curve", "variant", "cause"),
    [
        ("Ed25519", "jacobian+wnaf", "jacobian is not for Edwards curves"),
        ("Ed25519", "ladder", "ladder is not for Edwards curves"),
        ("Ed25519", "tuned+glv", "glv is not for Edwards curves"),
        ("P-256", "extended+wnaf", "extended is for Edwards curves"),
    ],
)
def test_tokens_of_other_forms_are_refused(curve, variant, cause):
    with pytest.raises(spec.UnsupportedError, match=cause):
        fieldgen.generate(request_for(curve=curve), variant, "fg")


@pytest.mark.parametrize(
    "curve",
    ["Ed25519", *(pytest.param(c, marks=pytest.mark.sweep) for c in ("FourQ", "Bandersnatch"))],
)
def test_tuned_agrees_with_the_oracle(curve):
    frame = fieldbench.check(curve=curve, config=OWN_EDWARDS, impl="fieldgen/tuned", effort=0.05)
    assert_all_ok(frame)
    assert list(frame.constant_time) == ["yes"] * 4
