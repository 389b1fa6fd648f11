import json
import platform
import shutil

import pytest

from fieldbench import paths

SLOW = 'for (int i = 0; i < 400; i++) __asm__ volatile("nop")'
NOP = '__asm__ volatile("nop")'
MUL = "65537/mul/throughput/user/mine"
SQR, ADD = "65537/sqr/user/mine", "65537/add/user/mine"
QUICK = ("--field=65537", "--mode=throughput", "--effort=0.02", "--format=json")
MAKEFILE = {
    "static": "$(OUT)/lib.a: mine.o\n\tar rcs $@ mine.o\n",
    "shared": "CFLAGS += -fPIC\n$(OUT)/libmine.so: mine.o\n\t$(CC) -shared -o $@ mine.o\n",
}


@pytest.fixture
def ci(command):
    def run(*options, base="HEAD", given="src/mine.c", op="mul"):
        given = [f"--with={given}"] if given else []
        status, out, err = command("ci", f"--base={base}", *QUICK, f"--op={op}", *given, *options)
        run.answer = json.loads(out) if out else {"cells": []}
        return status, {cell["cell"]: cell["verdict"] for cell in run.answer["cells"]}, err

    return run


def everything_in(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_identical_binaries_are_named_and_pass(project, ci):
    project.commit()
    project.write("README", "words")
    assert ci()[:2] == (0, {MUL: "identical"})


def test_identical_binaries_despite_edited_code_get_a_hint(project, ci):
    project.commit()
    project.write("src/unused.c", "int x;")
    ci()
    assert "although src/unused.c changed" in ci.answer["notes"][0]


def test_a_gross_slowdown_fails_once_confirmed_and_a_commit_can_accept_it(project, ci):
    base = project.commit()
    project.tune(SLOW)
    assert ci()[:2] == (1, {MUL: "slower"})
    assert ci.answer["cells"][0]["remark"].startswith("confirmed")
    project.commit("Trade speed for safety\n\nBench-Accept: 65537/mul/*")
    assert ci("--metric=instructions", base=base)[:2] == (0, {MUL: "accepted"})


def test_one_more_instruction_fails(project, ci):
    project.tune(NOP)
    project.commit()
    project.tune(f"{NOP}; {NOP}")
    assert ci("--metric=instructions")[:2] == (1, {MUL: "slower"})
    [cell] = ci.answer["cells"]
    assert cell["head"] - cell["base"] == 1
    assert ci("--metric=instructions", "--threshold=50%")[:2] == (0, {MUL: "unchanged"})


def test_a_wrong_result_fails_even_if_accepted_or_as_wrong_as_the_base(project, ci):
    project.tune(error=1)
    project.commit()
    status, verdicts, err = ci("--accept=*")
    assert (status, verdicts) == (1, {MUL: "broken", SQR: "broken"})
    assert "expected =" in err
    assert all(cell["already_broken"] for cell in ci.answer["cells"])


def test_an_operation_that_is_not_timed_is_checked_and_its_fault_is_dated(project, ci, command):
    def summary():
        options = ("--field=65537", "--op=mul", "--metric=instructions", "--effort=0.02")
        return command("ci", "--base=HEAD", "--with=src/mine.c", *options)[:2]

    project.tune(more="#define ADD_ERROR 0")
    project.commit()
    assert ci()[:2] == (0, {MUL: "identical"})
    assert "not measured: 2 (add, sqr)" in ci.answer["notes"][-1]

    project.tune(more="#define ADD_ERROR 1")
    status, text = summary()
    assert (status, "regression in 1 of 2 cells" in text) == (1, True)
    assert ADD in text and "broken by this change" in text and "already" not in text

    project.commit()
    status, text = summary()
    assert (status, "1 of 2 cells already broken in the base" in text) == (1, True)
    assert "by this change" not in text and "regression" not in text

    project.tune(more="#define ADD_ERROR 0")
    assert summary()[0] == 0


def test_a_named_curve_is_checked_when_only_its_field_is_timed(project, ci):
    """The curve is y^2 = x^3 + x, and the code takes every point for infinity."""
    numbers = "a = 1\nb = 0\ngx = 0\ngy = 0\norder = 2\ncofactor = 32768"
    project.write("curve.toml", f'[curves.c]\nfield = "65537"\nform = "weierstrass"\n{numbers}')
    project.commit()
    points = """const size_t bench_point_size = 1;
        void bench_point_decode(void *r, const uint8_t *b) {}
        void bench_point_encode(uint8_t *b, const void *p) { __builtin_memset(b, 0, 7); }
        void bench_pmul(void *r, const void *p, const uint8_t *k) {}"""
    project.tune(more=points)
    status, verdicts, _ = ci("--curve=c", "--config=curve.toml", "--metric=instructions")
    assert (status, verdicts) == (1, {"c/pmul/user/mine": "broken", MUL: "unchanged"})


@pytest.mark.parametrize(("error", "outcome"), [(0, (0, "new")), (1, (1, "broken"))])
@pytest.mark.parametrize("given", ["src/mine.c", "mine=src"])
def test_the_change_that_adds_an_adapter_passes_if_it_checks(project, ci, given, error, outcome):
    """The base has the folder, but neither the file nor the manifest."""
    project.git("add", "src/tuning.h")
    project.git("commit", "--message=Start")
    project.write("src/adapter.toml", 'library = "lib"\nsources = ["mine.c"]')
    project.tune(more=f"#define ADD_ERROR {error}")
    status, verdicts, _ = ci(given=given)
    assert (status, verdicts.get(ADD, verdicts[MUL])) == outcome


def test_a_new_adapter_that_offers_nothing_does_not_pass(project, ci):
    project.commit()
    project.write("new.c", 'const char *bench_init(void *setup) { return "too small"; }')
    status, verdicts, err = ci(given="new.c")
    assert (status, verdicts, "no cell could be judged" in err) == (2, {}, True)


def test_a_result_that_goes_wrong_only_while_timed_fails(project, ci):
    project.commit()
    project.tune("static long calls", error="(++calls > 50000)")
    status, verdicts, err = ci()
    assert (status, verdicts) == (1, {MUL: "broken"})
    assert "timed" in err
    assert not ci.answer["cells"][0]["already_broken"]
    project.commit()
    project.tune("static long calls", error="(++calls > 40000)")
    assert ci()[:2] == (1, {MUL: "broken"})
    assert ci.answer["cells"][0]["already_broken"]
    project.git("mv", "src/mine.c", "src/new.c")
    assert ci(given="src/new.c")[:2] == (1, {MUL.replace("mine", "new"): "broken"})


def test_a_vanished_cell_fails_and_a_new_one_is_listed(project, ci):
    sqr = MUL.replace("mul", "sqr")
    with_sqr = project.commit()
    project.tune(more="#define NO_SQR")
    assert ci(op="sqr")[:2] == (1, {sqr: "vanished"})
    project.commit()
    project.git("checkout", with_sqr, "--", ".")
    status, verdicts, err = ci(op="sqr")
    assert (status, verdicts) == (2, {sqr: "new"})
    assert "no cell could be judged" in err


def test_a_file_that_one_tree_lacks(project, ci):
    project.commit()
    project.git("mv", "src/mine.c", "src/other.c")
    status, verdicts, _ = ci("--with=src/other.c", "--impl=user/mine,user/other")
    assert (status, verdicts) == (1, {MUL: "vanished", MUL.replace("mine", "other"): "new"})


@pytest.mark.parametrize("kind", MAKEFILE)
def test_a_makefile_builds_each_tree_and_leaves_the_repository_alone(project, ci, kind):
    """The Makefile knows nothing of headers, and leaves its object beside the source."""
    project.write("src/Makefile", MAKEFILE[kind])
    project.write("bench/adapter.toml", 'format = 1\nlibrary = "lib"\nbuild = "make -C ../src"')
    project.write(".gitattributes", "src export-ignore\n")
    project.tune(error=1)
    project.commit()
    project.tune()
    project.write("staged", "text")
    project.git("add", "staged")
    before = everything_in(project.root)
    _, verdicts, err = ci(given="bench")
    assert verdicts == {"65537/mul/throughput/lib/default": "new"}
    assert "in the base, lib/default: mul is wrong" in err
    assert everything_in(project.root) == before


@pytest.mark.parametrize("route", ["relative", "absolute", "apart", "link", "manifest"])
def test_the_base_never_gets_the_working_trees_header(project, ci, route):
    (project.root / "src/tuning.h").unlink()
    project.tune(error=1, name="include/tuning.h")
    include, given = project.root / "include", "src/mine.c"
    flags = {"relative": "-Iinclude", "absolute": f"'-I{include}'", "apart": "-I include"}
    if route == "link":
        (project.root / "src/tuning.h").symlink_to(include / "tuning.h")
    if route == "manifest":
        given = "mine=."
        keys = 'format = 1\nlibrary = "lib"\nsources = ["src/mine.c"]\ncflags = "-Iinclude"'
        project.write("adapter.toml", keys)
    project.commit()
    project.tune(name="include/tuning.h")
    assert ci(f"--cflags={flags.get(route, '-O1')}", given=given)[1] == {MUL: "new"}


def test_a_submodule_is_taken_at_the_commit_that_each_tree_pins(project, new_project, ci):
    library = new_project("library")
    library.tune(error=1)
    library.commit()
    project.git("submodule", "add", library.root, "vendor")
    project.commit()
    project.tune(name="vendor/src/tuning.h")
    assert ci(given="vendor/src/mine.c")[1] == {MUL: "new"}


def test_ways_back_into_the_working_tree_are_refused(project, new_project, ci, monkeypatch):
    project.write(".gitignore", "ignored.c")
    project.commit()
    project.write("ignored.c", "")
    outside = new_project("outside").root / "src/mine.c"
    refusals = {outside: "outside the repository", "ignored.c": "git ignores it"}
    refusals["src"] = "has no adapter.toml"
    refusals |= {"absent.c": "neither here nor in the base", "": "nothing to judge"}
    for given, message in refusals.items():
        status, _, err = ci(given=given)
        assert (status, message in err) == (2, True), err
    with monkeypatch.context() as patch:
        patch.setenv("CPATH", str(project.root / "src"))
        assert "CPATH holds" in ci()[2]
    project.write("Makefile", f"CFLAGS = -I{project.root}/src")
    assert "Makefile names" in ci()[2]
    project.write("Makefile", "")
    project.write("go.mod", f"replace example.com/mine => {project.root}")
    assert "go.mod names" in ci()[2]


def test_a_shallow_clone_is_told_what_to_fetch_and_that_works(project, ci, monkeypatch, tmp_path):
    first = project.commit()
    project.git("checkout", "--quiet", "-b", "topic")
    project.commit()
    for number, ref in enumerate(["origin/main", "main", "HEAD~1", first]):
        clone = tmp_path / f"clone{number}"
        project.git("clone", "--quiet", "--depth=1", project.root.as_uri(), clone)
        monkeypatch.chdir(clone)
        status, _, err = ci(base=ref)
        assert (status, "shallow" in err) == (2, True)
        project.git("-C", clone, *err.split("`")[1].split()[1:])
        assert project.git("-C", clone, "rev-parse", f"{ref}^{{commit}}") == first


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--base=nonesuch", "no such commit"),
        ("--base=--all", "no such commit"),
        ("--threshold=much", "no percentage"),
        ("--threshold=-1", "0 or more"),
        ("--threshold=nan", "0 or more"),
        ("--metric=operations", "time or instructions"),
        ("--platform=cuda", "use `bench compare`"),
        ("--impl=gmp", "matches nothing that is judged"),
    ],
)
def test_bad_options(project, ci, option, message):
    project.commit()
    status, _, err = ci(option)
    assert (status, message in err) == (2, True), err


