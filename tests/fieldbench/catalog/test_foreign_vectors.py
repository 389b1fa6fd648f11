"""Known answers in the layouts of CAVP and Wycheproof. The samples' answers are OpenSSL's."""

import json
import warnings
from base64 import urlsafe_b64encode
from pathlib import Path

import pytest
from asn1crypto import pem

import fieldbench
from fieldbench import InputError
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.vectors import read_vectors
from fieldbench.checks.given_vectors import oracle_rejects
from support import assert_all_ok

FIELDS = "field,op,a,b,result\n"
SAMPLES = Path(__file__).with_name("samples")
PAIRS, CDH, ECDH, XDH = (
    (SAMPLES / name).read_text() for name in ("key-pairs.rsp", "cdh.txt", "ecdh.json", "xdh.json")
)


def read(tmp_path, text):
    path = tmp_path / "vectors"
    path.write_bytes(text.encode())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        vectors = read_vectors((path,), Catalog())
    cases = [(s.curve, each) for s, by_op in vectors.items() for each in by_op["pmul"]]
    return cases, [str(warning.message).partition(": ")[2] for warning in caught]


@pytest.mark.parametrize(
    ("text", "products"), [(PAIRS, 4), (CDH, 8), (ECDH, 5), (XDH, 8)], ids=range(4)
)
def test_the_oracle_gives_each_answer_from_the_operands_that_were_read(tmp_path, text, products):
    cases, _ = read(tmp_path, text)
    assert len(cases) == products
    for curve, case in cases:
        group, size = curve.oracle.group, curve.oracle.group.size
        [operands], [expected] = case.operands, case.expected
        if not case.needs:  # The oracle has no arithmetic on the twist.
            product = group.multiple(int.from_bytes(operands[size:]), group.decode(operands[:size]))
            coordinates = 1 if case.only_x else 2
            assert product[:coordinates] == group.decode(expected)[:coordinates]


def test_the_cases_that_do_not_apply_are_counted_by_cause(tmp_path):
    [said] = read(tmp_path, ECDH)[1]
    assert said.startswith("3 of 8 cases did not apply: 1 marked acceptable, with a key that is")
    assert "1 marked invalid" in said
    assert "1 on the unknown curve 'FRP256v1'" in said
    assert read(tmp_path, CDH)[1] == []
    assert "2 of 4 cases" in read(tmp_path, CDH.replace("K-163", "K-999"))[1][0]


def test_a_web_key_may_call_secp256k1_p_256k(tmp_path):
    curve = Catalog().curve("secp256k1")
    x, y, d = (urlsafe_b64encode(n.to_bytes(32)).decode() for n in (curve.gx, curve.gy, 1))
    test = {"tcId": 1, "public": {"x": x, "y": y}, "private": {"d": d}, "result": "valid"}
    group = {"curve": "P-256K", "tests": [test | {"shared": f"{curve.gx:x}"}]}
    [(found, _)], said = read(tmp_path, json.dumps({"testGroups": [group]}))
    assert (found, said) == (curve, [])


def test_an_xdh_key_may_have_null_parameters_and_no_inner_octet_string(tmp_path):
    group = json.loads(XDH)["testGroups"][1]
    test = group["tests"][0]
    test["public"] = "302c300706032b656e0500032100" + test["public"][-64:]
    test["private"] = "302e020100300706032b656e05000420" + test["private"][-64:]
    [(_, case)], _ = read(tmp_path, json.dumps({"testGroups": [group]}))
    assert case.operands == read(tmp_path, XDH)[0][0][1].operands


