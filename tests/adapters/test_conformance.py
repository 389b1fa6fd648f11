"""What every bundled adapter must do. A new folder under adapters/ is tested as it stands."""

import functools
import re
from pathlib import Path

import pandas as pd
import pytest

import fieldbench
from fieldbench.toolchain import host
from support import assert_all_ok, peers, vectors
from support.peers import ADAPTERS

NIST_PRIME = ["192", "224", "256", "384", "521"]
NIST_BINARY = ["163", "233", "283", "409", "571"]

# What stands for each family or form that a manifest may name.
FEW = {
    "field": {
        "prime": ["p192", "m31"],
        "binary": ["b163"],
        "extension": ["oef-m31-6"],
        "quadratic": ["fourq-fp2"],
    },
    "curve": {
        "weierstrass": ["P-192", "P-256"],
        "binary": ["K-163"],
        "hyperelliptic": ["g2-128"],
        **{f"g1-{bits}": [] for bits in (144, 160, 192, 224, 256, 320, 512)},
    },
}
NIST = {
    "field": {
        "prime": [f"p{bits}" for bits in NIST_PRIME],
        "binary": [f"b{bits}" for bits in NIST_BINARY],
        "quadratic": ["bls12-381-fp2"],
    },
    "curve": {
        "weierstrass-fp2": ["BLS12-381-G2"],
        "weierstrass": [f"P-{bits}" for bits in NIST_PRIME],
        "binary": [f"{kind}-{bits}" for kind in "BK" for bits in NIST_BINARY],
    },
}
MANY = {
    "field": {
        "prime": [
            *NIST["field"]["prime"],
            *["3", "m31", "goldilocks", "random-65", "m127", "2^128-159", "p25519", "secp256k1"],
            *["p-brainpoolp192r1", "random-256", "bls12-381-fp", "random-512", "random-1024"],
        ],
        "binary": [*NIST["field"]["binary"], "b2", "b47", "b64", "b127", "b128", "b251", "b1024"],
        "extension": ["oef-m31-6", "GF(2^61-1)[z]/(z^2+1)"],
        "quadratic": ["fourq-fp2", "bn254-fp2", "bls12-381-fp2", "GF(2^255-19)[z]/(z^2-2)"],
    },
    "curve": {
        "weierstrass-fp2": ["BLS12-381-G2"],
        "weierstrass": [
            *NIST["curve"]["weierstrass"],
            *["secp256k1", "secp160r1", "brainpoolP256r1", "BN254", "BLS12-381"],
        ],
        "binary": [*NIST["curve"]["binary"], "c2tnb191v1"],
        "hyperelliptic": ["g2-144", "g2-512", "g3-128", "g3-256", "gaudry-schost"],
    },
}

NEED_A_NEWER_LIBRARY = ["flint/mpn_mod"]  # than some systems package
WITHOUT_VECTORS = ["arkworks", "blst", "gnark-crypto", "plonky3", "secp256k1"]  # for their subjects

every_variant = pytest.mark.parametrize(
    "impl", [peers.parameter(f"{name}/{v}") for name, a in ADAPTERS.items() for v in a.variants]
)


def adapter_of(impl):
    return ADAPTERS[impl.partition("/")[0]]


def is_built_by_users(impl):
    find = adapter_of(impl).find
    return bool(find and not find.install)


def subjects(impl, examples):
    recipe = adapter_of(impl).variants[impl.partition("/")[2]]
    served = {"field": recipe.fields or (), "curve": recipe.curves or ()}
    return {
        key: [subject for name in names for subject in examples[key].get(name, [name])]
        for key, names in served.items()
    }


def relic_has_faulty_assembly():
    prefixes = (install.where for install in peers.installs("relic"))
    settings = (Path(prefix, "include", "relic", "relic_conf.h") for prefix in prefixes)
    return any(re.search(r"ARITH\s+X64_ASM_6L", s.read_text()) for s in settings if s.exists())


def is_faulty_x25519(rows):
    """crypto_mb 2.3.0 is wrong where u is just below 2^254 or 2^255; see docs/libraries.md."""

    def shows_only_such_points(text):
        points = re.findall(r"P = \(0x(\w+)", text)
        return bool(points) and all(0 < -int(u, 16) % 2**254 < 2**16 for u in points)

    faulty = (rows.library_version == "2.3.0") & (rows.status == "wrong")
    faulty &= rows.counterexamples.fillna("").map(shows_only_such_points)
    return faulty & (rows.curve == "Curve25519") & (rows.op == "pmul")


