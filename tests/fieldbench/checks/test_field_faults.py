"""Every kind of wrong result in a field is planted, and the check must catch it."""

import shlex

import pytest

import fieldbench
from support import assert_all_ok, bench
from support.planting import PLANTED, checked, passes_random_operands, planted, statuses

P = 2**255 - 19
NEARLY_FULL = "2^256-189"

RARE = [
    ("p25519", "weak.c", "MUL_CARRY", "", "mul"),
    ("p25519", "weak.c", "MUL_CARRY", "-DWORDS32", "mul"),
    ("p25519", "weak.c", "SQR_CARRY", "", "sqr"),
    ("p25519", "weak.c", "SQR_CARRY", "-DWORDS32", "sqr"),
    ("p25519", "limbs.c", "LIMB_OVERLAP", "-DDECLARED", "mul"),
    ("p256", "montgomery.c", "MUL_CARRY", "", "mul"),
    ("p224", "montgomery.c", "MUL_CARRY", "-DWORDS32", "mul"),
    ("bls12-381-fp", "montgomery.c", "MUL_CARRY", "", "mul"),
    ("p25519", "weak.c", "LAST_FOLD", "", "mul"),
    ("p25519", "weak.c", "LAST_FOLD", "", "sqr"),
    (NEARLY_FULL, "montgomery.c", "LAST_SUBTRACTION", "", "mul"),
    ("p25519", "weak.c", "COMPARISON_BORROW", "", "mul"),
    ("p25519", "weak.c", "ADD_SECOND_CARRY", "", "add"),
    ("p25519", "weak.c", "SUB_SECOND_BORROW", "", "sub"),
    ("p25519", "limbs.c", "LAZY_ADDITION", "", "add"),
    ("p25519", "weak.c", "INVERSE_PLUS_P", "", "inv"),
    ("p25519", "weak.c", "INVERSE_OF_ONE", "", "inv"),
    ("p25519", "weak.c", "INVERSE_OF_MINUS_ONE", "", "inv"),
    ("p25519", "weak.c", "INVERSE_OF_POWER_OF_TWO", "", "inv"),
]


@pytest.mark.parametrize(
    ("field", "file", "cflags"),
    [
        ("p25519", "weak.c", ""),
        ("p25519", "weak.c", "-DWORDS32"),
        ("p25519", "limbs.c", ""),
        (NEARLY_FULL, "montgomery.c", ""),
        ("p224", "montgomery.c", "-DWORDS32"),
    ],
)
def test_the_files_pass_without_a_fault(field, file, cflags):
    assert_all_ok(checked(field, file, cflags=cflags, effort=0.25))


@pytest.mark.parametrize(("field", "file", "fault", "cflags", "op"), RARE)
def test_a_fault_that_random_operands_miss_is_caught(field, file, fault, cflags, op):
    assert passes_random_operands(field, op, file, fault, cflags)
    assert statuses(checked(field, file, fault, cflags, op=op)) == {op: "wrong"}


def test_a_hang_on_a_zero_word_is_caught_with_its_operand(capsys):
    fault = "INVERSE_HANGS_ON_ZERO_WORD"
    assert passes_random_operands("p25519", "inv", "weak.c", fault)
    frame = checked("p25519", "weak.c", fault, op="inv,mul", timeout=2)
    assert statuses(frame) == {"inv": "timeout", "mul": "ok"}
    operand = capsys.readouterr().err.split("a        = ")[1].split()[0]
    assert int(operand, 16) % 2**64 == 0


@pytest.mark.parametrize(
    ("field", "status"),
    [("2^127-1", "ok"), ("2^128-159", "wrong"), ("2^64-59", "wrong"), ("7", "ok")],
)
def test_a_fault_that_needs_a_full_top_word_is_caught_there(field, status):
    frame = checked(field, "montgomery.c", "FULL_TOP_WORD", op="mul", effort=0.1)
    assert statuses(frame) == {"mul": status}