def test_keys_in_pem_read_as_they_do_in_der(tmp_path):
    document = json.loads(XDH)
    group = document["testGroups"][1] | {"type": "XdhPemComp"}
    for key in ("public", "private"):
        der = bytes.fromhex(group["tests"][0][key])
        group["tests"][0][key] = pem.armor(f"{key.upper()} KEY", der).decode()
    [(_, case)], _ = read(tmp_path, json.dumps({"testGroups": [group]}))
    assert case.operands == read(tmp_path, XDH)[0][0][1].operands


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CDH.replace("\n", "\r\n"),
        CDH.replace("\n\n", "\n"),
        CDH.replace("\n", " \n\n  "),
        CDH.upper().replace(" = ", "="),
        CDH.replace("[P-192]", "[P-192,SHA-256]  # a comment"),
    ],
    ids=range(5),
)
def test_a_saved_cavp_file_reads_like_a_clean_one(tmp_path, saved):
    def contents(text):
        return [(curve, case.operands, case.expected) for curve, case in read(tmp_path, text)[0]]

    assert contents(saved) == contents(CDH)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CDH[:-6], "ZIUT is shorter"),
        (PAIRS[:-6], "(Qx, Qy) is not on K-163"),
        (CDH.replace("ZIUT", "#"), "line 6: the case lacks ZIUT"),
        (PAIRS.replace("\nd =", "\n#"), "only the responses for KeyPair and ECC CDH"),
        (PAIRS.replace("[P-192]", ""), "no curve is named"),
        (PAIRS.replace("\nd = ", "\nd = g", 1), "d is no hexadecimal number"),
        (PAIRS.replace("P-192", "Q-1").replace("K-163", "Q-1"), "no case applies: 4 on the"),
        (ECDH[:-9], "not valid JSON"),
        (ECDH.replace('"ECDH"', '"ECDSA"'), "for 'ECDSA', not for ECDH or XDH"),
        (ECDH.replace('"shared"', '"secret"'), "missing required field `shared`"),
        (ECDH.replace('"public": "30', '"public": "zz', 1), "tcId 1: public is not hexadecimal"),
    ],
    ids=lambda value: value[:12],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError) as error:
        read(tmp_path, text)
    assert str(error.value).startswith(str(tmp_path))
    assert message in str(error.value)


def test_a_library_passes_the_samples_and_fails_a_changed_answer(tmp_path, capsys):
    options = {"impl": "openssl/ec", "op": "pmul", "curve": "P-192", "effort": 0.02}
    with pytest.warns(UserWarning, match="2 of the 4 cases that were read did not apply"):
        rows = fieldbench.check(vectors=SAMPLES / "cdh.txt", **options)
    if set(rows.status) == {"unavailable"}:
        pytest.skip("OpenSSL is not installed")
    assert_all_ok(rows)
    assert "4 of the cases are given vectors" in rows.note.item()
    secret = CDH.partition("ZIUT = ")[2][:48]
    (tmp_path / "cdh.txt").write_text(CDH.partition("[K-163]")[0].replace(secret, secret[::-1]))
    rows = fieldbench.check(vectors=tmp_path / "cdh.txt", **options)
    assert rows.status.item() == "wrong"
    assert "cdh.txt, line 6" in rows.reason.item()
    assert f"(0x{secret[::-1]}, any y)   the reference arithmetic" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (f"{FIELDS}m31,mul,3,5,f", f"{FIELDS}m31,mul,3,5,e"),
        (f"{FIELDS}m31,sqrt,9,,7ffffffc", f"{FIELDS}m31,sqrt,9,,4"),
        (f"{FIELDS}b8,inv,53,,ca", f"{FIELDS}b8,inv,53,,cb"),
        (PAIRS, PAIRS.replace("\nd = ", "\nd = 1")),
        (CDH, CDH.replace("\ndIUT = ", "\ndIUT = 1")),
    ],
    ids=range(5),
)
def test_the_oracle_tells_a_wrong_vector_from_a_right_one(tmp_path, right, wrong):
    for text in (right, wrong):
        (path := tmp_path / "vectors").write_text(text)
        verdicts = {
            oracle_rejects(subject, case_set, 0)
            for subject, by_op in read_vectors((path,), Catalog()).items()
            for case_sets in by_op.values()
            for case_set in case_sets
        }
        assert verdicts == {text == wrong}
