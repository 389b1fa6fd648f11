"""What `bench new` writes in Go and Rust, and the examples in the docs, work as they stand."""

import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

import fieldbench
from fieldbench.catalog.manifest import read_adapter
from fieldbench.cli.new import command
from support import ROOT, assert_all_ok

TOOLS = {"go": "go", "rust": "cargo"}


def new(folder, language, *options):
    CliRunner().invoke(
        command, [str(folder), "--language", language, *options], catch_exceptions=False
    )


def example(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text())[1]


def require(language):
    if not shutil.which(TOOLS[language]):
        pytest.skip(f"needs {TOOLS[language]}")


def assert_timed(**options):
    rows = fieldbench.run(impl="mine", effort=0.02, budget=0.2, **options)
    assert rows.status.isin(["ok", "noisy"]).all(), rows.reason.tolist()
    assert set(rows["mode"]) == {"latency", "throughput"}


def test_the_worker_in_the_protocol_passes_the_check_and_both_loops(tmp_path):
    (tmp_path / "worker.py").write_text(example("protocol.md", "python"))
    (tmp_path / "adapter.toml").write_text('library = "mine"\ncommand = ["{python}", "worker.py"]')
    assert_timed(field="m31", op="mul,sqr", with_=tmp_path)


@pytest.mark.parametrize("language", TOOLS)
def test_a_starter_holds_no_path_of_this_machine(language, tmp_path):
    new(folder := tmp_path / "My lib", language, "--field", "2^127-735")
    assert read_adapter(folder).variants["default"].fields == ("2^127-735",)
    assert (folder / "fieldbench-worker" / "build-own.sh").is_file()
    texts = [file.read_text() for file in folder.iterdir() if file.is_file()]
    assert not any(str(ROOT) in text or str(tmp_path) in text for text in texts)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [("mine.go", [], "is a folder"), ("mine", ["--curve", "K-233"], "Start from --curve P-256")],
)
def test_what_has_no_starter_is_refused_before_anything_is_written(name, options, cause, tmp_path):
    with pytest.raises(fieldbench.InputError, match=cause):
        new(tmp_path / name, "go", *options)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow_build
@pytest.mark.parametrize("language", TOOLS)
@pytest.mark.parametrize(
    ("kind", "name", "ops"),
    [
        ("field", "p256", "add,mul,inv"),
        ("field", "b163", "mul,sqr"),
        ("curve", "P-192", "padd,pmul"),
    ],
)
def test_a_starter_is_formatted_and_works_in_a_fresh_clone(language, kind, name, ops, tmp_path):
    require(language)
    new(folder := tmp_path / "mine", language, f"--{kind}", name)
    lint = {
        "go": 'test -z "$(gofmt -l main.go)" && go vet .',
        "rust": "cargo fmt --check && cargo clippy --quiet -- --deny warnings",
    }
    subprocess.run(lint[language], shell=True, cwd=folder, check=True)
    (folder / "fieldbench-worker").unlink()
    assert_timed(op=ops, with_=folder, **{kind: name})


@pytest.mark.slow_build
@pytest.mark.parametrize(
    ("language", "field", "source"),
    [("go", "p25519", "main.go"), ("rust", "bls12-381-fr", "src/lib.rs")],
)
def test_the_examples_in_the_docs(language, field, source, tmp_path):
    require(language)
    new(tmp_path / "mine", language, "--field", field)
    page = (ROOT / "docs" / "rust-and-go.md").read_text()
    fetch = re.search(rf"\(cd mine && {TOOLS[language]} .*\)", page)[0]
    subprocess.run(fetch, shell=True, cwd=tmp_path, check=True)
    (tmp_path / "mine" / source).write_text(example("rust-and-go.md", language))
    assert_all_ok(fieldbench.check(field, with_=tmp_path / "mine", impl="mine", effort=0.02))