def served_rows(impl, rows):
    """All but the refusals, which must give a reason."""
    refused = rows[rows.status == "unsupported"]
    assert (refused.reason.str.len() > 0).all()
    if len(refused) == len(rows) and (is_built_by_users(impl) or impl in NEED_A_NEWER_LIBRARY):
        pytest.skip(f"{impl}: no build serves these subjects: {refused.reason.iloc[0]}")
    if set(rows.reason) == {"needs a CPU with IFMA"} and "avx512ifma" not in host.features():
        pytest.skip(f"{impl} builds and starts, but needs a CPU with IFMA")
    on_bls12_381 = rows.drop(refused.index).field.str.startswith("bls12-381").any()
    if impl.startswith("relic") and on_bls12_381 and relic_has_faulty_assembly():
        pytest.xfail("RELIC's x64-asm-6l multiplies some elements wrongly; see docs/libraries.md")
    if impl.startswith("crypto-mb"):  # test_crypto_mb.py holds this row to its known fault.
        refused = rows[(rows.status == "unsupported") | is_faulty_x25519(rows)]
    return rows.drop(refused.index)


@functools.cache
def checked(impl):
    # A user's build may serve a single size, so it is tried on all the usual ones.
    examples = NIST if is_built_by_users(impl) else FEW
    return served_rows(impl, peers.check(impl, **subjects(impl, examples)))


@every_variant
def test_agrees_with_the_oracle(impl):
    assert_all_ok(checked(impl))


@every_variant
def test_the_timed_loop_agrees_too(impl):
    rows = checked(impl)
    row = rows.loc[rows.op.isin(["mul", "pmul"]).idxmax()]  # or else its first operation
    subject = {"curve": row.curve} if row.op.startswith("pmul") else {"field": row.field}
    timed = fieldbench.run(
        op=row.op, impl=row.impl, mode="throughput", effort=0.02, budget=0.05, **subject
    )
    assert timed.status.isin(["ok", "noisy"]).all(), timed.reason.tolist()
    assert len(timed) == 1
    assert timed.ns.iloc[0] > 0


@every_variant
def test_reports_a_version_where_its_library_has_one(impl):
    rows = checked(impl)
    has_none = adapter_of(impl).library in ("miracl", "s2n-bignum", "xs233")
    assert (rows.library_version.fillna("").str.contains(r"\d\.\d|^\d{8}$") != has_none).all()


@pytest.mark.parametrize(
    ("points", "is_excused"),
    [([2**255 - 23, 2**254 - 1005], True), ([2**255 - 23, 9], False), ([0], False), ([], False)],
)
def test_only_the_known_fault_of_crypto_mb_is_excused(points, is_excused):
    row = {"library_version": "2.3.0", "status": "wrong", "curve": "Curve25519", "op": "pmul"}
    row["counterexamples"] = " | ".join(f"P = ({u:#x}, 0x1); k = 0x8" for u in points)
    assert list(is_faulty_x25519(pd.DataFrame([row]))) == [is_excused]


@pytest.mark.parametrize("library", ADAPTERS)
def test_says_what_it_is_and_how_to_get_it(library):
    adapter = ADAPTERS[library]
    assert adapter.folder.name == library
    assert adapter.description
    assert adapter.licence
    if find := adapter.find:
        assert find.install or (find.homepage and find.expects)
    page = (adapter.folder.parents[1] / "docs" / "libraries.md").read_text()
    assert [v for v in adapter.variants if f"`{v}`" not in page and f"/{v}`" not in page] == []


@pytest.mark.sweep
@every_variant
def test_agrees_on_many_subjects(impl):
    assert_all_ok(served_rows(impl, peers.check(impl, effort=0.2, **subjects(impl, MANY))))


@pytest.mark.sweep
@pytest.mark.parametrize(
    "library", [peers.parameter(name) for name in ADAPTERS if name not in WITHOUT_VECTORS]
)
def test_agrees_with_the_public_vectors(library):
    names = ["prime-fields.csv", "binary-fields.csv", "scalar-mul.csv", "edge-scalars.csv"]
    rows = peers.check(library, vectors=[vectors(name) for name in names])
    assert_all_ok(served_rows(library, rows))
