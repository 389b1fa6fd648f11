"""Where a library errs or answers wrongly, its adapter must refuse, with the reason."""

import platform

import pytest

import fieldbench
from support import assert_all_ok, peers

DENSE = "x^17+x^8+x^7+x^6+x^4+x^3+1"


def statuses(rows):
    return dict(zip(rows.op, rows.status, strict=True))


def test_openssl_multiplies_but_does_not_invert_under_a_dense_polynomial():
    rows = peers.check("openssl/gf2m", field=DENSE, op="mul,inv,div")
    assert statuses(rows) == {"mul": "ok", "inv": "unsupported", "div": "unsupported"}
    assert "BN_GF2m_mod_inv" in rows.reason.iloc[1]


@pytest.mark.parametrize(
    ("curve", "opened_as"), [("P-192", "prime192v1"), ("BN254", "explicit parameters")]
)
def test_openssl_opens_a_curve_by_name_if_it_knows_it(curve, opened_as):
    rows = peers.check("openssl/ec", curve=curve, op="pdbl")
    assert_all_ok(rows)
    assert rows.library_build.str.contains(opened_as).all()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer is for x86")
@pytest.mark.parametrize(
    ("impl", "curve", "declared", "verdict"),
    [
        ("openssl/ec", "P-256", "no", "leaks"),
        ("secp256k1/ecdh", "secp256k1", "yes", "passed"),
        ("libsodium/x25519", "Curve25519", "yes", "passed"),
    ],
)
def test_a_label_follows_the_leak_test(impl, curve, declared, verdict):
    [row] = peers.check(impl, curve=curve, op="pmul-base", constant_time=True).itertuples()
    assert (row.constant_time, row.leak_test) == (declared, verdict)


def test_an_older_flint_says_that_it_has_no_mpn_mod():
    version = peers.check("flint/fmpz_mod", field="p192", op="mul").library_version.iloc[0]
    row = peers.check("flint/mpn_mod", field="p192", op="mul").iloc[0]
    if tuple(map(int, version.split(".")[:2])) < (3, 2):
        assert (row.status, "FLINT 3.2" in row.reason) == ("unsupported", True)
    else:
        assert row.status == "ok"


def test_openssl_is_not_blamed_for_points_outside_the_subgroup():
    rows = peers.check("openssl/ec", curve="K-233", op="pmul")
    assert_all_ok(rows)
    assert (rows.skipped > 0).all()


@pytest.mark.parametrize(
    ("impl", "field", "reason"),
    [
        ("ntl/lzz_p", "goldilocks", "primes of up to"),
        ("flint/nmod", "random-65", "over 64 bits"),
        ("mcl/fp", "m31", "primes of 65 to"),
        ("mcl/fp", "random-1024", "primes of 65 to"),
        ("miracl/gf2m", DENSE, "MIRACL"),
        ("relic/fb", DENSE, "RELIC"),
    ],
)
def test_a_field_out_of_reach_is_refused(impl, field, reason):
    rows = peers.check(impl, field=field, op="mul")
    assert set(rows.status) == {"unsupported"}
    assert rows.reason.str.contains(reason).all()


def test_ntl_notes_a_build_without_pclmul():
    rows = peers.check("ntl/GF2E", field="b163", op="mul")
    assert_all_ok(rows)
    on_x86 = peers.triplet().startswith(("x86_64", "i686"))
    lacks_it = rows.library_build.str.contains("no PCLMUL")
    assert (rows.note.fillna("").str.contains("without PCLMUL") == (lacks_it & on_x86)).all()


def test_no_build_of_miracl_is_wrong_or_is_timed_where_it_is_refused():
    """These fields trip each MR_SPECIAL reduction, and each MR_COMBA2 from 3 to 9."""
    peers.require("miracl")
    primes = ["random-128", "p-brainpoolp192r1", "random-129", "p224", "p256", "random-521"]
    binary = ["b163", "b233", "b313", "b379", "b447", "b511", "b571"]
    rows = fieldbench.run(primes + binary, "mul", impl="miracl", effort=0.02, budget=0.2)
    refused = rows.status == "unsupported"
    assert rows[~refused].status.isin(["ok", "noisy"]).all(), rows.reason.tolist()
    assert rows[refused].ns.isna().all()


@pytest.mark.parametrize(
    ("impl", "subject", "op"),
    [
        ("relic/fb", {"field": "b163,b233,b283"}, "inv"),  # of 1, and of words that add up to 1
        ("miracl/ecurve2", {"curve": "K-163,K-233"}, "padd,pmul"),  # equal points; small orders
    ],
)
def test_a_known_fault_of_a_library_is_avoided(impl, subject, op):
    rows = peers.check(impl, op=op, effort=1, **subject)
    served = rows[rows.status != "unsupported"]
    if served.empty:
        pytest.skip(f"{impl}: no build serves {subject}")
    assert_all_ok(served)


@pytest.mark.slow_build
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer is for x86")
def test_blst_inverts_in_constant_time_in_its_scalar_field():
    [row] = peers.check("blst/asm", field="bls12-381-fr", op="inv", constant_time=True).itertuples()
    assert (row.constant_time, row.leak_test) == ("yes", "passed")


def test_s2n_bignum_runs_its_special_code_for_sm2():
    rows = peers.check("s2n-bignum/alt", curve="SM2", op="mul,inv,pmul")
    assert statuses(rows) == {"mul": "ok", "inv": "ok", "pmul": "ok"}
