"""Files of known answers."""

import pytest

import fieldbench
from fieldbench import InputError
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.vectors import read_vectors
from support import assert_all_ok, vectors
from support.planting import planted

CLEAN = "field,op,a,b,result\nm31,mul,7ffffffe,2,7ffffffd\nm31,add,a,1e5,1ef\n"
SAVED = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "upper case": CLEAN.upper(),
    "blank lines": CLEAN.replace("\n", "\n\n,,,,\n"),
    "0x": CLEAN.replace(",7ff", ",0x7ff").replace(",2,", ", 0X02 ,"),
}
GENERATOR = "9487239995a5ee76b55f9c2f098,a89ce5af8724c0a23e0e0ff77500"


def read(tmp_path, text):
    path = tmp_path / "vectors.csv"
    path.write_bytes(text.encode())
    found = read_vectors((path,), Catalog())
    return [
        (subject.name, op, batch.operands[0].hex(), batch.expected[0].hex())
        for subject, by_op in found.items()
        for op, batches in by_op.items()
        for batch in batches
    ]


@pytest.mark.parametrize("text", [CLEAN, *SAVED.values()], ids=["clean", *SAVED])
def test_a_saved_file_reads_like_a_clean_one(tmp_path, text):
    assert read(tmp_path, text) == [
        ("m31", "mul", "7ffffffe00000002", "7ffffffd"),
        ("m31", "add", "0000000a000001e5", "000001ef"),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m32,mul,1,1,1", "unknown field"),
        ("m31,mult,1,1,1", "Did you mean mul?"),
        ("m31,dot,1,1,1", "a vector's operation"),
        ("m31,mul,1,,1", "b is empty"),
        ("m31,mul,1,g,1", "b is not hexadecimal"),
        ("m31,mul,-1,1,1", "a is not hexadecimal"),
        ("m31,mul,1.00E+05,1,1", "a spreadsheet has rounded it"),
        ("m31,mul,7fffffff,1,0", "a is no reduced element"),
        ("m31,inv,0,,0", "zero has no inverse"),
        ("m31,mul,1", "cut short"),
    ],
)
def test_a_bad_vector_names_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match="line 4") as error:
        read(tmp_path, f"{CLEAN}{line}\n")
    assert message in str(error.value)


def test_a_point_on_no_such_curve_names_its_line(tmp_path):
    with pytest.raises(InputError, match=r"line 2: the point .* is not on secp112r1"):
        read(
            tmp_path, f"curve,k,px,py,qx,qy\nsecp112r1,1,{GENERATOR}1,1,1\n".replace("001,", "01,")
        )


def test_a_multiple_of_the_base_point_serves_both_paths_and_a_long_scalar_is_reduced(tmp_path):
    k = Catalog().curve("secp112r1").order * 2**200 + 1
    found = read(tmp_path, f"curve,k,px,py,qx,qy\nsecp112r1,{k:x},{GENERATOR},{GENERATOR}\n")
    assert [(op, int(operands[-28:], 16)) for _, op, operands, _ in found] == [
        ("pmul", 1),
        ("pmul-base", 1),
    ]


def test_a_vector_that_disagrees_is_a_finding_even_after_a_cached_pass(tmp_path):
    path = tmp_path / "vectors.csv"
    path.write_text(CLEAN)
    assert_all_ok(fieldbench.check(vectors=path, **planted("small.c")))
    path.write_text(CLEAN.replace("1ef", "1ee"))
    frame = fieldbench.check(vectors=path, **planted("small.c")).set_index("op")
    assert dict(frame.status) == {"add": "wrong", "mul": "ok"}
    assert "line 3" in frame.reason["add"]


def test_vectors_that_would_go_unused_are_an_error(tmp_path):
    (tmp_path / "vectors.csv").write_text(CLEAN)
    with pytest.raises(InputError, match="They are for m31"):
        fieldbench.check("p192", vectors=tmp_path / "vectors.csv")


def test_public_field_vectors_pass():
    options = {"impl": "fieldgen/tuned", "op": "mul,sqr,inv", "effort": 0.05}
    files = [vectors("prime-fields.csv"), vectors("binary-fields.csv")]
    frame = fieldbench.check("p192,p256,b163", vectors=files, **options)
    assert_all_ok(frame)
    assert frame.note.str.contains("2 of the cases are given vectors").all()
