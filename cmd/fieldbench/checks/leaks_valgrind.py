"""Runs the leak test under valgrind's memcheck, to which a secret is an undefined value.

valgrind reports another CPU than the real one, and says nothing of divisions. So its verdict counts
only for a program that never asks what CPU it is on, and a pass only where no division is in reach.
"""

import re
import shutil
import tempfile
from bisect import bisect_right
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from fieldbench.catalog.ops import Op
from fieldbench.checks.leak_verdict import LeakVerdict, untested
from fieldbench.machine.trace import Leak, LeakKind, Site
from fieldbench.toolchain import process
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.launch import Counter
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import WorkerError
from fieldbench.worker.following import follow

_PATIENCE = 60  # times --timeout
_KINDS: dict[str | None, LeakKind] = {"UninitCondition": "branch", "UninitValue": "address"}
_RUNTIME = re.compile(r"(ld-linux.*|lib(c|m|gcc_s|stdc\+\+|gomp|omp|pthread))\.so[.\d]*")
_ASKS_THE_CPU = re.compile(
    r"^(cpuid|xgetbv|mrs .*(midr|id_aa64))|<(getauxval|__x86_get_cpu|\*ABS\*)"
)
_OWN_QUESTION = "move_object"  # The worker asks there where the kernel's code lies.
_DIVIDES = re.compile(r"(i?div[bwlq]?|[su]div|[fv]?i?(div|sqrt)\w*) ")
_CALLS_BY_POINTER = re.compile(r"(notrack |bnd )?((call|jmp)q? \*|bl?r )")
# Any other function of a shared library may divide, since its code is not in the listing.
_NEVER_DIVIDES = re.compile(r"((__)?mem(cpy|move|set|cmp)(_chk)?|bcmp|abort|__\w+_fail)@plt")
_STARTS_A_THREAD = re.compile(r"<(pthread_create|thrd_create|\w+_M_start_thread\w+)[@>]")


class Line(NamedTuple):
    address: int
    function: str
    text: str


def is_installed() -> bool:
    return shutil.which("valgrind") is not None


def verdict(
    built: BuiltWorker, toolchain: Toolchain, op: Op, calls: int, loops: bool
) -> LeakVerdict:
    program = built.executable.command[0]
    if reason := _why_another_path(built, toolchain):
        return untested(reason)
    try:
        leaks = _leaks(built, op, calls, loops)
    except WorkerError as error:
        return untested(f"under valgrind, which lacks AVX-512, the worker {error.reason}")
    if leaks and built.labels.public_results:
        return untested("valgrind cannot make a function's result public")
    if leaks:
        return LeakVerdict("leaks", leaks=leaks)
    if line := _possible_division(program, op):
        function = line.function.removesuffix("@plt")
        return untested(f"valgrind cannot see whether {function} divides a secret")
    return LeakVerdict("passed")


def _why_another_path(built: BuiltWorker, toolchain: Toolchain) -> str:
    if toolchain.arch not in ("x86_64", "aarch64"):
        return f"valgrind is not used for {toolchain.arch}"
    for path, *_ in built.surroundings[0]:
        if ".so" in Path(path).suffixes and not _RUNTIME.fullmatch(Path(path).name):
            return f"{Path(path).name} may choose other code under valgrind"
    if not (lines := _listing(built.executable.command[0])):
        return "objdump cannot read the worker"
    for line in lines:
        excused = _OWN_QUESTION in line.function or line.function.endswith("@plt")
        if _ASKS_THE_CPU.search(line.text) and not excused:
            return f"{line.function} asks for the CPU's features, which valgrind hides"
    return ""


@cache
def _listing(program: str) -> list[Line]:
    lines, function = [], ""
    for text in process.run(["objdump", "-d", "--no-show-raw-insn", program]).stdout.splitlines():
        if heading := re.fullmatch(r"[0-9a-f]+ <(.+)>:", text):
            function = heading[1]
        elif found := re.fullmatch(r" *([0-9a-f]+):\t(.+)", text):
            lines.append(Line(int(found[1], 16), function, " ".join(found[2].split())))
    return lines


def _possible_division(program: str, op: Op) -> Line | None:
    """Returns a division that the operation can reach, or a call whose code is not known.

    It can also reach whatever starts a thread, since that thread may be waiting for its work.
    """
    bodies: dict[str, list[Line]] = {}
    for line in _listing(program):
        bodies.setdefault(line.function.partition(".")[0], []).append(line)
    name = op.name.replace("-", "_")
    waiting = [f"bench_{name}", *(f"{name}_{loop}" for loop in ("once", "throughput", "latency"))]
    if not any(function in bodies for function in waiting):
        return Line(0, "a program without symbols", "")
    waiting += [
        function
        for function, body in bodies.items()
        if any(_STARTS_A_THREAD.search(line.text) for line in body)
    ]
    while waiting:
        if _NEVER_DIVIDES.fullmatch(function := waiting.pop()):
            continue
        for line in bodies.pop(function, []):
            if _DIVIDES.match(line.text) or _CALLS_BY_POINTER.match(line.text):
                return line
            waiting += re.findall(r"<([^.+>]+)", line.text)
    return None


def _leaks(built: BuiltWorker, op: Op, calls: int, loops: bool) -> tuple[Leak, ...]:
    """Starts a worker for this operation alone, since valgrind reports each place only once."""
    program = built.executable.command[0]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "errors.xml")
        options = ("-q", "--command-line-only=yes", "--error-limit=no", "--leak-check=no")
        command = (
            "valgrind",
            *options,
            "--xml=yes",
            f"--xml-file={str(report).replace('%', '%%')}",
        )
        with built.start(Counter("valgrind", command, _PATIENCE)) as worker:
            earlier = report.stat().st_size
            follow(worker, built.subject, op, ["valgrind", calls, int(loops)])
            start = _load_address(worker.pid, program)
        errors = re.findall(rb"<error>.*?</error>", report.read_bytes()[earlier:], re.DOTALL)
    leaks = (_leak(ElementTree.fromstring(error), program, start) for error in errors)
    return tuple(dict.fromkeys(filter(None, leaks)))


def _load_address(pid: int, program: str) -> int:
    """Returns what to take from an address in the process to get the one in the listing."""
    maps = Path(f"/proc/{pid}/maps").read_text(errors="replace").splitlines()
    start = next(int(line.partition("-")[0], 16) for line in maps if Path(program).name in line)
    with Path(program).open("rb") as file:
        is_fixed = file.read(18)[16:] == b"\x02\x00"  # ET_EXEC
    return 0 if is_fixed else start


def _leak(error: ElementTree.Element, program: str, start: int) -> Leak | None:
    """Returns the leak at the innermost frame in the program, which may be a call of `memcmp`."""
    if (kind := _KINDS.get(error.findtext("kind"))) is None:
        return None
    for frame in error.iterfind("stack/frame"):
        if Path(frame.findtext("obj", "")).name == Path(program).name:
            lines, address = _listing(program), int(frame.findtext("ip", "0"), 16) - start
            line = lines[bisect_right(lines, address, key=lambda line: line.address) - 1]
            return Leak(kind, Site(program, line.address, line.text))
    return Leak(kind, Site(error.findtext("stack/frame/obj", ""), 0, "an unknown instruction"))
