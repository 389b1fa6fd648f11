"""Makes the headers of `bench gen`, under the prefix ec, and compiles programs against them."""

import platform
from functools import cache

import pytest

import fieldgen
from fieldgen import shipping
from fieldgen_support.prime import HOST, compile_c
from fieldgen_support.requests import request_for

ADX, DISPATCH = "x86-64-adx", "x86-64-dispatch"


def sweep(*values):
    return pytest.param(*values, marks=pytest.mark.sweep)


def header_for(request, variant="tuned", generate=fieldgen.generate):
    return shipping.header(generate(request, variant, "ec"), request, "0", ["bench", "gen"])


@cache
def header(target, variant="tuned", **subject):
    if target == ADX and not {"adx", "bmi2", "avx2", "pclmulqdq"} <= HOST.features:
        pytest.skip("this CPU cannot run the x86-64-adx target")
    if target == DISPATCH and platform.machine() != "x86_64":
        pytest.skip("needs x86-64")
    generate = shipping.dispatch.generate if target == DISPATCH else fieldgen.generate
    return header_for(request_for(**subject, target=target), variant, generate)


def build(folder, text, program, command="gcc -O0"):
    """Returns the path of the compiled program, which includes the text as ec.h."""
    (folder / "ec.h").write_text(text)
    compiler, *flags = command.split()
    needed = text.partition("Compile with:")[2].partition("\n")[0].split()
    return compile_c(folder, program, compiler, [*flags, *needed])
