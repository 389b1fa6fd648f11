"""A worker that misbehaves costs its own row, and none outlives its run."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import fieldbench
from fieldgen_support.prime import need_sanitizers
from support import bench, csv_rows
from support.planting import PLANTED, checked, planted, statuses


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("CRASHES", "died of a signal: Aborted"),
        ("EXITS", "exited with status 0"),
        ("GIVES_UP", "out of scratch space"),
        ("PRINTS", "printed 'debugging' outside the protocol"),
        ("FLOODS", "printed 'debugging' outside the protocol"),
    ],
)
def test_a_failing_operation_costs_its_own_row(fault, reason):
    options = planted("small.c", fault) | {"impl": "user,fieldgen/tuned"}
    frame = fieldbench.run("m31", "mul,add", mode="latency", budget=0.1, effort=0.1, **options)
    failed = frame[frame.ns.isna()]
    assert list(zip(failed.impl, failed.op, failed.status, strict=True)) == [
        ("user/small", "mul", "crashed")
    ]
    assert failed.reason.iloc[0].startswith(reason)
    assert len(frame) == 4


def test_a_crash_names_its_operands(capsys):
    checked("m31", "small.c", "CRASHES", op="mul")
    assert "a        = 0x00000002" in capsys.readouterr().err


def test_a_crash_while_timed_leaves_the_other_operations_their_figures():
    frame = fieldbench.run("m31", "mul,add", budget=0.1, **planted("small.c", "CRASHES_WHEN_TIMED"))
    assert set(frame.status[frame.op == "mul"]) == {"crashed"}
    assert list(frame.ns.notna()) == list(frame.op == "add")


def test_an_error_from_the_library_is_unsupported_and_never_timed():
    frame = fieldbench.run("m31", "mul", **planted("small.c", "REFUSES"))
    assert set(zip(frame.status, frame.reason, strict=True)) == {
        ("unsupported", "the library says: error 7")
    }
    assert frame.ns.isna().all()


def test_a_hang_in_the_handshake_is_a_timeout():
    frame = checked("m31", "small.c", "HANGS_AT_START", op="mul", timeout=0.3)
    assert statuses(frame) == {"mul": "timeout"}


def test_an_encoder_that_writes_too_much_is_wrong():
    frame = checked("m31", "small.c", "OVERRUNS", op="mul")
    assert statuses(frame) == {"mul": "wrong"}
    assert "bench_encode wrote past the end of its output, by 1 byte" in frame.reason[0]


def test_labels_reach_the_rows_and_a_misspelt_one_is_named():
    labels = "'-DLABELS=\"constant_time=yes; variable_time=mul; version=1.2\"'"
    frame = checked("m31", "small.c", cflags=labels).set_index("op")
    assert dict(frame.constant_time) == {"add": "yes", "mul": "no"}
    assert set(frame.library_version) == {"1.2"}
    misspelt = checked("m31", "small.c", cflags="'-DLABELS=\"constanttime=yes\"'")
    assert "Did you mean constant_time?" in misspelt.reason[0]


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("print('ok 2 0')", "speaks version 2 of the protocol"),
        ("print('ok 1 99999999')", "answered with 99999999 bytes"),
        ("print('ok 1 9'); print('lanes=99')", "lanes must be from 1 to 64"),
        ("import os; os.write(1, bytes(range(128, 256)))", "outside the protocol"),
    ],
)
def test_a_foreign_worker_is_held_to_the_protocol(tmp_path, program, reason):
    (tmp_path / "worker.py").write_text(program)
    manifest = 'library = "foreign"\ncommand = ["{python}", "worker.py"]'
    (tmp_path / "adapter.toml").write_text(manifest)
    frame = fieldbench.check("m31", "mul", with_=tmp_path, impl="foreign")
    assert frame.status[0] == "crashed"
    assert reason in frame.reason[0]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_worker_and_generated_code_are_clean_under_sanitizers(tmp_path, compiler):
    config = tmp_path / "fieldbench.toml"
    config.write_text(
        f'[platforms.sanitized]\ncc = ["{compiler}"]\n'
        'cflags = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]'
    )
    need_sanitizers(compiler, tmp_path)
    options = {"platform": "sanitized", "config": config, "effort": 0.02, "budget": 0.1}
    ops = "mul,sqr,inv,imul,reduce,dot" + (",padd,pmul,pmul-base" if compiler == "gcc" else "")
    frame = fieldbench.run("p-secp112r1", ops, impl="fieldgen/tuned", timeout=60, **options)
    assert frame.ns.notna().all(), frame.reason
    lanes = fieldbench.run("m31", "mul", **planted("small.c", cflags="-DLANES=3"), **options)
    assert lanes.ns.notna().all(), lanes.reason


def test_two_runs_share_an_empty_cache_and_a_damaged_one_heals(tmp_path):
    env = {"FIELDBENCH_CACHE": str(tmp_path / "a cache, with $igns")}
    arguments = ["check", "--field", "m31", "--with", PLANTED / "small.c", "--impl", "user"]
    arguments += ["--effort", "0.05", "--format", "csv"]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: bench(*arguments, env=env), range(2)))
    for file in tmp_path.rglob("*"):
        if file.is_file():
            file.write_bytes(file.read_bytes()[:5])
    for run in [*runs, bench(*arguments, env=env)]:
        assert [row["status"] for row in csv_rows(run.stdout)] == ["ok", "ok"], run.stderr
