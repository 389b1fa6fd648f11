"""`tuned-lanes` passes the check, says what it is, and gives headers that serve plain arrays."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import fieldbench
import fieldgen
from fieldbench.cli import gen
from fieldbench.toolchain import host
from fieldgen.spec import UnsupportedError
from fieldgen.targets import wiping
from fieldgen_support.requests import request_for

ARRAYS = Path(__file__).with_name("arrays.c")
ZEN_3 = ("vpclmulqdq",)
ZEN_4 = (*ZEN_3, "avx512f", "avx512vl", "avx512bw", "avx512ifma")
sweep = pytest.mark.sweep
on_x86 = pytest.mark.skipif(host.architecture() != "x86_64", reason="needs a compiler for x86-64")


def generate(subject, variant="tuned-lanes", features=()):
    request = request_for(**subject)
    machine = replace(request.machine, features=request.machine.features | set(features))
    return fieldgen.generate(replace(request, machine=machine), variant, "P")


def compiled(code, folder, *options):
    (folder / "generated.h").write_text(code.header())
    flags = ["-Wall", "-Wextra", "-Werror", *code.module.build.cflags, f"-I{folder}"]
    subprocess.run(["cc", *flags, *options, ARRAYS, "-o", folder / "arrays"], check=True)
    return folder / "arrays"


@pytest.mark.parametrize(
    ("subject", "features", "note"),
    [
        ({"field": "m31"}, ZEN_4, "AVX-512, 32-bit slots"),
        ({"field": "m127"}, ZEN_3, "AVX2, 5 limbs"),
        ({"field": "m127"}, ZEN_4, "AVX-512 IFMA, 3 limbs of 52 bits"),
        ({"field": "p25519"}, ZEN_3, "AVX2, 9 limbs of 30 bits, folded"),
        ({"field": "0xffffffffffffffff802bdc545d6b4bb3"}, ZEN_3, "a loop over the scalar code"),
        ({"field": "b47"}, (), "a loop over the scalar code"),
        ({"field": "oef-m31-6"}, ZEN_4, "a loop over the scalar code"),
        ({"curve": "g1-128"}, ZEN_3, "AVX2, 5 limbs of 28 bits"),
        pytest.param({"curve": "g1-512"}, ZEN_3, "a loop over the scalar code", marks=sweep),
        ({"curve": "secp112r1"}, ZEN_3, "AVX2, 4 limbs of 29 bits, in Montgomery form, below 2p"),
        pytest.param({"curve": "P-256"}, ZEN_3, "AVX2, 9 limbs", marks=sweep),
    ],
)
def test_the_row_says_what_runs(subject, features, note):
    assert f"note={note}" in generate(subject, features=features).source().text


@pytest.mark.parametrize(
    ("field", "variant", "features", "warned"),
    [
        ("m31", "tuned-lanes", ZEN_4, True),
        ("m127", "tuned-lanes", ZEN_4, True),
        ("b47", "tuned-lanes", ZEN_4, True),
        ("m127", "tuned-lanes", ZEN_3, False),
        ("m127", "tuned-lanes+lanes-avx2", ZEN_4, False),
        ("m127", "tuned-lanes+lanes-ifma+c", ZEN_4, False),
    ],
)
def test_bench_gen_says_what_has_never_run(field, variant, features, warned, monkeypatch):
    adx = gen.TARGETS["x86-64-adx"]
    monkeypatch.setitem(gen.TARGETS, "this", replace(adx, features=(*adx.features, *features)))
    done = CliRunner().invoke(gen.command, f"--field {field} --impl {variant} --target this")
    assert done.exit_code == 0
    first_comment = done.stdout.partition("*/")[0]
    assert ("never run" in first_comment, "never run" in done.stderr) == (warned, warned)


def test_only_the_weak_form_is_labelled_so():
    variants = ("tuned-lanes", "tuned-lanes+weak")
    labels = [generate({"field": "m127"}, variant).module.labels for variant in variants]
    assert [each.canonical for each in labels] == [True, False]


@pytest.mark.parametrize(
    ("subject", "tokens", "reason"),
    [
        ({"field": "m127"}, "lanes-ifma", "needs x86-64 with avx2, avx512f, avx512ifma"),
        ({"field": "m127"}, "binary", "must be constant-time"),
        ({"field": "m31"}, "weak", "has a weak form"),
        ({"field": "b47"}, "lanes-ifma", "no code for this field"),
        ({"curve": "g2-128"}, "c", "lanes serve fields"),
    ],
)
def test_a_refusal_names_its_cause(subject, tokens, reason):
    with pytest.raises(UnsupportedError, match=reason):
        generate(subject, f"tuned-lanes+{tokens}")


@on_x86
@pytest.mark.parametrize(
    ("subject", "variant"),
    [
        ({"field": "babybear"}, "tuned-lanes"),
        ({"field": "m127"}, "tuned-lanes+lanes-ifma+weak+c"),
        ({"field": "random-128"}, "tuned-lanes+lanes-ifma+c"),
        pytest.param({"field": "p256"}, "tuned-lanes+lanes-ifma+weak+c", marks=sweep),
        pytest.param({"field": "p521"}, "tuned-lanes+lanes-ifma+c", marks=sweep),
        pytest.param({"field": "oef-m31-6"}, "tuned-lanes", marks=sweep),
        pytest.param({"field": "goldilocks"}, "tuned-lanes", marks=sweep),
        pytest.param({"field": "b163"}, "tuned-lanes+lanes-avx2", marks=sweep),
        pytest.param({"curve": "secp112r1"}, "tuned-lanes+lanes-ifma+c", marks=sweep),
    ],
)
def test_arrays_of_any_length(subject, variant, tmp_path):
    code = generate(subject, variant, ZEN_3)
    if not host.features() >= {"adx", "avx2", *ZEN_3}:
        pytest.skip("needs a CPU with ADX, AVX2 and VPCLMULQDQ")
    subprocess.run([compiled(code, tmp_path, "-O1", "-fsanitize=address")], check=True)


@on_x86
@pytest.mark.parametrize(
    "subject",
    [
        {"field": "m127"},
        *(pytest.param({"field": name}, marks=sweep) for name in ("m31", "goldilocks", "b163")),
        *(pytest.param({"curve": name}, marks=sweep) for name in ("P-256", "Curve25519", "K-163")),
    ],
    ids=str,
)
def test_code_for_avx_512_compiles(subject, tmp_path):
    program = compiled(generate(subject, features=ZEN_4), tmp_path, "-O1")
    if not host.features() >= set(ZEN_4):
        pytest.skip("compiled, but this CPU cannot run it")
    subprocess.run([program], check=True)


@on_x86
@sweep
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("curve", ["P-256", "Curve25519", "P-384"])
def test_the_margin_of_wiping_covers_a_frame_with_ifma(curve, level, tmp_path):
    """The compiler reports the frames, so no CPU with IFMA is needed."""
    code = generate({"curve": curve}, features=ZEN_4)
    compiled(code, tmp_path, level, "-c", "-fstack-usage")
    lines = (line.split("\t") for line in next(tmp_path.glob("*.su")).read_text().splitlines())
    frames = [int(size) for name, size, _ in lines if "P_lanes_" in name]
    margin = wiping.margins(code.module)["unoptimised" if level == "-O0" else "optimised"]
    assert max(frames) < margin


@sweep
@pytest.mark.parametrize("bits", [102, 103, 104, 105, 258, 259, 260, 261])
def test_ifma_in_portable_c_passes_the_check(bits):
    impl = [f"fieldgen/tuned-lanes+lanes-ifma+c{weak}" for weak in ("", "+weak")]
    rows = fieldbench.check(
        field=f"random-{bits}", op="add,sub,mul,sqr,inv", impl=impl, effort=0.05
    )
    assert set(rows["status"]) == {"ok"}


@pytest.mark.parametrize(
    "curve",
    [
        "secp112r1",
        *(pytest.param(name, marks=sweep) for name in ("secp112r2", "secp256k1", "Curve25519")),
    ],
)
def test_curves_in_lanes_pass_the_check(curve):
    """The cases put exceptional scalars and points beside ordinary ones, a lane each."""
    impl = "fieldgen/tuned-lanes+lanes-ifma+c"
    rows = fieldbench.check(curve=curve, op="pmul,pmul-base", impl=impl, effort=0.02)
    assert set(rows["status"]) == {"ok"}
