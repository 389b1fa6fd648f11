"""Generates binary and extension fields, and holds every function of a header to the oracle."""

import random

import fieldgen
from fieldbench.oracle import binary_field, extension_field
from fieldgen import spec
from fieldgen_support.prime import HOST, Exercise, hard_values

conventional = binary_field.conventional_polynomial
NIST = {163: 0xC9, 233: 1 << 74 | 1, 283: 0x10A1, 409: 1 << 87 | 1, 571: 0x425}
CARRYLESS = frozenset({"sse2", "ssse3", "pclmulqdq"})
EVERYTHING = CARRYLESS | {"avx2", "bmi2", "gfni", "vpclmulqdq", "avx512f", "avx512vl", "avx512bw"}
_NEEDS = {
    "avx2": {"avx2"},
    "comb-simd": {"sse2"},
    "sqr-deposit": {"bmi2"},
    "pclmul": CARRYLESS,
    "vpclmul": CARRYLESS | {"avx2", "vpclmulqdq"},
    "pmull": {"pmull"},
    **dict.fromkeys(("mulgf2", "sqr-mulgf2"), frozenset({"ise"})),
    **dict.fromkeys(("sqr-clmul", "sqr-vector", "fold-clmul", "fold-vector"), CARRYLESS - {"sse2"}),
}


def binary(polynomial):
    return spec.BinaryField("test", polynomial)


def nist(m):
    return binary(1 << m | NIST[m])


def extension(p, degree):
    """With the least constant that makes the binomial irreducible."""
    reducible = extension_field.binomial_factor_degree
    constant = next(w for w in range(2, p) if not reducible(p, degree, w))
    return spec.ExtensionField("test", p, degree, constant)


def reciprocal(polynomial):
    """It is irreducible too, and its middle terms are high where the other's are low."""
    return int(f"{polynomial:b}"[::-1], 2)


def dense(m):
    rng = random.Random(m)
    while binary_field.least_factor_degree(f := 1 << m | rng.getrandbits(m) | 1):
        pass
    return f


def oracle(field):
    if isinstance(field, spec.BinaryField):
        return binary_field.BinaryField(field.polynomial)
    return extension_field.ExtensionField(field.p, field.degree, field.constant)


def x86(features):
    return spec.Machine("x86_64", 64, frozenset(features))


def generate(field, variant="tuned", machine=HOST, prefix="gf"):
    return fieldgen.generate(spec.Request(field, None, machine), variant, prefix)


def preset_names(field, machine=HOST):
    return [preset.name for preset in fieldgen.presets(spec.Request(field, None, machine))]


def _is_square(f, a):
    return f.characteristic == 2 or a < 2 or f.power(a, f.order // 2) == 1


def _times_32(f, a):
    for _ in range(5):
        a = f.add(a, a)
    return a


# Each step leaves r, and is listed with the operations that it uses. Many work in place.
_STEPS = [
    ("add", "gf_add(&r, &r, &b)", lambda f, a, b: f.add(a, b)),
    ("sub", "r = b; gf_sub(&r, &a, &r)", lambda f, a, b: f.sub(a, b)),
    ("sub", "gf_neg(&r, &r)", lambda f, a, b: f.sub(0, a)),
    ("mul", "gf_mul(&r, &r, &b)", lambda f, a, b: f.mul(a, b)),
    ("sqr", "gf_sqr(&r, &r)", lambda f, a, b: f.mul(a, a)),
    ("add", "gf_select(&r, &r, &b, gf_is_zero(&a))", lambda f, a, b: a or b),
    (
        "add",
        "gf_set_one(&r); gf_select(&r, &r, &b, gf_equal(&a, &b))",
        lambda f, a, b: b if a == b else 1,
    ),
    (
        "imul sqr reduce",
        "gf_imul(&w, &a, &b); gf_isqr(&v, &a); gf_wide_sub(&v, &v, &w);"
        "for (int i = 0; i < 5; i++) gf_wide_add(&w, &w, &w);"
        "gf_wide_add(&v, &v, &w); gf_reduce(&r, &v)",
        lambda f, a, b: f.add(f.mul(a, f.sub(a, b)), _times_32(f, f.mul(a, b))),
    ),
    (
        "dot",
        "pair[0] = a; pair[1] = b; gf_dot(&r, pair, pair, 2)",
        lambda f, a, b: f.add(f.mul(a, a), f.mul(b, b)),
    ),
    (
        "sqrt sqr",
        "{ const int found = gf_sqrt(&r, &r); gf_sqr(&r, &r); gf_select(&r, &b, &r, found); }",
        lambda f, a, b: a if _is_square(f, a) else b,
    ),
    ("inv", "gf_inv(&r, &r)", lambda f, a, b: a and f.inv(a)),
    ("div", "gf_div(&r, &r, &b)", lambda f, a, b: b and f.mul(a, f.inv(b))),
]


def _operands(field, count):
    if isinstance(field, spec.BinaryField):
        return hard_values(oracle(field).order - 1, count)
    columns = [hard_values(field.p - 1, count, seed) for seed in range(field.degree)]
    return [1, *map(oracle(field).element, zip(*columns, strict=True))][:count]


class FieldExercise(Exercise):
    """With `honest`, the operations that are labelled variable-time are left out."""

    switches = False

    def __init__(self, field, variant, prefix, cases=24, machine=HOST, honest=False):
        self.code = generate(field, variant, machine, prefix)
        self.name, self.field = f"{variant} on {field}", oracle(field)
        self.p, self.size = self.field.characteristic, self.field.size
        skipped = self.code.module.labels.variable_time if honest else set()
        self.steps = {step: value for ops, step, value in _STEPS if not skipped & set(ops.split())}
        constant = self.field.random(random.Random(0))
        initialise = f"{{ const gf_fe c = {self.code.element(constant)}; gf_add(&r, &r, &c); }}"
        self.steps[initialise] = lambda f, a, b: f.add(a, constant)
        values = _operands(field, max(cases, 5))
        pairs = [(x, x) for x in values[:2]] + list(zip(values, values[::-1], strict=True))
        self.operands = pairs[:cases]

    def check(self, stream):
        for a, b in self.operands:
            for step, expected in self.steps.items():
                got = int.from_bytes(bytes(next(stream) for _ in range(self.size)), "big")
                assert got == expected(self.field, a, b), (self.name, step, hex(a), hex(b))


def runs_on(machine, variant):
    """Returns whether the machine has the CPU features that the variant's tokens need."""
    present = machine.features | (CARRYLESS - {"sse2"} if "pmull" in machine.features else set())
    return all(present >= _NEEDS.get(token, set()) for token in variant.split("+"))


def exercises(choices, machine=HOST, **options):
    """Returns an exercise for each (field, variant). Only a missing CPU feature leaves one out."""
    runnable = [(field, variant) for field, variant in choices if runs_on(machine, variant)]
    assert runnable
    return [
        FieldExercise(field, variant, f"f{i}", machine=machine, **options)
        for i, (field, variant) in enumerate(runnable)
    ]