def test_a_fault_in_a_chain_is_laid_at_its_own_operation():
    frame = checked("p25519", "weak.c", "ADD_SECOND_CARRY", op="mul,add,sub")
    assert statuses(frame) == {"mul": "ok", "add": "wrong", "sub": "ok"}


def test_a_declared_limit_skips_cases_and_says_so():
    options = planted("limbs.c", "LAZY_ADDITION", "-DDECLARED")
    frame = fieldbench.run("p25519", "add", effort=0.1, budget=0.05, **options).set_index("mode")
    assert frame.status["latency"] == "unsupported"
    assert frame.status["throughput"] in ("ok", "noisy")
    assert frame.skipped["throughput"] > 0
    assert frame.canonical["throughput"] == "no"


@pytest.mark.parametrize("fault", ["SKIPS_WHEN_TIMED", "SKIPS_EVERY_OTHER_WHEN_TIMED"])
@pytest.mark.parametrize("mode", ["latency", "throughput"])
def test_work_that_is_skipped_when_timed_gets_no_figure(fault, mode):
    assert_all_ok(checked("m31", "small.c", fault, op="mul"))
    frame = fieldbench.run("m31", "mul", mode=mode, budget=0.1, **planted("small.c", fault))
    assert statuses(frame) == {"mul": "wrong"}
    assert frame.ns.isna().all()


def test_every_lane_has_operands_of_its_own(capsys):
    frame = checked("m31", "small.c", "WRONG_LANE", "-DLANES=4")
    assert statuses(frame) == {"add": "ok", "mul": "wrong"}
    assert "lane     = 2" in capsys.readouterr().err


@pytest.mark.parametrize("lanes", [3, 8])
def test_right_simd_code_is_timed_in_both_modes(lanes):
    frame = fieldbench.run(
        "m31", "mul", budget=0.1, **planted("small.c", cflags=f"-DLANES={lanes}")
    )
    assert list(frame.lanes) == [lanes, lanes]
    assert frame.ns.notna().all()


@pytest.mark.parametrize(("labels", "status"), [("", "ok"), ("aliasing=yes", "wrong")])
def test_aliasing_is_tried_only_where_it_is_declared(labels, status):
    frame = checked("m31", "small.c", "ALIASING", f"'-DLABELS=\"{labels}\"'", op="mul")
    assert statuses(frame) == {"mul": status}


def test_the_binary_that_is_timed_is_the_one_that_was_checked(tmp_path):
    """The same source passes, and then fails when a flag or only a header changes."""
    source, header = tmp_path / "mine.c", tmp_path / "choice.h"
    source.write_text(f'#include "choice.h"\n#include "{PLANTED / "small.c"}"\n')

    def status(cflags=""):
        options = {"with_": source, "impl": "user", "cflags": f"-DLANES=4 {cflags}"}
        return fieldbench.check("m31", "mul", **options).status[0]

    header.write_text("#define FAULT NONE      \n")
    assert status() == "ok"
    header.write_text("#define FAULT WRONG_LANE\n")
    assert status() == "wrong"
    header.write_text("#ifdef FAST\n#define FAULT WRONG_LANE\n#endif\n")
    assert (status(), status("-DFAST")) == ("ok", "wrong")


def test_a_counterexample_is_true_and_its_command_repeats_it():
    given = ["--with", PLANTED / "weak.c", "--cflags", "-DFAULT=SQR_CARRY", "--impl", "user"]
    first = bench("--field", "p25519", "--op", "sqr", "--seed", 7, "--effort", 0.25, *given)
    assert first.returncode == 1
    heading, *lines, repeat = first.stderr.strip().splitlines()
    assert heading.startswith("user/weak: sqr is wrong on p25519 (")
    values = {line.split()[0]: int(line.split()[2], 16) for line in lines}
    assert values["expected"] == values["a"] ** 2 % P != values["got"]

    _, program, *arguments = shlex.split(repeat)
    again = bench(*arguments)
    assert (program, again.returncode, again.stderr) == ("bench", 1, first.stderr)
