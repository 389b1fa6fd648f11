"""Each guard of the C worker is set off by a planted fault, and by nothing else."""

import shlex
from functools import cache
from pathlib import Path

import pytest

import fieldbench
from fieldbench.options import Options
from fieldbench.runs.plan import make_plan
from fieldbench.worker.client import WorkerError
from support import assert_all_ok
from support.platforms import need

SOURCE = Path(__file__).with_name("misbehaving.c")
BUILDS = ["", "-DINDIRECT -DLAZY"]
FIELD_INPUTS = dict.fromkeys(("add", "sub", "mul", "div", "imul"), "ab")
FIELD_INPUTS |= dict.fromkeys(("sqr", "inv", "sqrt", "reduce"), "a")
INPUTS = FIELD_INPUTS | {"dot": "ab", "padd": "ab", "pdbl": "a", "pmul": "a", "pmul_base": ""}
CURVE = """[curves.tiny]
field = "m31"
form = "weierstrass"
a = 1
b = 0
gx = 0
gy = 0
order = 2
cofactor = 1073741824
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    config = tmp_path_factory.mktemp("guards") / "fieldbench.toml"
    config.write_text(CURVE)

    @cache
    def built(cflags="", on_curve=False, platform="native", source=SOURCE):
        need(platform)
        subject = {"curve": "tiny"} if on_curve else {"field": "m31"}
        given = {"with_": source, "impl": "user", "cflags": cflags, "platform": platform}
        (job,) = make_plan(Options.of(config=config, **subject, **given), check_only=True).jobs
        job.prepare(timeout=60)
        assert job.built, job.problem
        return job.built

    return built


def evaluate(built, steps, cases, scalar=False):
    """Returns the worker's complaint and its case, or None. A scalar repeats the first operand."""
    curve = built.subject.curve
    payload = b""
    for case in cases:
        payload += b"".join(
            b"\1" + x.to_bytes(4) + bytes(4) if curve else x.to_bytes(4) for x in case
        )
        payload += case[0].to_bytes(curve.oracle.scalar_size) if scalar else b""
    request = f"eval {len(cases)} {len(cases[0])} {int(scalar)} {steps}"
    with built.start() as worker:
        try:
            worker.ask(request, payload, len(cases) * built.subject.value_size)
        except WorkerError as error:
            assert error.status == "wrong", error.reason
            return error.reason, error.case
    return None


@pytest.fixture
def complaint(build, monkeypatch):
    """Returns what the worker says of a plant, which only the second of three cases sets off."""

    def run(plant, cflags="", platform="native"):
        monkeypatch.setenv("PLANT", plant)
        function = plant.split()[0]
        on_curve = function.startswith("p")
        op = function.replace("_", "-") if function in INPUTS else "padd" if on_curve else "add"
        op = "imul" if function in ("reduce", "wide_construct") else op
        steps, others = ("dot 6 0 3", [1] * 5) if op == "dot" else (f"{op} 2 0 1", [1])
        cases = [[first, *others] for first in (5, 2, 7)]
        found = evaluate(build(cflags, on_curve, platform), steps, cases, op.startswith("pmul"))
        if found is None:
            return None
        assert found[1] == (None if function.endswith("construct") else 1)
        return found[0].removeprefix(f"bench_{function} ")

    return run


@pytest.mark.parametrize("cflags", ["", "-DLAZY", "-DINDIRECT -DLAZY"])
def test_clean_code_sets_off_no_guard(complaint, cflags):
    assert [complaint(f"{name} none none 0", cflags) for name in INPUTS] == [None] * len(INPUTS)


@pytest.mark.parametrize("cflags", BUILDS)
def test_an_input_that_is_normalised_in_place_passes_the_whole_check(cflags):
    options = {"with_": SOURCE, "impl": "user", "cflags": f"-DLAZY {cflags}", "effort": 0.02}
    assert_all_ok(fieldbench.check("m31", "mul,imul,dot", **options))


@pytest.mark.parametrize(
    "function",
    [*INPUTS, "decode", "point_decode", "construct", "wide_construct", "point_construct"],
)
def test_every_function_is_kept_within_its_output(complaint, function):
    assert complaint(f"{function} r zero 1") == "wrote past the end of its output, by 1 byte"
    assert complaint(f"{function} r poke -8") == "wrote before the start of its output, by 8 bytes"


