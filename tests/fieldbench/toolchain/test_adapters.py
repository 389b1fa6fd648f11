"""Users' files and folders, and how libraries are found."""

import re
import subprocess

import pytest

import fieldbench
from fieldbench import InputError
from support import ROOT, assert_all_ok, bench, peers
from support.planting import PLANTED

SMALL = f'#include "{PLANTED / "small.c"}"\n'
QUICK = {"field": "m31", "op": "mul", "effort": 0.05}


def folder(path, manifest, **files):
    path.mkdir(exist_ok=True)
    (path / "adapter.toml").write_text(f'format = 1\nlibrary = "mylib"\n{manifest}')
    for name, text in files.items():
        (path / name.replace("_", ".")).write_text(text)
    return path


@pytest.mark.parametrize(
    ("target", "subject"),
    [
        ("mine.c", ("--field", "p256")),
        ("mine.cpp", ("--field", "2^64-59")),
        ("mine.c", ("--field", "b64")),
        ("mine.c", ("--field", "oef-m31-6")),
        ("my lib/", ("--field", "b163")),
        ("mine.c", ("--curve", "K-163")),
        ("mine", ("--curve", "X25519")),
    ],
)
def test_what_bench_new_writes_passes(tmp_path, target, subject):
    assert bench("new", target, *subject, cwd=tmp_path).returncode == 0
    options = {subject[0][2:]: subject[1], "cflags": "-Wall -Wextra -Werror", "effort": 0.02}
    library = "my_lib" if " " in target else "user" if "." in target else "mine"
    assert_all_ok(fieldbench.check(with_=tmp_path / target, impl=library, **options))


def test_bench_new_overwrites_nothing(tmp_path):
    (tmp_path / "mine.c").write_text("precious")
    assert bench("new", "mine.c", cwd=tmp_path).returncode == 2
    assert (tmp_path / "mine.c").read_text() == "precious"


def test_given_files_run_beside_the_chosen_rows_under_their_names(tmp_path):
    awkward = tmp_path / "-a $(b); 'c',d=e.c"
    awkward.write_text(SMALL)
    given = [awkward, f"twin={awkward}"]
    frame = fieldbench.check(with_=given, impl="fieldgen/tuned", **QUICK)
    assert_all_ok(frame)
    assert list(frame.impl) == ["fieldgen/tuned", "user/-a $(b); 'c',d=e", "user/twin"]
    assert list(fieldbench.check(with_=given, impl="user/tw*", **QUICK).impl) == ["user/twin"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int oops = ;", "mine.c:1:12: error"),
        ("int helper;", "defines no operation"),
        ("void bench_mul(void) {}", "does not define bench_decode, bench_element_size"),
        (SMALL + "void gone(void); void bench_sqr(void *r, const void *a) { gone(); }", "gone"),
        (SMALL + "void bench_reduce(void *r, const void *a) {}", "does not define bench_imul"),
    ],
)
def test_a_file_that_does_not_build_is_an_input_error(tmp_path, source, message):
    (tmp_path / "mine.c").write_text(source)
    with pytest.raises(InputError, match=message):
        fieldbench.check(with_=tmp_path / "mine.c", impl="user", **QUICK)


def test_a_clash_of_names_is_an_error():
    with pytest.raises(InputError, match="user/small is already the name"):
        fieldbench.check(with_=[PLANTED / "small.c", f"small={PLANTED / 'weak.c'}"], **QUICK)


def test_variants_add_to_the_manifests_top(tmp_path):
    manifest = """sources = ["a.c"]\nfields = ["prime"]\ncflags = "-DLANES=4"\nconstant_time = true
    [variants.right]
    [variants.wrong]\ncflags = ["-DFAULT=WRONG_LANE"]\nconstant_time = false
    [variants.future]\nrequires = ["avx1024"]
    [variants.binary]\nfields = ["binary"]
    [variants.inlined]\ninline = true"""
    frame = fieldbench.check(with_=folder(tmp_path, manifest, a_c=SMALL), impl="mylib/*", **QUICK)
    assert list(zip(frame.impl, frame.status, frame.constant_time, strict=True)) == [
        ("mylib/right", "ok", "yes"),
        ("mylib/wrong", "wrong", "no"),
        ("mylib/future", "unsupported", "unknown"),
        ("mylib/binary", "unsupported", "unknown"),
        ("mylib/inlined", "ok", "yes"),
    ]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("", "nothing to run"),
        ('source = ["a.c"]', "Did you mean sources"),
        ('sources = ["gone.c"]', "gone.c does not exist"),
        ('sources = ["a.c"]\n[variants.x]\nrequires = 3', "variants.x.requires: Expected"),
        ('sources = ["a.c"]\nvariable_time = ["invert"]', "Did you mean inv"),
        ('sources = ["a.c"]\nfields = ["p257"]', "fields: unknown field"),
    ],
)
def test_a_broken_manifest_names_its_file_and_key(tmp_path, manifest, message):
    with pytest.raises(InputError, match=rf"adapter\.toml.*{message}"):
        fieldbench.check(with_=folder(tmp_path, manifest, a_c=SMALL), impl="mylib", **QUICK)


