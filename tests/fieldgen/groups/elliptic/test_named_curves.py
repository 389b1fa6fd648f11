"""Our curve code and the Python implementations, held against the harness's oracle."""

from pathlib import Path

import pytest

import fieldbench
import fieldgen
from fieldbench.catalog.config import Catalog
from fieldgen_support.requests import request_for
from support import assert_all_ok, vectors

OWN = Path(__file__).with_name("own_curves.toml")
NAMED = [entry.name for entry in Catalog(None).curves.entries if entry.value.form != "kummer"]


def check(**options):
    frame = fieldbench.check(**options)
    assert_all_ok(frame[frame.status != "unsupported"])
    return frame


def check_tuned(curve, **options):
    frame = check(curve=curve, impl="fieldgen", **options)
    passed = frame[frame.status == "ok"].groupby("impl").op.apply(set).to_dict()
    assert set(passed) - {"fieldgen/tuned+subgroup"} == {"fieldgen/tuned", "fieldgen/tuned-var"}
    assert passed["fieldgen/tuned"] >= {"pdbl", "pmul", "pmul-base"}
    assert set(frame[(frame.impl == "fieldgen/tuned") & (frame.status == "ok")].constant_time) == {
        "yes"
    }


@pytest.mark.parametrize("curve", ["P-224", "BN254", "Curve25519", "K-163", "c2tnb191v1"])
def test_tuned_on_each_kind_of_curve(curve):
    check_tuned(curve, effort=0.05)


@pytest.mark.parametrize("curve", ["split", "supersingular", "eleven"])
def test_tuned_on_a_users_curve(curve):
    check_tuned(curve, config=OWN, effort=0.1)


def test_a_multiple_of_infinity_in_the_subgroup_of_a_curve_through_the_origin():
    both = "fieldgen/tuned+subgroup,fieldgen/tuned-var+subgroup"
    frame = check(curve="supersingular", config=OWN, impl=both, op="pmul", effort=0.02)
    assert list(frame.status) == ["ok", "ok"]


def test_code_for_the_subgroup_declares_its_limit():
    defaults = [p.name for p in fieldgen.presets(request_for(curve="BLS12-381")) if p.default]
    assert defaults == ["tuned", "tuned-var", "tuned+subgroup"]
    frame = check(curve="BLS12-381", impl="fieldgen/tuned+subgroup", op="pmul", effort=0.05)
    assert frame.skipped.item() > 0


@pytest.mark.parametrize(
    ("curve", "variant"),
    [("secp112r1", "projective+naf+lazy+comba+barrett+binary+w32"), ("secp128r1", "fixed-size")],
)
def test_any_field_variant_sits_under_a_method(curve, variant):
    assert_all_ok(fieldbench.check(curve=curve, impl=f"fieldgen/{variant}", effort=0.05))


@pytest.mark.parametrize("name", ["P-192", "P-224", "P-256", "P-384", "P-521", "Curve25519"])
def test_tuned_can_be_fused_on_the_standard_primes(name):
    """`tuned` falls back to separate calls in silence, so this is what would notice."""
    request = request_for(curve=name)
    assert "---- sqr ----" in fieldgen.source(request, "tuned").text


@pytest.mark.parametrize("curve", ["secp112r1", "supersingular", "eleven"])
def test_python(curve):
    frame = fieldbench.check(curve=curve, impl="python/*", config=OWN, effort=0.1)
    assert_all_ok(frame)
    assert len(frame) == 3 * 4


def test_python_is_timed_in_both_modes():
    frame = fieldbench.run(
        curve="secp112r1", impl="python", op="padd,pdbl,pmul", budget=0.2, effort=0.02
    )
    assert set(frame.status) <= {"ok", "noisy"}
    assert set(frame["mode"]) == {"latency", "throughput"}
    assert (frame.ns > 0).all()


def test_public_vectors_on_the_twist_need_the_ladder():
    options = {"vectors": vectors("scalar-mul.csv"), "curve": "Curve25519", "op": "pmul"}
    frame = check(impl="fieldgen/tuned,fieldgen/jacobian+wnaf", effort=0.02, **options)
    skipped = frame.set_index("impl").skipped.fillna(0)
    assert (skipped["fieldgen/tuned"], skipped["fieldgen/jacobian+wnaf"]) == (0, 1)


@pytest.mark.sweep
@pytest.mark.parametrize("curve", NAMED)
def test_every_preset_on_every_curve(curve):
    check(curve=curve, impl="fieldgen/*")


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["scalar-mul.csv", "edge-scalars.csv"])
def test_every_method_on_the_public_vectors(name):
    check(vectors=vectors(name), impl="fieldgen/*,python/*", op="pmul,pmul-base", effort=0.02)
