"""Tables and claims as configs define them."""

import csv
import re

import pytest

from fieldbench.catalog import figures
from fieldbench.catalog.config import Catalog
from fieldbench.errors import InputError
from support import ROOT, bench

TABLE = """
[tables.t]
title = "T"
field = "P-192"
impl = "gmp"
columns = [{ op = "mul" }]
"""


def needs(agenda):
    return [(n.curve or n.field, n.op, n.impl) for n in agenda.needs()]


def test_later_parts_override_earlier_ones_and_tokens_add_up(define):
    agenda = define("""
        [tables.t]
        title = "T"
        field = "random-{size}"
        impl = "fieldgen"
        op = "mul"
        tokens = "comba"
        columns = [{ size = 64, tokens = "c" }, { size = 96, op = "add" }]
        rows = [
            { op = "sqr", cells.96.field = "prime192v1" },
            { curve = "secp256r1", op = "pmul", impl = "fieldgen/naf" },
        ]
    """)
    assert needs(agenda) == [
        ("random-64", "sqr", "fieldgen/comba+c"),
        ("p192", "sqr", "fieldgen/comba"),
        ("P-256", "pmul", "fieldgen/naf+comba+c"),
        ("P-256", "pmul", "fieldgen/naf+comba"),
    ]


def test_a_divisor_replaces_keys(define):
    row = 'rows = [{ impl = "fieldgen", tokens = "barrett", over.tokens = "nist" }]'
    assert [impl for _, _, impl in needs(define(TABLE + row))] == [
        "fieldgen/barrett",
        "fieldgen/nist",
    ]


def test_text_and_units_are_read_as_people_type_them(define):
    [table] = define(TABLE + 'rows = [{ label = "Table\u00a03,\\n  left", unit = "µS" }]').tables
    [block] = table.blocks
    assert (block.rows[0].label, block.figures[0][0].unit) == ("Table 3, left", "us")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs rows and columns"),
        ("rows = [{ feild = 'p192' }]", "feild"),
        ("rows = [{ field = 'p19x' }]", "row p19x, column mul: unknown field"),
        ("rows = [{ field = 'b{size}' }]", "needs a size"),
        ("rows = [{ op = 'pmul' }]", "pmul needs a curve"),
        ("rows = [{ op = 'inv', mode = 'latency' }]", "inv has no latency"),
        ("rows = [{ unit = 'operations' }]", "on curves only"),
        ("rows = [{ unit = 'fortnights' }]", "The units are ns, us"),
        ("rows = [{ platform = 'vax' }]", "unknown platform"),
        ("rows = [{ impl = [] }]", "no impl"),
        ("rows = [{ field = 'p192', curve = 'P-192' }]", "not both"),
        ("rows = [{ cells.mull.op = 'sqr' }]", "Did you mean mul?"),
        ("rows = [{}]\nblocks = [{ published = [['1', '2']] }]", "needs 1 lists of 1 figures"),
        ("rows = [{}]\nblocks = [{ published = [[1.30]] }]", "Expected `str`"),
        ("rows = [{}]\nblocks = [{ plot = '../x' }]", "plot"),
        ("rows = [{}]\nblocks = [{ plot = 'a' }, { plot = 'a' }]", "two plots"),
        ("[tables.libraries]\ntitle = 'T'", "already names a bundled table"),
        ("[tables.run]\ntitle = 'T'", "the name is taken"),
        ("[tables.'../t']\ntitle = 'T'", "no valid name"),
        ("[claims.c]\nstatement = ''\nsource = ''\npublished = ''\nmeasure = ''", "at_least"),
    ],
)
def test_a_bad_definition_is_refused_with_its_place(define, text, message):
    with pytest.raises(InputError, match=r"fieldbench\.toml: (tables|claims)\.") as error:
        define(TABLE + text)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sides = ['a', 'b']", "sides are those of a ratio of times"),
        ("sides = ['a', 'b']\nover.op = 'sqr'\nunit = 'instructions'", "ratio of times"),
        ("sides = ['a']\nover.op = 'sqr'", "length 2"),
        ("sizes = [64]\nover.op = 'sqr'", "length >= 2"),
        ("sizes = [64, 96]\nover.op = 'sqr'", "sizes needs"),
        ("sizes = [64, 96]\ncases = [{ field = 'random-{size}' }]", "sizes needs"),
    ],
)
def test_a_bad_claim_is_refused_with_its_place(define, text, message):
    claim = """
        [claims.c]
        statement = "S"
        source = "P"
        published = "1"
        measure = "M"
        field = "p192"
        impl = "gmp"
        op = "mul"
        at_least = 1
    """
    with pytest.raises(InputError, match=r"fieldbench\.toml: claims\.c") as error:
        define(claim + text)
    assert message in str(error.value)


