"""Names, moduli and config files, as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbench import InputError
from fieldbench.catalog import curves
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.expression import parse_integer, spell_integer
from fieldbench.catalog.selection import select
from fieldbench.options import Options

CATALOG = Catalog()
P = 2**127 - 735
SIDH = 2**372 * 3**239 - 1


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("p192", ["P-192", "secp192r1", "PRIME192V1", " p_192 ", "2^192 - 2^64 - 1"]),
        ("2^127-735", [str(P), hex(P), f"{P:X}", "2**127 − 735", "2^{127}-735", "2¹²⁷-735"]),
        ("2^127-735", ["GF(2^127-735)", "(2^64)*(2^63)-3*5*7^2", f"{P:_}"]),
        ("m127", ["(1<<127)-1", "(1n << 127n) - 1n", "(1u128 << 127) - 1", "(2^128-2)//2"]),
        (
            "m127",
            ["7f:" + "ff:" * 14 + "ff", "Prime:\n  00:7f:" + "ff:" * 7 + "\n  ff" + ":FF" * 7],
        ),
        ("m31", ["#define P 0x7fffffffUL /* Mersenne */", 'const p: &str = "0x7fff_ffff";']),
        ("p25519", ["p := 2^255-19;", "p = 2**255 - 19  # RFC 7748", "2^255-19 // 255 bits"]),
        ("p25519", [r"\mathbb{F}_{2^{255}-19}", "$p_{25519} = 2^{255} - 19$.", "2^255-19 % prime"]),
        ("p256", ["2^224(2^32-1)+2^192+2^96-1", r"2^{224}\left(2^{32}-1\right)+2^{192}+2^{96}-1"]),
        ("2^250+2^248-1", [r"$5 \cdot 2^{248}-1$", r"\(5\times2^{248}-1\)", "5(2^248)-1"]),
        (hex(SIDH), ["2^{372}3^{239}-1", r"2^{372}\,3^{239}-1", "2³⁷²3²³⁹ − 1"]),
        ("b47", ["$f(x) = x^{47}+x^5+1$", "x⁴⁷+x⁵+1 # trinomial"]),
        ("babybear", ["15*2^27+1", "2013265921"]),
        ("7", ["007", "0x0007", "(3^3+1)/4"]),
        ("b47", ["x^47+x^5+1", "1 + z^5 + z^47", "B47", "X^47+X^5+1"]),
        ("b163", ["B-163", "sect163k1", "GF(2^163)"]),
        ("oef-m31-6", ["F(2^31-1)[z]/(z^6-7)", "GF(2147483647)[x]/(x^6 + 2147483640)"]),
        ("fourq-fp2", ["GF(2^127-1)[i]/(i^2+1)", r"\mathbb{F}_{2^{127}-1}[u]/(u^2 + 1)"]),
        ("GF(7)[z]/(z^2-3)", ["GF(7)[a]/(a^2-0xa)"]),
        ("x^8+x^4+x^3+x^2+1", ["z^8+z^2+z^3+z^4+1"]),
    ],
)
@pytest.mark.filterwarnings("ignore:0x0007 is the prime")
def test_every_spelling_gives_the_one_name(name, spellings):
    assert {CATALOG.field(text) for text in spellings} == {CATALOG.field(name)}
    assert CATALOG.field(name).name == name


@given(
    st.integers(0, 2**300)
    | st.builds(lambda e, c: 2**e + c, st.integers(20, 600), st.integers(-99, 99))
)
def test_a_spelt_number_reads_back(n):
    assert parse_integer(spell_integer(n)) == n


@given(st.text("0123456789x^*+-/() zbGF[]", max_size=14))
def test_any_text_is_a_field_or_a_clear_error(text):
    try:
        field = CATALOG.field(text)
    except InputError:
        return
    assert CATALOG.field(field.name) == field


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p193", "Did you mean p192?"),
        ("2^127-3", "is not prime (5 divides it). The nearest prime below is 2^127-25."),
        ("2^127-2", "is even"),
        ("2", "is even"),
        ("1", "below 3"),
        ("-7", "below 3"),
        ("2^4096+1761", "limit of 4096 bits"),
        ("2^99999999999-1", "limit of 4096 bits"),
        ("9^9^9^9", "limit of 4096 bits"),
        ("7" * 5000, "limit of 4096 bits"),
        ("7" * 50000, "limit of 20,000 characters"),
        ("(" * 500 + "7" + ")" * 500, "nested"),
        ("2^(0-1)", "negative"),
        ("2^372 3^239-1", "a space beside a power"),
        ("5 2^248-1", "Write * for a product"),
        ("1<<127 - 1", "Go binds << more tightly"),
        ("1+1<<16", "Go binds << more tightly"),
        ("1<<99999999999", "limit of 4096 bits"),
        ("28/2(2)", "may divide by"),
        ("2^127 % 3", "'%' is not expected"),
        ("0x11d", "For GF(2^8), type the polynomial: x^8+x^4+x^3+x^2+1."),
        ("7/0", "division"),
        ("2^127-", "missing"),
        ("__import__('os').system('true')", "unknown field"),
        ("7;ls", "';' is not expected"),
        ("bn254", "write bn254-fp or bn254-fr"),
        ("BLS12-381", "write bls12-381-fp or bls12-381-fr"),
        ("K-163", "--curve K-163 or --field b163"),
        ("x^4+x^2+1", "factor of degree 2"),
        ("x^47+x^5", "factor of degree 1"),
        ("x^47+x^5+x^5+1", "twice"),
        ("x^99999999999+x+1", "2 to 1024"),
        ("b1025", "2 to 1024"),
        ("b1", "2 to 1024"),
        ("GF(2^31-1)[z]/(z^6-4)", "factor of degree 3"),
        ("GF(2^127-1)[z]/(z^3-5)", "limit of 64 bits"),
        ("GF(2^1279-1)[z]/(z^2+1)", "limit of 1024 bits"),
        ("GF(2^255-19)[z]/(z^2+1)", "is a square modulo p. z^2+2 is irreducible"),
        ("GF(2^127-1)[z]/(z^2-0)", "is a square modulo p. z^2+1 is irreducible"),
        ("GF(7)[z]/(z^2+z+3)", "binomial"),
        ("GF(7)[u]/(u^2+10u+3)", "binomial"),
        ("GF((2^127-1)^2)", "needs its binomial: GF(2^127-1)[z]/(z^2+1)."),
        ("13^2", "needs its binomial: GF(13)[z]/(z^2+2)."),
        ("2+5^2", "is not prime"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_field_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError) as error:
        CATALOG.field(text)
    assert message in str(error.value)
    assert len(str(error.value)) < 300


def test_a_polynomial_in_hexadecimal_is_a_prime_with_a_hint():
    with pytest.warns(UserWarning, match=r"prime 283.*polynomial: x\^8\+x\^4\+x\^3\+x\+1"):
        assert Catalog().field("0x11b").modulus == 283


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        (r"$p = 5 \cdot 2^{248} - 1$", "5*2^248-1"),
        ("2^{372}3^{239}-1", "2^372*3^239-1"),
        ("GF(5*2^248-1)", "5*2^248-1"),
        ("2^250+2^248-1", ""),
        (str(5 * 2**248 - 1), ""),
        ("(1<<255)-19", ""),
    ],
)
def test_an_expression_is_remembered_as_it_was_typed(text, typed):
    assert CATALOG.field(text).typed == typed


@pytest.mark.parametrize("name", ["P-192", "B-163", "K-233", "Curve25519", "BN254", "BLS12-381"])
def test_bundled_curves_pass_the_validation_of_a_users(name):
    curves.validate(curve := CATALOG.curve(name))
    assert CATALOG.usual_curve(curve.field).field == curve.field


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"field": "p192,P-192"}, {"p192": "mul sqr inv"}),
        ({"curve": "x25519"}, {"Curve25519": "pmul"}),
        ({"field": "p192", "op": "pmul"}, {"P-192": "pmul"}),
        ({"field": "b163", "op": ["mul", "PMUL"]}, {"b163": "mul", "B-163": "pmul"}),
        ({"curve": "K-163", "op": "mul,pdbl"}, {"b163": "mul", "K-163": "pdbl"}),
    ],
)
def test_operations_find_their_subjects(asked, expected):
    tasks = select(Options.of(**asked), CATALOG, checking=False)
    assert {t.subject.name: " ".join(op.name for op in t.ops) for t in tasks} == expected


TOY = "[curves.toy]\nfield = 97\na = 2\nb = 3\ngx = 3\ngy = 6\norder = 5\ncofactor = 20\n"
MINE = '[fields.mine]\nmodulus = "2^127-735"\naliases = ["surf"]\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_config_in_the_current_folder_adds_names(tmp_path, monkeypatch, encoding):
    pasted = 'format = "1"\n' + MINE.replace(" = ", "\u00a0=\u00a0")
    (tmp_path / "fieldbench.toml").write_text(pasted + TOY, encoding, newline="\r\n")
    monkeypatch.chdir(tmp_path)
    catalog = Catalog()
    assert (catalog.field("SURF").name, catalog.field("mine").modulus) == ("mine", P)
    assert catalog.field(hex(P)).name == "2^127-735"
    assert catalog.curve("toy").order == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[fields", "is not valid TOML"),
        (MINE.replace('"', "“"), "straight quotation marks"),
        (f"```toml\n{MINE}```", "Remove the lines of ```"),
        ("format = 2", "reads format 1"),
        ("[feilds.mine]", "Did you mean fields?"),
        (MINE.replace("modulus", "modulo"), "fields.mine: unknown key 'modulo'"),
        ("[fields.mine]", "fields.mine: lacks `modulus`"),
        ("[fields.mine]\nmodulus = 1.5", "fields.mine.modulus: Expected"),
        (MINE.replace("735", "733"), "fields.mine.modulus: 2^127-733 is not prime"),
        (MINE.replace("mine", "P-256"), "already names a bundled field"),
        (MINE.replace("surf", "secp256r1"), "already names a bundled field"),
        (MINE.replace("mine", "b64"), "already has a meaning"),
        (MINE.replace("mine", '"a,b"'), "no valid name"),
        (MINE + 'curve = "P-256"', "fields.mine.curve: P-256 is not a curve over mine"),
        ('[platforms.native]\ncc = ["true"]', "already names a bundled platform"),
        (
            TOY.replace("a = 2\nb = 3", "a = -3\nb = 2"),
            "curves.toy: a and b: the curve is singular",
        ),
        (TOY.replace("gy = 6", "gy = 7"), "curves.toy: gx and gy: the base point is not on"),
        (TOY.replace("order = 5", "order = 7"), "curves.toy: order:"),
        (TOY.replace("cofactor = 20", "cofactor = 2"), "curves.toy: cofactor:"),
        (TOY.replace("97", '"b7"'), "curves.toy: field:"),
        (TOY.replace("gx = 3", 'gx = "ab"'), "curves.toy.gx: cannot read"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_config_names_its_file_and_key(tmp_path, text, message):
    path = tmp_path / "own.toml"
    path.write_text(text)
    with pytest.raises(InputError) as error:
        Catalog(path)
    assert str(error.value).startswith(str(path))
    assert message in str(error.value)
