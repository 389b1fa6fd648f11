"""Excluded scalars, and what a failure says of its counterexamples."""

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.labels import Labels, updated
from fieldbench.catalog.manifest import read_adapter
from fieldbench.catalog.subjects import Subject
from fieldbench.checks.counterexample import Mismatch
from fieldbench.checks.resemblance import shared_traits
from fieldbench.errors import InputError
from fieldbench.oracle.case_set import Assignment, single
from fieldbench.oracle.field_cases import field_case_set
from fieldbench.oracle.point_cases import PointCase, point_case_sets
from fieldbench.worker.problem import Problem
from support.planting import edited_starter

CURVE = Catalog().curve("secp112r1")
BASE = "    bench_pmul(r, &base, k);\n"


def ladder(folder, labels="constant_time=no"):
    """The options that run code which is wrong for k = 1, n - 1 and n - 2."""
    arrays = (", ".join(map(str, k.to_bytes(14))) for k in (1, CURVE.order - 1, CURVE.order - 2))
    is_bad = " || ".join(f"!memcmp(k, (const uint8_t[]){{{array}}}, 14)" for array in arrays)
    edits = (BASE, f"{BASE}if ({is_bad}) ((point *)r)->finite = 0;"), ("constant_time=no", labels)
    options = edited_starter(folder, Subject(CURVE.field, CURVE), *edits)
    return {"curve": CURVE.name, "op": "pmul-base", "effort": 0.1, **options}


def test_three_counterexamples_and_what_they_share_are_printed_and_in_the_row(tmp_path, capsys):
    [row] = fieldbench.check(**ladder(tmp_path)).itertuples()
    assert row.status == "wrong"
    assert row.reason.endswith("operands; all are k = 1, n-1, n-2")
    examples = [
        dict(pair.split(" = ") for pair in example.split("; "))
        for example in row.counterexamples.split(" | ")
    ]
    scalars = {int(example["k"].split()[0], 16) for example in examples}
    assert scalars == {1, CURVE.order - 1, CURVE.order - 2}
    assert {example["got"] for example in examples} == {"infinity"}
    printed = capsys.readouterr().err
    assert row.reason in printed
    assert printed.count("expected = ") == 3


def test_excluded_scalars_are_skipped_and_said_beside_the_figure(tmp_path):
    options = ladder(tmp_path, "excluded_scalars=1,n-1,n-2")
    [row] = fieldbench.run(budget=0.05, **options).itertuples()
    assert row.ns > 0
    assert (row.skipped, row.counterexamples) == (3, "")
    assert "not for k = 1, n-1, n-2" in row.note


def test_only_the_named_scalars_are_excused(tmp_path):
    frame = fieldbench.check(**ladder(tmp_path, "excluded_scalars=1,n-1"))
    assert frame.status[0] == "wrong"
    assert " n-2; " in frame.counterexamples[0]


@pytest.mark.parametrize(("failing", "traits"), [(2, []), (8, ["all are k = 3"])])
def test_a_scalar_is_not_blamed_for_a_fault_on_a_few_of_its_points(failing, traits):
    group, base = CURVE.oracle.group, CURVE.oracle.base
    points = [group.multiple(i + 1, base) for i in range(8)]
    products = [PointCase((p,), 3, group.multiple(3, p)) for p in points]
    [cases] = point_case_sets(CURVE.oracle, single("pmul", 1), products)
    mismatches = [Mismatch(cases, i, bytes(group.size)) for i in range(failing)]
    assert shared_traits(Subject(CURVE.field, CURVE), mismatches, 1) == traits


def manifest_with(folder, value):
    (folder / "adapter.toml").write_text(f'library="x"\ncommand="x"\nexcluded_scalars = {value}\n')
    return read_adapter(folder).variants["default"]


@pytest.mark.parametrize(
    "value", ['"1,n-1,n-2"', '" 0x1, N − 1,n-2, 1,"', '[1, "n-1", "n-2"]', '["1,n-1", "1*n-2"]']
)
def test_excluded_scalars_as_people_write_them(tmp_path, value):
    assert [named.value(100) for named in manifest_with(tmp_path, value).excluded()] == [1, 99, 98]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 n-1", "cannot read '1 n-1'"),
        ("-1", "cannot read '-1'"),
        ("n/2", "cannot read 'n/2'"),
        ("yes", "cannot read 'yes'"),
        ("n-4294967296", "2\\^32 or more"),
        (",".join(map(str, range(33))), "the limit is 32"),
    ],
)
def test_bad_excluded_scalars_are_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"adapter.toml: excluded_scalars.*{cause}"):
        manifest_with(tmp_path, f'"{text}"')
    with pytest.raises(InputError, match=cause):
        updated(Labels(), {"excluded_scalars": text})


def traits(operands, spoil):
    field = Catalog().field("p25519")
    cases = field_case_set(
        field.oracle, single("inv", 1), [(a, field.oracle.inv(a)) for a in operands]
    )
    results = (spoil(int.from_bytes(right)).to_bytes(32) for right in cases.expected)
    return shared_traits(Subject(field), [Mismatch(cases, *pair) for pair in enumerate(results)], 1)


def test_only_what_all_failures_share_is_said():
    p = 2**255 - 19
    stored = [number * pow(2, -256, p) % p for number in (7, 1001)]
    assert traits(stored, lambda x: x + p) == [
        "all have a = 7, 1001 in Montgomery form with R = 2^256",
        "all are right modulo p, but not reduced",
    ]
    assert traits([*stored, p // 7], lambda x: x ^ 2**130) == ["all differ in word 2 alone"]
    assert traits([*stored, p // 7], lambda x: x // 3) == []


def test_an_operand_that_the_chain_ignores_is_no_shared_trait():
    field = Catalog().field("p25519")
    rows = [(2**200 + i, 7, 0, 2**200 + i + 7) for i in range(2)]
    cases = field_case_set(field.oracle, (Assignment("add", 4, 0, 1),), rows)
    mismatches = [Mismatch(cases, case, bytes(32)) for case in range(2)]
    assert shared_traits(Subject(field), mismatches, 1) == ["all have b = 7"]


def test_counterexamples_fit_a_spreadsheet_cell():
    example = (("a", "f" * 15_000),)
    assert Problem("wrong", "", (example,) * 3).counterexamples.count("a = ") == 2
    assert len(Problem("wrong", "", (example * 9,)).counterexamples) < 32_767