def differences(top, bottom):
    """Returns the tokens and the other keys in which two needs differ."""
    tokens = [set(re.split("[/+]", need.impl)) for need in (top, bottom)]
    keys = {key for key in top._fields if getattr(top, key) != getattr(bottom, key)}
    return (tokens[0] ^ tokens[1]) | (keys - {"impl"})


@pytest.mark.parametrize(
    ("name", "allowed"),
    [
        ("binary-inversion-ratio", [{"op"}]),
        ("prime-inversion-ratio", [{"op"}]),
        ("barrett", [{"barrett", "nist", "binary", "field"}]),
        ("karatsuba", [{"karatsuba", "schoolbook"}, {"karatsuba2", "schoolbook"}]),
        ("almost-inverse", [{"aia", "bea"}, {"field"}]),
        ("bit-scan", [{"eea"}]),
        ("comba", [{"comba", "schoolbook"}]),
        ("squaring", [{"op"}]),
        ("delayed-carry-comba", [{"comba", "delayed-carry"}]),
        ("extensions", [{"platform"}]),
        ("python-montgomery", [{"affine", "affine-montgomery"}]),
    ],
)
def test_the_sides_of_a_claim_differ_in_just_the_thing_claimed(name, allowed):
    [claim] = figures.claims_agenda(Catalog(), [name]).claims
    for case in claim.cases:
        assert differences(*case.figure.needs()) in allowed, case.label


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("binary-inversion-ratio", 6.1 / 1.25, 9.8 * 1.25),
        ("prime-inversion-ratio", 54.7 / 1.25, 70.6 * 1.25),
        ("barrett", 0.49 / 0.11 / 1.25, None),
        ("extensions", 6 / 1.25, None),
        ("bit-scan", None, 1 - 0.15 / 1.25),
        ("genus-2", None, 1 + 0.15 * 1.25),
        ("delayed-carry-gmp", 1 + 0.5 / 1.25, None),
    ],
)
def test_every_published_figure_gets_the_same_room(name, least, most):
    [claim] = figures.claims_agenda(Catalog(), [name]).claims
    for case in claim.cases:
        limits = case.at_least or 0, case.at_most or 0
        assert limits == pytest.approx((least or 0, most or 0), rel=0.011)


def test_the_example_in_the_docs_is_a_valid_config(tmp_path):
    page = (ROOT / "docs" / "tables.md").read_text(encoding="utf-8")
    (config := tmp_path / "mine.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.S)[1])
    assert len(figures.agenda(Catalog(config), ["mine"]).needs()) == 4
    assert len(figures.claims_agenda(Catalog(config), ["mine"]).needs()) == 8
    assert "Montgomery against Barrett" in bench("list", "tables", "--config", config).stdout


@pytest.mark.parametrize(
    ("name", "source", "tables"),
    [
        *((f"hmv-5.{n}", "hmv2004", {f"5.{n}"}) for n in (3, 4, 5, 6)),
        ("mpfq-prime", "mpfq2007", {"slide-18"}),
        ("ise", "grossschaedl2004", {"text", "abstract"}),
        ("python-p521", "blog2019", {"run-1", "run-2"}),
    ],
)
def test_published_figures_are_those_of_the_papers(name, source, tables):
    path = ROOT.parent / "shared" / "papers" / "published.csv"
    if not path.is_file():
        pytest.skip("../shared/papers/published.csv is absent")
    records = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    expected = [r["value"] for r in records if r["source"] == source and r["table"] in tables]
    [table] = figures.agenda(Catalog(), [name]).tables
    printed = [f.published for block in table.blocks for line in block.figures for f in line]
    assert sorted(re.sub("[,?]", "", text) for text in printed if text) == sorted(expected)
