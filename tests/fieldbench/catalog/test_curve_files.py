"""Curves from files of parameters, and the bundled ones against OpenSSL's."""

import json
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from fieldbench import InputError, paths
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.selection import given_curve, select
from fieldbench.options import Options

PEM = (Path(__file__).with_name("samples") / "prime239v1.pem").read_text()
MORE = tomllib.loads((paths.CONFIGS / "more-curves.toml").read_text())["curves"]
TOY = {
    "name": "Toy 97",
    "field": {"type": "Prime", "p": "0x61", "bits": 7},
    "form": "Weierstrass",
    "params": {"a": {"raw": "0x02"}, "b": {"raw": "-94"}},
    "generator": {"x": {"raw": "3"}, "y": {"raw": "0x06"}},
    "order": "0x05",
    "cofactor": "0x14",
}
CATALOG = Catalog()


def openssl(*arguments):
    if not shutil.which("openssl"):
        pytest.skip("the command openssl is not installed")
    return subprocess.run(["openssl", *arguments], capture_output=True, check=True).stdout


def read(tmp_path, content, chosen=""):
    content = json.dumps(content) if isinstance(content, dict) else content
    (tmp_path / "mine").write_bytes(content.encode() if isinstance(content, str) else content)
    return given_curve(f"{tmp_path}/mine{chosen}", Catalog())


@pytest.mark.parametrize("name", [*MORE, "secp256k1", "sect163k1"])
def test_openssls_parameters_are_the_bundled_curve(tmp_path, name):
    explicit = ("ecparam", "-name", name, "-param_enc", "explicit", "-conv_form", "compressed")
    assert read(tmp_path, openssl(*explicit, "-outform", "DER")) == CATALOG.curve(name)
    assert read(tmp_path, openssl("ecparam", "-name", name)) == CATALOG.curve(name)


def test_a_key_gives_its_curve(tmp_path):
    key = openssl("ecparam", "-name", "secp384r1", "-genkey", "-noout")
    assert read(tmp_path, key).name == "P-384"
    assert read(tmp_path, openssl("pkey", "-in", tmp_path / "mine", "-pubout")).name == "P-384"
    assert read(tmp_path, openssl("genpkey", "-algorithm", "X25519")).name == "Curve25519"


@pytest.mark.parametrize(
    "text", [PEM, "\ufeffMy curve:\n" + PEM.replace("\n", " \r\n  ")], ids=["clean", "pasted"]
)
def test_a_new_curve_is_named_after_its_file(tmp_path, text):
    curve = read(tmp_path, text)
    assert (curve.name, curve.field.bits, curve.cofactor) == ("mine", 239, 1)
    assert curve.a == curve.field.modulus - 3


def as_std_curves(name, form, keys):
    curve = CATALOG.curve(name)
    p = curve.field.modulus

    def element(value):
        if curve.field.family != "quadratic":
            return {"raw": hex(value)}
        listed = enumerate(curve.field.oracle.coefficients(value))
        return {"poly": [{"power": i, "coeff": hex(c)} for i, c in listed]}

    def ones(*powers):
        return [{"power": power, "coeff": "0x01"} for power in powers]

    field = {
        "prime": {"type": "Prime", "p": hex(p)},
        "binary": {"type": "Binary", "poly": ones(163, 7, 6, 3, 0), "basis": "poly"},
        "quadratic": {"type": "Extension", "base": hex(p), "degree": 2, "poly": ones(2, 0)},
    }[curve.field.family]
    return TOY | {
        "field": field,
        "form": form,
        "params": dict(zip(keys, map(element, (curve.a, curve.b)), strict=True)),
        "generator": {"x": element(curve.gx), "y": element(curve.gy)},
        "order": hex(curve.order),
        "cofactor": hex(curve.cofactor),
    }


@pytest.mark.parametrize(
    ("name", "form", "keys"),
    [
        ("K-163", "Weierstrass", "ab"),
        ("Curve25519", "Montgomery", "ab"),
        ("Ed25519", "TwistedEdwards", "ad"),
        ("Ed448", "Edwards", "cd"),
        ("BLS12-381-G2", "Weierstrass", "ab"),
    ],
)
def test_each_form_of_std_curves_is_read(tmp_path, name, form, keys):
    assert read(tmp_path, as_std_curves(name, form, keys)) == CATALOG.curve(name)


def test_one_curve_of_a_category_is_chosen_by_name(tmp_path):
    category = {"name": "mine", "curves": [{"name": "other"}, TOY]}
    curve = read(tmp_path, category, ":toy97")
    assert (curve.name, curve.field.modulus, curve.b, curve.cofactor) == ("Toy-97", 97, 3, 20)
    with pytest.raises(InputError, match=r"2 curves \(other, Toy 97\).*FILE:NAME"):
        read(tmp_path, category)


def test_other_parameters_never_go_by_a_bundled_name(tmp_path):
    assert read(tmp_path, TOY | {"name": "bn254"}).name.startswith("bn254-")


def test_vectors_can_name_the_curve_of_a_file(tmp_path):
    (toy := tmp_path / "a,b.json").write_text(json.dumps(TOY))
    (tmp_path / "v.csv").write_text("curve,k,px,py,qx,qy\nToy-97,1,3,6,3,6\n")
    [task] = select(Options.of(curve=toy, vectors=tmp_path / "v.csv"), Catalog(), checking=True)
    assert (task.subject.argument, len(task.vectors["pmul"])) == (str(toy), 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PEM[:200], "cut short"),
        (b"\x30\x82\x01\x00\x02\x01", "holds no parameters"),
        (bytes.fromhex("06082a8648ce3d030104"), "only names the curve prime239v1"),
        ("[curves.toy]\n", "goes to --config"),
        ("// mine\n{}", "Remove the comments"),
        (TOY | {"order": "7"}, "order: that multiple"),
        (TOY | {"form": "Hessian"}, "form 'Hessian'"),
        (TOY | {"field": {"basis": "normal"}}, "normal basis"),
        (TOY | {"generator": None}, "generator"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError) as error:
        read(tmp_path, content)
    assert str(error.value).startswith(f"{tmp_path}/mine: ")
    assert message in str(error.value)


def test_names_that_were_bundled_later_leave_stored_files_alone(tmp_path):
    config = tmp_path / "own.toml"
    config.write_text(
        '[fields.p-brainpoolp384r1]\nmodulus = 97\n[curves.SM2]\nfield = "p-brainpoolp384r1"\n'
        "a = 2\nb = 3\ngx = 3\ngy = 6\norder = 5\ncofactor = 20\n"
    )
    with pytest.warns(UserWarning, match="hides the bundled"):
        catalog = Catalog(config)
    assert (catalog.curve("sm2").order, catalog.curve("sm2").field.modulus) == (5, 97)
    modulus = catalog.curve("brainpoolP384r1").field.modulus
    assert modulus.bit_length() == 384
    assert CATALOG.field(str(modulus)).name == hex(modulus)
