"""Right code is proved, and wrong code never is."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, bench, csv_rows

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="proofs are for x86-64")

PLAIN_C = Path(__file__).with_name("montgomery.c")
SMALL = "2^128-159"
FOUR = "add,sub,mul,sqr"


def proved(field, op, *options):
    """Returns the exit status, the rows by operation, and what went to standard error."""
    done = bench("prove", "--field", field, "--op", op, "--effort=0.01", "--format=csv", *options)
    return done.returncode, {row["op"]: row for row in csv_rows(done.stdout)}, done.stderr


def own(file, flags=""):
    return "--with", file, "--impl", "user", f"--cflags={flags}"


@pytest.mark.parametrize("field", ["p256", "b163"])
def test_our_code_is_proved_and_its_timed_row_is_marked(field):
    status, rows, _ = proved(field, f"{FOUR},imul", "--impl", "fieldgen/tuned")
    assert status == 0
    assert [row["proof"] for row in rows.values()] == ["proved"] * 4 + [""]
    assert "only add, sub, mul and sqr" in rows["imul"]["proof_reason"]
    if field == "p256":
        timed = bench(
            "--field", field, "--op=mul", "--impl=fieldgen/tuned", "--effort=0.01", "--budget=0.1"
        )
        assert "proved from its machine code" in timed.stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang", "clang-19"])
def test_plain_c_is_proved(compiler):
    """clang 19 makes the mask of the last subtraction by adding a carry to a borrow's sign."""
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    status, rows, _ = proved(SMALL, "mul", *own(PLAIN_C), "--cc", f"{compiler} -O2")
    assert (status, rows["mul"]["proof"]) == (0, "proved")
    assert rows["mul"]["proof_reason"].startswith("for all values below p in 2 limbs of 64 bits")


def test_a_fault_on_one_word_is_refuted_with_operands_that_show_it():
    status, rows, errors = proved(SMALL, "mul", *own(PLAIN_C, "-DFAULT=2"))
    assert (status, rows["mul"]["status"], rows["mul"]["proof"]) == (1, "wrong", "refuted")
    pairs = (part.split(" = ") for part in rows["mul"]["counterexamples"].split("; "))
    found, p = {label: int(text, 16) for label, text in pairs}, 2**128 - 159
    assert found["a"] * 2**128 % p >> 64 == 0x243F6A8885A308D3
    assert found["a"] * found["b"] % p == found["expected"] != found["got"]
    assert "repeat:    bench prove" in errors


@pytest.mark.parametrize(("fault", "reason"), [(3, "cannot show"), (4, "writes outside")])
def test_a_fault_without_a_witness_stays_open_at_its_line(fault, reason):
    status, rows, _ = proved(SMALL, "mul", *own(PLAIN_C, f"-DFAULT={fault}"))
    assert (status, rows["mul"]["status"], rows["mul"]["proof"]) == (1, "ok", "open")
    assert reason in rows["mul"]["proof_reason"]
    assert "montgomery.c:" in rows["mul"]["proof_reason"]


@pytest.mark.parametrize(
    ("labels", "outcome", "reason"),
    [
        ("radix=43; limb_bounds=2^43+2^12", "proved", "each at most 0x80000000fff"),
        pytest.param("", "proved", "3 limbs of 43 bits", marks=pytest.mark.sweep),
        pytest.param("limb_bounds=2^43", "open", "", marks=pytest.mark.sweep),
        pytest.param("limb_bounds=2^60", "open", "", marks=pytest.mark.sweep),
    ],
)
def test_weakly_reduced_code_is_proved_only_within_bounds_that_it_keeps(labels, outcome, reason):
    flags = f"-DLABELS='\"{labels}\"'"
    _, rows, _ = proved("2^129-25", "mul", *own(PLAIN_C.with_name("weak.c"), flags))
    assert (rows["mul"]["status"], rows["mul"]["proof"]) == ("ok", outcome)
    assert reason in rows["mul"]["proof_reason"]


@pytest.mark.parametrize(
    ("fault", "outcome", "reason"),
    [
        pytest.param("NONE", "proved", "while 8 bytes of writable memory", marks=pytest.mark.sweep),
        ("REGISTER", "open", "r15 is not restored"),
        pytest.param("BELOW_STACK", "open", "writes outside", marks=pytest.mark.sweep),
        pytest.param("READ_PAST", "open", "reads past the end", marks=pytest.mark.sweep),
        ("SHARED_STATE", "open", "reads memory that add changes"),
        pytest.param("STATE_OF_INV", "open", "memory that inv changes", marks=pytest.mark.sweep),
        ("LAZY_ADD", "open", "but add gives others too"),
    ],
)
def test_a_right_formula_is_not_enough(fault, outcome, reason):
    _, rows, _ = proved("m31", "mul", *own(PLAIN_C.with_name("unfit.c"), f"-DFAULT={fault}"))
    assert (rows["mul"]["status"], rows["mul"]["proof"]) == ("ok", outcome)
    assert reason in rows["mul"]["proof_reason"]


def test_nothing_in_scope_is_no_success():
    status, rows, _ = proved("p256", "imul", "--impl", "fieldgen/tuned")
    assert (status, rows["imul"]["proof"]) == (1, "")


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("file", "field", "op"),
    [
        ("p256_add", "p256", "add"),
        ("p448_fold", "p448", "mul"),
        ("mont_blocks", "random-1024", "sqr"),
    ],
)
def test_known_faults_are_not_proved_even_without_the_check(file, field, op):
    if not (path := ROOT.parent / "shared" / "wrong" / f"{file}.c").is_file():
        pytest.skip("../shared/wrong is absent")
    code = (
        "import sys, prove_all; "
        f"[job] = prove_all.built(field={field!r}, impl='user', with_={str(path)!r}, "
        "cflags='-DFAULT=1'); "
        f"sys.exit(prove_all.attempt(job, [{op!r}])[{op!r}].outcome)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=ROOT / "scripts",
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stderr.strip() in ("open", "refuted")


@pytest.mark.sweep
@pytest.mark.parametrize("subject", [("--field", "p192"), ("--curve", "P-192")])
def test_gen_writes_a_header_that_it_has_proved(tmp_path, subject):
    done = bench("gen", *subject, "--prove", "--out", tmp_path / "proved.h")
    assert done.returncode == 0
    assert "add, sub, mul, sqr are proved" in done.stderr
    assert "p192_mul" in (tmp_path / "proved.h").read_text()


@pytest.mark.sweep
def test_gen_writes_no_header_that_is_open(tmp_path):
    done = bench("gen", "--field=b47", "--impl=comb-w4", "--prove", "--out", tmp_path / "open.h")
    assert done.returncode == 1
    assert "mul is open: an address" in done.stderr
    assert not (tmp_path / "open.h").exists()


@pytest.mark.sweep
def test_the_gate_fails_when_a_proof_is_lost(tmp_path):
    def git(*words):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        subprocess.run(["git", *identity, *words], cwd=tmp_path, check=True, capture_output=True)

    (file := tmp_path / "mine.c").write_text(PLAIN_C.read_text())
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    file.write_text("#define FAULT 3\n" + PLAIN_C.read_text())
    options = ("--field", SMALL, "--op=mul", "--with=mine.c", "--effort=0.01", "--budget=0.2")
    done = bench("ci", "--base=HEAD", *options, "--threshold=1000", "--prove", cwd=tmp_path)
    assert done.returncode == 1
    assert "proof lost" in done.stdout.lower()
