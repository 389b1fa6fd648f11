"""Generates prime fields, and runs every function of a header against Python's integers."""

import platform
import random
import shutil
import subprocess

import pytest

import fieldgen
from fieldbench.oracle.primes import is_prime
from fieldbench.toolchain import host
from fieldgen import targets
from fieldgen.spec import Machine, PrimeField, Request

HOST = Machine(platform.machine(), 64, frozenset(host.features()))
X86_64 = Machine("x86_64", 64, frozenset({"bmi2", "adx", "sse2", "avx2"}))
HAS_ASSEMBLY = targets.assembly(HOST) is not None
WARNINGS = ["-Wall", "-Wextra", "-Werror"]

PRIMES = {
    "p192": 2**192 - 2**64 - 1,
    "p224": 2**224 - 2**96 + 1,
    "p256": 2**256 - 2**224 + 2**192 + 2**96 - 1,
    "p384": 2**384 - 2**128 - 2**96 + 2**32 - 1,
    "p521": 2**521 - 1,
    "p25519": 2**255 - 19,
    "secp256k1": 2**256 - 2**32 - 977,
    "p448": 2**448 - 2**224 - 1,
    "goldilocks": 2**64 - 2**32 + 1,
    "babybear": 15 * 2**27 + 1,
    "m127": 2**127 - 1,
}
HALF_DOUBLE = 2**26 - 5


def prime_near(start, step):
    while not is_prime(start):
        start += step
    return start


def boundary_primes(bits):
    """The least, the greatest and a seeded prime of that length."""
    middle = random.Random(bits).getrandbits(bits - 1) | 1 << (bits - 1) | 1
    starts = [(2 ** (bits - 1) + 1, 2), (2**bits - 1, -2), (middle, -2)]
    return sorted({prime_near(*start) for start in starts})


