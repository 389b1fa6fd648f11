"""Puts every function of generated headers to `bench check --constant-time`.

The harness calls only the operations that it times. So the headers ride in a worker for GF(3),
whose inversion first hands its secret operand to a function `exercise`.
"""

import platform
import shlex
import shutil

import pytest

import fieldbench

_CARRIER = """
#include <fieldbench.h>
#include <string.h>
static uint8_t secret;
static volatile uint8_t sink;
static inline void get(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = i > 0 ? secret : secret >> 7;
        __asm__ volatile("" : "+r"(byte));
        bytes[i] = byte;
    }
}
static inline void put(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) sink = bytes[i];
}
static void exercise(void);
const size_t bench_element_size = 1;
void bench_decode(void *r, const uint8_t *bytes) { memcpy(r, bytes, 1); }
void bench_encode(uint8_t *bytes, const void *a) { memcpy(bytes, a, 1); }
void bench_inv(void *r, const void *a) {
    secret = *(const uint8_t *)a;
    exercise();
    memcpy(r, a, 1);
}
"""
_PLATFORMS = {"gcc": "native", "clang": "native-clang"}


def leak_test(folder, text, compiler, flags):
    """Returns "passed", or else the verdict and its reason. `text` defines `exercise`."""
    if platform.machine() != "x86_64" or not shutil.which(compiler):
        pytest.skip(f"needs x86-64 and {compiler}")
    (folder / "carrier.c").write_text(_CARRIER + text)
    (row,) = fieldbench.check(
        "3",
        "inv",
        with_=folder / "carrier.c",
        impl="user",
        platform=_PLATFORMS[compiler],
        cflags=shlex.join(flags),
        effort=0.001,
        timeout=120,
        constant_time=True,
    ).itertuples()
    assert row.status == "ok"
    return ": ".join(filter(None, (row.leak_test, row.leak_reason)))


def leak_test_together(folder, exercises, compiler, level="-O2"):
    """Returns the verdict on the exercises of several fields, in one worker."""
    calls = "".join(f"{each.code.prefix}_exercise();" for each in exercises)
    parts = [each.code.header() for each in exercises] + [each.text() for each in exercises]
    needed = {flag for each in exercises for flag in each.code.module.build.cflags}
    text = "\n".join([*parts, f"static void exercise(void) {{ {calls} }}\n"])
    return leak_test(folder, text, compiler, [level, *sorted(needed)])