@pytest.mark.parametrize(
    ("plant", "message"),
    [
        ("mul r zero 500", "past the end of its output, by 500 bytes"),
        ("mul r zero 6000", "past the end of its output, by 4096 bytes or more"),
        ("mul r zero 1000000000", "past the end of its output, by 4096 bytes or more"),
        ("mul r poke 4000", "past the end of its output, by 4000 bytes"),
        ("mul r poke -4000", "before the start of its output, by 4000 bytes"),
        ("mul r copy 8", "past the end of its output, by 8 bytes"),
        ("mul r carry 0", "past the end of its output, by 1 byte"),
        ("mul a zero 8", "past the end of its first input, by 8 bytes"),
        ("dot a poke -1", "before the start of its inputs, by 1 byte"),
        ("pmul k zero 1", "past the end of its scalar, by 1 byte"),
        ("decode bytes zero 1", "past the end of the bytes that it was given, by 1 byte"),
        ("encode bytes zero 100", "past the end of its output, by 100 bytes"),
        ("point_encode bytes poke -1", "before the start of its output, by 1 byte"),
    ],
)
def test_overruns_of_every_size_and_kind(complaint, plant, message):
    assert complaint(plant) == f"wrote {message}"


@pytest.mark.parametrize("cflags", BUILDS)
@pytest.mark.parametrize("function", [name for name in INPUTS if name not in ("dot", "pmul_base")])
def test_every_changed_input_is_named(complaint, function, cflags):
    names = ["its input"] if INPUTS[function] == "a" else ["its first input", "its second input"]
    for argument, name in zip(INPUTS[function], names, strict=True):
        assert complaint(f"{function} {argument} change 0", cflags) == f"changed {name}"


@pytest.mark.parametrize("cflags", BUILDS)
@pytest.mark.parametrize(
    ("plant", "message"),
    [
        ("dot a change 1", "entry 1 of its first input"),
        ("dot b change 2", "entry 2 of its second input"),
        ("pmul k flip 0", "its scalar"),
        ("pmul_base k flip 0", "its scalar"),
        ("decode bytes flip 0", "the bytes that it was given"),
        ("point_decode bytes flip 0", "the bytes that it was given"),
    ],
)
def test_changed_arrays_and_bytes(complaint, plant, message, cflags):
    assert complaint(plant, cflags) == f"changed {message}"


@pytest.mark.parametrize("cflags", BUILDS)
def test_an_encoder_may_not_change_its_value(build, monkeypatch, cflags):
    monkeypatch.setenv("PLANT", "encode a change 0")
    found = evaluate(build(cflags), "add 2 0 1", [[3, 3], [1, 1]])
    assert found == ("bench_encode changed its input", 1)


@pytest.mark.parametrize(("cflags", "case"), [("", 3), ("-DINDIRECT", 8)])
def test_a_changed_intermediate_result_is_caught(build, monkeypatch, cflags, case):
    """Behind a pointer it shows in one case of eight, and otherwise in any."""
    monkeypatch.setenv("PLANT", "sqr a change 0")
    found = evaluate(build(cflags), "add 2 0 1 sqr 3 2 2", [[3, 4]] * case + [[1, 1]])
    assert found == ("bench_sqr changed its input", case)


def test_an_output_that_aliases_an_input_is_no_changed_input(build):
    assert evaluate(build(), "mul 0 0 1 add 1 0 1 dot 2 0 1", [[3, 4]]) is None