def hard_values(limit, count, seed=0):
    """Numbers up to the limit: both ends, words of zeros and ones, and random ones."""
    rng = random.Random(seed)
    halves = [0, 0, 1, 2**31, 2**32 - 2, 2**32 - 1, 2**32 - 1, 2**32 - 1]
    values = [limit, 0, 1, limit - 1, limit // 2]
    while len(values) < count:
        places = range(0, limit.bit_length(), 32)
        pattern = sum(rng.choice(halves) << i for i in places) % 2 ** limit.bit_length()
        values += [min(pattern, limit), rng.randint(0, limit)]
    return values[:count]


def generate(p, variant="tuned", prefix="gf", machine=HOST):
    return fieldgen.generate(Request(PrimeField("test", p), None, machine), variant, prefix)


def suits(p, variant):
    """Returns whether a preset is expected to serve one of PRIMES or HALF_DOUBLE on this CPU."""
    tokens = set(variant.split("+"))
    words = -(-p.bit_length() // (32 if "w32" in tokens else 64))
    refused = {
        "nist": p in (PRIMES["p25519"], PRIMES["secp256k1"], PRIMES["babybear"], HALF_DOUBLE),
        "pseudo-mersenne": p in (PRIMES["p256"], PRIMES["babybear"]),
        "karatsuba": words < 2,
        "karatsuba2": words < 3,
        "tuned-inline": words > 1,
        "euclid": words > 1,
        "half-double": p.bit_length() > 26,
        "simd": "c" in tokens or "sse2" not in HOST.features,
    }
    return not any(refused.get(token) for token in tokens)


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def need_sanitizers(compiler, folder):
    need(compiler)
    probe = [compiler, "-fsanitize=address,undefined", "-xc", "-", "-o", folder / "probe"]
    if subprocess.run(probe, input=b"int main(){}", check=False).returncode:
        pytest.skip(f"the sanitizers of {compiler} are not installed")


def compile_c(folder, text, compiler="gcc", flags=("-O1",)):
    need(compiler)
    if any(flag.startswith("-fsanitize") for flag in flags):
        need_sanitizers(compiler, folder)
    source = folder / ("main.cpp" if compiler.endswith("++") else "main.c")
    source.write_text(text)
    command = [compiler, *WARNINGS, *flags, source, "-o", folder / "main"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[:3000]
    return folder / "main"


_PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
static void get(uint8_t *bytes, size_t size) {
    if (fread(bytes, 1, size, stdin) != size) exit(3);
}
static void put(uint8_t *bytes, size_t size) {
    fwrite(bytes, 1, size, stdout);
}
"""

# Each step leaves r. Many work in place, since outputs may alias inputs.
_STEPS = {
    "gf_add(&r, &r, &b)": lambda p, a, b: a + b,
    "r = b; gf_sub(&r, &a, &r)": lambda p, a, b: a - b,
    "gf_neg(&r, &r)": lambda p, a, b: -a,
    "gf_half(&r, &r)": lambda p, a, b: a * (p + 1) // 2,
    "gf_mul(&r, &r, &b)": lambda p, a, b: a * b,
    "gf_sqr(&r, &r)": lambda p, a, b: a * a,
    "gf_select(&r, &r, &b, gf_is_zero(&a))": lambda p, a, b: a or b,
    "gf_set_one(&r); gf_select(&r, &r, &b, gf_equal(&a, &b))": lambda p, a, b: b if a == b else 1,
    "gf_imul(&w, &a, &b); gf_isqr(&v, &a); for (int i = 0; i < 5; i++) gf_wide_add(&w, &w, &w);"
    "gf_wide_sub(&v, &v, &w); gf_reduce(&r, &v)": lambda p, a, b: a * a - 32 * a * b,
    "pair[0] = a; pair[1] = b; gf_dot(&r, pair, pair, 2)": lambda p, a, b: a * a + b * b,
    "gf_dot(&r, pair, pair, 0)": lambda p, a, b: 0,
    "{ const int found = gf_sqrt(&r, &r); gf_sqr(&r, &r); gf_select(&r, &b, &r, found); }": (
        lambda p, a, b: b if pow(a, p // 2, p) == p - 1 else a
    ),
}
_INVERSES = {
    "gf_inv(&r, &r)": lambda p, a, b: a and pow(a, -1, p),
    "gf_div(&r, &r, &b)": lambda p, a, b: b and a * pow(b, -1, p),
}
_SMALL = {"gf_mul_small(&r, &r, 0xffffffffu)": lambda p, a, b: a * 0xFFFFFFFF}


class Exercise:
    """One header, with operands for each of its functions and the answers.

    With `switch_to`, a fixed-size header is first given that prime.
    """

    def __init__(self, p, variant, prefix, cases=12, inverses=True, switch_to=None):
        self.code = generate(p, variant, prefix)
        self.name, self.size = f"{variant} on {p:#x}", (p.bit_length() + 7) // 8
        self.p, self.switches = switch_to or p, switch_to is not None
        self.steps = _STEPS | (_INVERSES if inverses else {})
        self.steps |= _SMALL if "mul_small" in self.code.module.word_programs else {}
        values = hard_values(self.p - 1, cases)
        self.operands = [(values[0], values[0]), *zip(values, values[::-1], strict=True)][:cases]

    def text(self):
        show = "gf_to_bytes(bytes, &r); put(bytes, gf_BYTES);"
        steps = "\n".join(f"r = a;\n{step};\n{show}" for step in self.steps)
        switch = "get(bytes, gf_BYTES); gf_set_modulus(bytes);" if self.switches else ""
        return f"""static void gf_exercise(void) {{
            uint8_t bytes[gf_BYTES];
            gf_fe a, b, r, pair[2];
            gf_wide v, w;
            (void)pair, (void)v, (void)w;
            {switch}
            for (int n = 0; n < {len(self.operands)}; n++) {{
                get(bytes, gf_BYTES); gf_from_bytes(&a, bytes);
                get(bytes, gf_BYTES); gf_from_bytes(&b, bytes);
                {steps}
            }}
        }}\n""".replace("gf_", f"{self.code.prefix}_")

    def input(self):
        numbers = [self.p] * self.switches + [x for pair in self.operands for x in pair]
        return b"".join(x.to_bytes(self.size, "big") for x in numbers)

    def check(self, stream):
        for a, b in self.operands:
            for step, expected in self.steps.items():
                got = int.from_bytes(bytes(next(stream) for _ in range(self.size)), "big")
                assert got == expected(self.p, a, b) % self.p, (self.name, step, hex(a), hex(b))


def run_together(folder, exercises, compiler="gcc", flags=("-O1",)):
    """All the headers go into one program. Gives its standard error."""
    calls = "".join(f"{each.code.prefix}_exercise();" for each in exercises)
    parts = [each.code.header() for each in exercises] + [_PRELUDE]
    parts += [each.text() for each in exercises] + [f"int main(void) {{ {calls} return 0; }}\n"]
    needed = {flag for each in exercises for flag in each.code.module.build.cflags}
    program = compile_c(folder, "\n".join(parts), compiler, [*flags, *needed])
    given = b"".join(each.input() for each in exercises)
    done = subprocess.run([program], input=given, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()[:3000]
    stream = iter(done.stdout)
    for each in exercises:
        each.check(stream)
    return done.stderr.decode()
