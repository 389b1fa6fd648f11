"""Each of our rows that claims constant time passes the leak test, as the harness builds it."""

import platform

import pytest

import fieldbench

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer is for x86")

FIELDS = "p192 p224 p256 p384 p521 p25519 p448 secp256k1 bn254-fp bls12-381-fp goldilocks babybear"
FIELDS += " b163 b233 b283 b409 b571 oef-m31-6"
CURVES = "P-192 P-224 P-256 P-384 P-521 secp256k1 BN254 BLS12-381 Curve25519 B-163 K-233 B-283"
CURVES += " Curve448 Ed25519 Ed448 FourQ"


def assert_claims_hold(**chosen):
    frame = fieldbench.check(**chosen, effort=0.005, timeout=120, constant_time=True)
    claimed = frame[(frame.constant_time == "yes") & (frame.status != "unsupported")]
    failed = claimed[claimed.leak_test != "passed"]
    assert len(claimed) > 0
    assert failed.empty, failed[["impl", "op", "status", "leak_test", "leak_reason"]].to_string()


def test_tuned_in_a_field():
    assert_claims_hold(field="p192", impl="fieldgen/tuned")


@pytest.mark.sweep
@pytest.mark.parametrize("field", FIELDS.split())
def test_the_usual_rows_of_a_field(field):
    assert_claims_hold(field=field, impl="fieldgen")


@pytest.mark.sweep
@pytest.mark.parametrize("curve", CURVES.split())
def test_the_usual_rows_of_a_curve(curve):
    assert_claims_hold(curve=curve, impl="fieldgen")