def test_outside_a_repository(ci, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert "not in a git working tree" in ci()[2]


def test_each_tree_of_this_project_runs_its_own_generator(project, ci):
    generator = project.root / "impls/fieldgen"
    shutil.copytree(paths.GENERATOR, generator, ignore=shutil.ignore_patterns("__pycache__"))
    project.commit()
    (generator / "__main__.py").write_text("raise SystemExit('spoilt')")
    cell = "65537/mul/throughput/fieldgen/tuned"
    assert ci("--impl=fieldgen/tuned", given="")[:2] == (1, {cell: "broken"})
    project.commit()
    project.git("checkout", "HEAD~1", "--", ".")
    assert ci("--impl=fieldgen/tuned", given="")[:2] == (2, {cell: "new"})


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer is for x86")
def test_a_new_leak_fails_and_an_old_one_does_not(project, ci):
    leak = 'if (*(const uint32_t *)a == 99999) __asm__ volatile("nop")'
    lenient = ("--metric=instructions", "--threshold=1000")
    project.commit()
    project.tune(leak)
    status, verdicts, err = ci(*lenient)
    assert (status, verdicts["65537/mul/user/mine"], verdicts[SQR]) == (1, "leaks", "leaks")
    assert "branch   in bench_mul at mine.c:" in err
    assert ci(*lenient, "--accept=65537/*")[0] == 0
    project.commit()
    project.tune(f"{leak}; {NOP}")
    assert ci(*lenient)[0] == 0
