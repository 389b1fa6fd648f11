"""Puts the algorithms of a variant together as one module."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from fieldgen import targets
from fieldgen.algebra import gf2x
from fieldgen.fields.binary import euclid, itoh_tsujii, multiply, reduce, scanning, square
from fieldgen.fields.binary.context import Context
from fieldgen.fields.binary.variant import BinaryVariant, resolve
from fieldgen.fields.binary.vector.choose import Chooser, Unreduced
from fieldgen.fields.field import OPERATIONS, Field, WideMultiplier, field_module
from fieldgen.ir.function import Function, Part, Template, VectorBody, written_in
from fieldgen.ir.module import BuildNeeds, Representation
from fieldgen.ir.vector.program import Instruction
from fieldgen.spec import Machine
from fieldgen.targets import MIPS32_FEATURE, cores
from fieldgen.targets.vector import neon, x86
from fieldgen.targets.vector.cost import estimate

_BASICS = (
    "set_zero", "set_one", "from_bytes", "to_bytes", "add", "sub", "wide_add", "wide_sub",
    "neg", "is_zero", "equal", "select",
)  # fmt: skip
_IN_WORDS: dict[str, Callable[[Context], list[Part]]] = {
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
_EUCLID: dict[str, Callable[[Context], list[Part]]] = {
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


def choose(modulus: int, machine: Machine, name: str) -> BinaryVariant:
    words = Context(modulus, targets.c(machine), False, frozenset())
    sparse = reduce.shifts_per_word(words) <= cores.SHIFTS_WORTH_A_WORD * (words.words + 1)
    return resolve(name, machine, sparse)


def assemble(modulus: int, machine: Machine, variant: BinaryVariant) -> Field:
    vectors = neon if neon.FEATURE in machine.features else x86
    features = vectors.features_to_use(variant.needs - {MIPS32_FEATURE}, machine.features)
    target = targets.c(machine, variant.word_bits)
    field = Context(modulus, target, bool(features - {"bmi2"}), features, variant.rolled)
    builder = _Builder(field, variant)
    parts = builder.parts()
    if MIPS32_FEATURE in variant.needs:
        parts.insert(0, Template("accumulator", {"in_hardware": True}))
    representation = Representation(
        characteristic=2,
        radix_bits=field.word_bits,
        limbs=field.stored_words,
        element_limit=(1 << field.m) - 1,
        wide_limit=(1 << 2 * field.m - 1) - 1,
    )
    build = BuildNeeds(vectors.includes(features), vectors.cflags(features))
    module = field_module((), representation, parts, build)
    summary = _summary(field, variant, module.labels.variable_time)
    return Field(
        replace(module, summary=summary),
        stays_in_registers=field.stays_in_registers,
        inlines_inversion=field.inlines_inversion and variant.inv in _TABLES,
        wide_multiplier=builder.wide_multiplier(),
    )


def _summary(field: Context, variant: BinaryVariant, leaking: frozenset[str]) -> tuple[str, ...]:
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
    def __init__(self, field: Context, variant: BinaryVariant) -> None:
        self.field = field
        self.variant = variant
        self.vector_programs: dict[str, list[Instruction]] = {}
        vectors = neon if neon.FEATURE in field.features else x86
        lanes = vectors.widest(field.features)
        self.chooser = Chooser(field.modulus, lanes, shifts=variant.reduce != "fold-clmul")

    def parts(self) -> list[Part]:
        """Returns the parts, with each function before its callers."""
        field, variant = self.field, self.variant
        shares_euclid = variant.inv in _EUCLID or variant.div == "div-bea"
        return [
            *field.template("basics", *_BASICS),
            *self._unreduced("imul", variant.mul),
            *self._unreduced("isqr", variant.sqr),
            *self._reduction(),
            *self._reduced("mul", variant.mul),
            *self._reduced("sqr", variant.sqr),
            *field.template("dot", "dot"),
            *square.root(field),
            *(euclid.state(field) if shares_euclid else ()),
            *self._inversion(),
            *self._division(),
        ]

    def wide_multiplier(self) -> WideMultiplier | None:
        if not self.variant.has_wide_multiplier:
            return None
        return WideMultiplier(self.field.modulus, self.field.features, self._layout.maps)

    @cached_property
    def _operands(self) -> dict[str, Unreduced]:
        """Returns the maker of each product that the variant makes in vector registers."""
        makers = {
            "pclmul": self.chooser.best_product,
            "pmull": self.chooser.best_product,
            "vpclmul": self.chooser.best_product,
            "sqr-clmul": lambda: self.chooser.square(shuffled=0),
            "sqr-vector": self.chooser.best_square,
        }
        return {token: makers[token]() for token in self.variant.tokens if token in makers}

    def _in_vectors(self, declared: Function, instructions: list[Instruction]) -> list[Part]:
        self.vector_programs[declared.name] = instructions
        return [replace(declared, body=VectorBody(instructions, self.field.features), calls=())]

    def _unreduced(self, name: str, token: str) -> list[Part]:
        if token in _IN_WORDS:
            return _IN_WORDS[token](self.field)
        instructions = self.chooser.wide(self._operands[token], self.field.wide_limbs)
        return self._in_vectors(OPERATIONS[name], instructions)

    def _reduction(self) -> list[Part]:
        if self.variant.reduce in _IN_WORDS:
            return _IN_WORDS[self.variant.reduce](self.field)
        instructions = self.chooser.reduced(self.chooser.loaded, self.chooser.folding)
        return self._in_vectors(replace(OPERATIONS["reduce"], summary="r = a mod f."), instructions)

    def _reduced(self, name: str, token: str) -> list[Part]:
        """Returns one program if both halves are in vector registers, and else two calls."""
        if token in _IN_WORDS or self.variant.reduce in _IN_WORDS:
            return written_in(Template("field/by_halves", {"name": name}), [OPERATIONS[name]])
        if token == "sqr-vector":
            return self._in_vectors(OPERATIONS[name], self.chooser.best_reduced_square())
        return self._in_vectors(OPERATIONS[name], self.chooser.reduced(self._operands[token]))

    def _inversion(self) -> list[Part]:
        if self.variant.inv in _EUCLID:
            return _EUCLID[self.variant.inv](self.field)
        return itoh_tsujii.inverse(self.field, self._layout)

    @cached_property
    def _layout(self) -> itoh_tsujii.TableLayout:
        return itoh_tsujii.best_layout(self.field, _TABLES[self.variant.inv], self._cycles())

    def _cycles(self) -> itoh_tsujii.Cycles:
        shifts, accumulator = reduce.shifts_per_word(self.field), self.variant.mul == "mulgf2"
        mul, sqr = cores.binary_cycles(self.field.words, shifts, accumulator)
        if "mul" in self.vector_programs:
            mul = estimate(self.vector_programs["mul"]).latency
        if "sqr" in self.vector_programs:
            cost = estimate(self.vector_programs["sqr"])
            sqr = max(cost.latency - cores.THROUGH_MEMORY, cost.throughput)
        return itoh_tsujii.Cycles(mul, sqr)

    def _division(self) -> list[Part]:
        if self.variant.div == "div-inv":
            return written_in(Template("field/divide"), [OPERATIONS["div"]])
        shared = [] if self.variant.inv == "bea" else euclid.binary_division(self.field)
        return shared + self.field.template("div_by_bea", "div", leaks=True)