X87 = "push {0}; fnstcw ({1}); xorw $0x400, ({1}); fldcw ({1}); pop {0}; ret"
MXCSR = "push %rax; stmxcsr (%rsp); xorl ${}, (%rsp); ldmxcsr (%rsp); pop %rax; ret"
X86 = {"rflags": "std; ret", "fcw": X87.format("%rax", "%rsp"), "mxcsr": MXCSR.format(0x2000)}
# Each entry has a routine that changes only what it may, and then one for each guarded register.
ROUTINES = {
    "x86_64": {
        "": "not %rcx; not %rsi; not %r11; " + MXCSR.format(1),
        **{r: f"not %{r}; ret" for r in ("rbx", "rbp", "r12", "r13", "r14", "r15")},
        "rbx of which half is saved": "mov %ebx, %ebx; ret",
        "r12 swapped": "xchg %r12, %r13; ret",
        "rsp": "ret $8",
        **X86,
    },
    "i686": {
        "": "not %eax; not %ecx; not %edx; ret",
        **{r: f"not %{r}; ret" for r in ("ebx", "ebp", "esi", "edi")},
        "esp": "ret $4",
        "eflags": "std; ret",
        "fcw": X87.format("%eax", "%esp"),
    },
    "aarch64": {
        "": "mov x9, 0; mov x16, 0; movi v16.2d, 0; mov v8.d[1], x0; ret",
        **{f"x{i}": f"mov w{i}, w{i}; ret" for i in range(19, 30)},
        **{f"d{i}": f"movi v{i}.2d, 0; ret" for i in range(8, 16)},
        "sp": "sub sp, sp, 16; ret",
        "fpcr": "mov x0, 0x400000; msr fpcr, x0; ret",
    },
}
OTHER_PLATFORMS = ["i686", "aarch64", "sparc32", "sparc64", "mips32", "mips32-ise"]


def on_platforms(names):
    return [pytest.param(name, marks=pytest.mark.platforms) for name in names]


@pytest.mark.parametrize("platform", ["native", "native-clang", *on_platforms(OTHER_PLATFORMS[:2])])
def test_every_callee_saved_register_is_guarded(build, monkeypatch, tmp_path, platform):
    """Here bench_sqr ends by jumping to the routine that the environment chooses."""
    routines = ROUTINES.get(need(platform).arch) or pytest.skip("no registers are guarded here")
    names = [f"routine{number}" for number in range(len(routines))]
    text = f'#define bench_sqr square\n#include "{SOURCE}"\n#undef bench_sqr\n'
    for name, code in zip(names, routines.values(), strict=True):
        text += f'void {name}(void); asm(".text; .globl {name}; {name}: {code}");\n'
    text += (
        f"static void (*const routines[])(void) = {{{', '.join(names)}}};\n"
        'void bench_sqr(void *r, const void *a) { routines[atoi(getenv("ROUTINE"))](); }\n'
    )
    (tmp_path / "registers.c").write_text(text)
    built = build("-O2", platform=platform, source=tmp_path / "registers.c")
    for number, name in enumerate(routines):
        monkeypatch.setenv("ROUTINE", str(number))
        found = evaluate(built, "sqr 1 0 0", [[3]])
        if name:
            expected = f"bench_sqr changed the callee-saved register {name.split()[0]}"
            assert found and found[0].startswith(expected), name
        else:
            assert found is None


@pytest.mark.parametrize("platform", on_platforms(OTHER_PLATFORMS))
def test_memory_is_guarded_on_every_platform(complaint, platform):
    """The simulator passes on no environment, so the plant is compiled in."""
    flags = shlex.quote('-DPLANT="dot b change 2"')
    assert complaint("mul", flags, platform) is None
    assert complaint("dot", flags, platform) == "changed entry 2 of its second input"


@pytest.mark.parametrize("inline", ["true", "false"])
def test_a_guard_makes_the_row_wrong_and_shows_the_operands(tmp_path, capsys, inline):
    (tmp_path / "mine.c").write_text(f'#define PLANT "mul r zero 8"\n#include "{SOURCE}"\n')
    manifest = f'library = "mine"\nsources = ["mine.c"]\ninline = {inline}'
    (tmp_path / "adapter.toml").write_text(manifest)
    frame = fieldbench.check("m31", "mul,add", with_=tmp_path, impl="mine", effort=0.02)
    assert dict(zip(frame.op, frame.status, strict=True)) == {"mul": "wrong", "add": "ok"}
    err = capsys.readouterr().err
    assert "bench_mul wrote past the end of its output, by 8 bytes" in err
    assert "= 0x00000002" in err


@pytest.mark.parametrize("key", ["family", "form"])
def test_an_unknown_family_or_form_is_an_error(build, monkeypatch, key):
    built = build(on_curve=True)
    description = built.subject.description() | {key: "hessian"}
    monkeypatch.setattr(type(built.subject), "description", lambda _: description)
    with pytest.raises(WorkerError, match=f"does not know this {key}"):
        built.start()