@pytest.mark.parametrize(
    "product",
    [
        'ar rcs "$OUT/libmine.a" a.o sqr.o',
        '$CC -shared a.o sqr.o -Wl,--unresolved-symbols=ignore-all -o "$OUT/libmine.so"',
    ],
    ids=["archive", "shared"],
)
def test_a_build_command_runs_each_time_and_every_member_is_offered(tmp_path, product):
    square = (
        "#include <fieldbench.h>\nvoid bench_sqr(void *r, const void *a) { bench_%s(r, a, a); }"
    )
    build = f"build = '''$CC $CFLAGS -fPIC -c a.c sqr.c && {product}'''"
    for op, status in [("mul", "ok"), ("add", "wrong")]:
        given = folder(tmp_path, build, a_c=SMALL, sqr_c=square % op)
        frame = fieldbench.check(with_=given, impl="mylib", **QUICK | {"op": "sqr"})
        assert list(frame.status) == [status]


def install(prefix, bits):
    """A library that serves fields of up to this size."""
    for part in ("include", "lib"):
        (prefix / part).mkdir(parents=True)
    (prefix / "include" / "mylib.h").write_text("int mylib_bits(void);")
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", prefix / "lib" / "libmylib.so"]
    subprocess.run(command, input=f"int mylib_bits(void) {{ return {bits}; }}".encode(), check=True)
    return str(prefix)


@pytest.fixture
def finder(tmp_path, monkeypatch):
    source = (
        f"#include <fieldbench.h>\n#include <mylib.h>\n#define bench_init unused\n{SMALL}"
        "#undef bench_init\nconst char *bench_init(bench_setup *s) {\n"
        '    return (int)s->field->bits > mylib_bits() ? "too large" : NULL;\n}'
    )
    find = '[find]\nheaders = ["mylib.h"]\nlibraries = ["mylib"]\ninstall = "get mylib"'
    monkeypatch.delenv("FIELDBENCH_MYLIB", raising=False)
    return folder(tmp_path / "adapter", f'sources = ["a.c"]\n{find}', a_c=source)


def test_each_build_serves_its_own_fields(tmp_path, finder, monkeypatch):
    prefixes = [install(tmp_path / "small", 8), install(tmp_path / "large", 32)]
    monkeypatch.setenv("FIELDBENCH_MYLIB", ":".join(prefixes))
    frame = fieldbench.check("7,m31,p192", "mul", with_=finder, impl="mylib", effort=0.05)
    assert list(zip(frame.field, frame.impl, frame.status, strict=True)) == [
        ("7", "mylib/default@small", "ok"),
        ("7", "mylib/default@large", "ok"),
        ("m31", "mylib/default@large", "ok"),
        ("p192", "mylib/default@small", "unsupported"),
    ]


def test_a_config_names_prefixes_and_an_empty_one_is_pointed_out(tmp_path, finder):
    install(tmp_path / "built", 32)
    config = tmp_path / "own.toml"
    config.write_text('[prefixes]\nmylib = ["typo", "built"]')
    with pytest.warns(UserWarning, match="no mylib in .*typo"):
        frame = fieldbench.check(with_=finder, impl="mylib", config=config, **QUICK)
    assert (frame.impl[0], frame.status[0]) == ("mylib/default", "ok")


def test_pkg_config_comes_last(tmp_path, finder, monkeypatch):
    prefix = install(tmp_path / "built", 32)
    (tmp_path / "mylib.pc").write_text(
        "Name: a\nDescription: a\nVersion: 1\n"
        f"Cflags: -I{prefix}/include\nLibs: -L{prefix}/lib -lmylib"
    )
    monkeypatch.setenv("PKG_CONFIG_PATH", str(tmp_path))
    with (finder / "adapter.toml").open("a") as manifest:
        manifest.write('\npkg_config = "mylib"')
    assert_all_ok(fieldbench.check(with_=finder, impl="mylib", **QUICK))


def test_a_missing_library_is_a_row_with_its_command_and_an_error_if_named(finder):
    done = bench("check", "--field", "m31", "--op", "mul", "--with", finder, "--impl", "mylib")
    assert done.returncode == 2
    assert "unavailable" in done.stdout
    assert done.stderr == "error: mylib is unavailable: not installed: get mylib\n"
    assert "get mylib" in bench("doctor", "--with", finder, "--impl", "mylib").stdout


def test_the_whole_adapter_in_the_docs_works(tmp_path):
    peers.require("gmp")
    page = (ROOT / "docs" / "adapters.md").read_text().partition("## A library for any modulus")[2]
    manifest, source = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    (tmp_path / "adapter.toml").write_text(manifest)
    (tmp_path / "example.c").write_text(source)
    assert_all_ok(fieldbench.check("7,p256", with_=tmp_path, impl="example", effort=0.05))
