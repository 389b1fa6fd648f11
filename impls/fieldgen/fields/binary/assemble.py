"""Puts the algorithms of a variant together as one header."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from fieldgen import targets
from fieldgen.algebra import gf2x
from fieldgen.code import FieldCode
from fieldgen.fields.binary import euclid, itoh_tsujii, multiply, reduce, scanning, square
from fieldgen.fields.binary.context import Context, Part, joined
from fieldgen.fields.binary.variant import Variant, resolve
from fieldgen.fields.binary.vector.choose import Chooser, Operands
from fieldgen.ir.vector import interpret
from fieldgen.ir.vector.program import Instruction
from fieldgen.spec import Machine
from fieldgen.targets import mips32
from fieldgen.targets.vector import neon, x86
from fieldgen.targets.vector.cost import estimate

_IN_WORDS: dict[str, Callable[[Context], Part]] = {
    "shift-add": multiply.shift_and_add,
    "comb-w4": multiply.comb,
    "comb-simd": multiply.comb_in_vectors,
    "karatsuba-table": multiply.karatsuba_on_table,
    "karatsuba-integer": multiply.karatsuba_on_integers,
    "mulgf2": scanning.product,
    "sqr-mulgf2": scanning.square,
    "sqr-table": square.by_table,
    "sqr-masks": square.by_masks,
    "sqr-deposit": square.by_deposit,
    "fast": reduce.fast,
    "barrett": reduce.barrett,
}
_EUCLID: dict[str, Callable[[Context], Part]] = {
    "eea": lambda field: euclid.extended(field, bit_scan=False),
    "eea-bitscan": lambda field: euclid.extended(field, bit_scan=True),
    "bea": euclid.binary,
    "aia": euclid.almost_inverse,
}
_TABLES: dict[str, itoh_tsujii.Tables] = {
    "itoh-tsujii": "none",
    "itoh-tsujii-masked": "masked",
    "itoh-tsujii-table": "indexed",
}

# `fast` loses to two products by P_imul when it needs more shifts than this for each word of f.
_SHIFTS_WORTH_A_WORD = 24
# Cycles of an estimated latency that a run of squarings, which stays in registers, does not pay.
_THROUGH_MEMORY = 14


@dataclass(frozen=True, kw_only=True)
class BinaryCode(FieldCode):
    """`vector_programs` are the functions that run in vector registers, by name."""

    variant: Variant
    vector_programs: dict[str, list[Instruction]]

    def counts(self) -> dict[str, dict[str, int]]:
        in_vectors = {
            f"{name} (vectors)": interpret.count(instructions)
            for name, instructions in self.vector_programs.items()
        }
        return super().counts() | in_vectors


def choose(modulus: int, machine: Machine, name: str) -> Variant:
    words = Context("", modulus, targets.c(machine), False, frozenset())
    sparse = reduce.shifts_per_word(words) <= _SHIFTS_WORTH_A_WORD * (words.words + 1)
    return resolve(name, machine, sparse)


def assemble(modulus: int, machine: Machine, variant: Variant, prefix: str) -> BinaryCode:
    vectors = neon if neon.FEATURE in machine.features else x86
    features = vectors.features_to_use(variant.needs - {mips32.FEATURE}, machine.features)
    target = targets.c(machine, variant.word_bits)
    field = Context(prefix, modulus, target, bool(features - {"bmi2"}), features, variant.rolled)
    builder = _Builder(field, variant)
    parts = builder.parts()
    accumulator = mips32.helpers(prefix, 32, True) if mips32.FEATURE in variant.needs else ""
    leaking = builder.leaking(parts)
    return BinaryCode(
        prefix=prefix,
        summary=_summary(field, variant, leaking),
        text=accumulator + joined(*parts.values()).text,
        word_bits=variant.word_bits,
        variable_time=leaking,
        labels={"inverts_zero": "yes"},
        includes=vectors.includes(features),
        cflags=vectors.cflags(features),
        programs=joined(*parts.values()).programs,
        constant=field.constant,
        variant=variant,
        vector_programs=builder.vector_programs,
    )


def _summary(field: Context, variant: Variant, leaking: frozenset[str]) -> tuple[str, ...]:
    terms = [f"z^{i}" if i > 1 else "1z"[i] for i in reversed(gf2x.exponents(field.modulus))]
    polynomial = " + ".join(terms) if len(terms) < 10 else f"{field.modulus:#x}"
    exceptions = f", except {', '.join(sorted(leaking))}" if leaking else ""
    return (
        f"GF(2^{field.m}) = GF(2)[z] / f, where f = {polynomial}.",
        "",
        f"Words have {field.word_bits} bits, lowest first. Bit i is the coefficient of z^i.",
        f"Algorithms: {', '.join(variant.tokens)}.",
        f"Constant-time{exceptions}.",
    )


class _Builder:
    def __init__(self, field: Context, variant: Variant) -> None:
        self.field = field
        self.variant = variant
        self.vector_programs: dict[str, list[Instruction]] = {}
        self._vectors = neon if neon.FEATURE in field.features else x86
        lanes = self._vectors.widest(field.features)
        self.chooser = Chooser(field.modulus, lanes, shifts=variant.reduce != "fold-clmul")

    def parts(self) -> dict[str, Part]:
        """In an order in which each function comes before its callers."""
        field, variant = self.field, self.variant
        parts = {
            "basics": Part(field.render("basics")),
            "imul": self._unreduced("imul", variant.mul, "r = ab, unreduced."),
            "isqr": self._unreduced("isqr", variant.sqr, "r = a^2, unreduced."),
            "reduce": self._reduction(),
            "mul": self._reduced("mul", variant.mul, "r = ab."),
            "sqr": self._reduced("sqr", variant.sqr, "r = a^2."),
            "dot": Part(field.render("dot")),
            "sqrt": square.root(field),
        }
        if variant.inv in _EUCLID or variant.div == "div-bea":
            parts["euclid"] = euclid.state(field)
        return parts | {"inv": self._inversion(), "div": self._division()}

    def leaking(self, parts: dict[str, Part]) -> frozenset[str]:
        """The operations that leak, or call one that does."""
        calls = {
            "imul": [],
            "isqr": [],
            "reduce": ["imul"] if self.variant.reduce == "barrett" else [],
            "mul": ["imul", "reduce"],
            "sqr": ["isqr", "reduce"],
            "dot": ["mul"],
            "sqrt": ["mul"],
            "inv": ["mul", "sqr"],
            "div": ["inv"],
        }
        found: set[str] = set()
        for op, callees in calls.items():
            if parts[op].leaks or found.intersection(callees):
                found.add(op)
        return frozenset(found - {"isqr"})

    @cached_property
    def _operands(self) -> dict[str, Operands]:
        """For each of the variant's products that is made in vector registers, its maker."""
        makers = {
            "pclmul": self.chooser.best_product,
            "pmull": self.chooser.best_product,
            "vpclmul": self.chooser.best_product,
            "sqr-clmul": lambda: self.chooser.square(shuffled=0),
            "sqr-vector": self.chooser.best_square,
        }
        return {token: makers[token]() for token in self.variant.tokens if token in makers}

    def _in_vectors(self, name: str, comment: str, instructions: list[Instruction]) -> Part:
        self.vector_programs[name] = instructions
        lines = self._vectors.statements(instructions, self.field.features)
        return Part(self.field.function(name, comment, "\n".join(f"    {line}" for line in lines)))

    def _unreduced(self, name: str, token: str, comment: str) -> Part:
        if token in _IN_WORDS:
            return _IN_WORDS[token](self.field)
        instructions = self.chooser.wide(self._operands[token], self.field.wide_limbs)
        return self._in_vectors(name, comment, instructions)

    def _reduction(self) -> Part:
        if self.variant.reduce in _IN_WORDS:
            return _IN_WORDS[self.variant.reduce](self.field)
        instructions = self.chooser.reduced(self.chooser.loaded, self.chooser.folding)
        return self._in_vectors("reduce", "r = a mod f.", instructions)

    def _reduced(self, name: str, token: str, comment: str) -> Part:
        """One program where both halves are in vector registers, else one after the other."""
        if token in _IN_WORDS or self.variant.reduce in _IN_WORDS:
            return Part(self.field.function(name, comment, ""))
        return self._in_vectors(name, comment, self.chooser.reduced(self._operands[token]))

    def _inversion(self) -> Part:
        if self.variant.inv in _EUCLID:
            return _EUCLID[self.variant.inv](self.field)
        return itoh_tsujii.inverse(self.field, _TABLES[self.variant.inv], self._cycles())

    def _cycles(self) -> itoh_tsujii.Cycles:
        words = self.field.words
        folding = words * min(reduce.shifts_per_word(self.field), _SHIFTS_WORTH_A_WORD * words) / 2
        mul, sqr = 50 * words**1.6 + folding, 10 * words + folding
        if (
            self.variant.mul == "mulgf2"
        ):  # in the formulas' unit, a core that issues several at once
            mul, sqr = words**2 + 2 * words + folding, 3 * words + folding
        if "mul" in self.vector_programs:
            mul = estimate(self.vector_programs["mul"]).latency
        if "sqr" in self.vector_programs:
            cost = estimate(self.vector_programs["sqr"])
            sqr = max(cost.latency - _THROUGH_MEMORY, cost.throughput)
        return itoh_tsujii.Cycles(mul, sqr)

    def _division(self) -> Part:
        if self.variant.div == "div-inv":
            return Part(self.field.render("div_by_inv"))
        if self.variant.inv == "bea":
            return Part(self.field.render("div_by_bea"), leaks=True)
        by_euclid = Part(self.field.render("div_by_bea"))
        return joined(euclid.binary_division(self.field), by_euclid)
