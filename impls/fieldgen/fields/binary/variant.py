"""Chooses the algorithm for each slot of a variant, and knows what the CPU must have for it."""

from dataclasses import dataclass

from fieldgen import variants
from fieldgen.spec import Machine, UnsupportedError

# These tokens need CPU features.
_NEEDS = {
    "comb-simd": ("sse2",),
    "vpclmul": ("pclmulqdq", "ssse3", "avx2", "vpclmulqdq"),
    "pmull": ("pmull",),
    "sqr-deposit": ("bmi2",),
    **dict.fromkeys(("mulgf2", "sqr-mulgf2"), ("ise",)),
    **dict.fromkeys(
        ("pclmul", "sqr-clmul", "sqr-vector", "fold-clmul", "fold-vector"), ("pclmulqdq", "ssse3")
    ),
}
CARRYLESS = ("pclmul", "vpclmul", "pmull")
_GUIDE = {"mul": "comb-w4", "sqr": "sqr-table", "reduce": "fast", "inv": "eea-bitscan"}


@dataclass(frozen=True)
class BinaryVariant:
    mul: str
    sqr: str
    reduce: str
    inv: str
    div: str
    word_bits: int
    rolled: bool = False

    @property
    def tokens(self) -> tuple[str, ...]:
        return self.mul, self.sqr, self.reduce, self.inv, self.div

    @property
    def needs(self) -> frozenset[str]:
        return frozenset(feature for token in self.tokens for feature in _NEEDS.get(token, ()))

    @property
    def has_wide_multiplier(self) -> bool:
        """Returns whether products have lanes, and the inversion tables for runs of squarings."""
        return self.mul == "vpclmul" and self.inv in ("itoh-tsujii-masked", "itoh-tsujii-table")


def has_wide_multiplier(name: str, machine: Machine) -> bool:
    """Returns that property of the named variant, which is the same for every polynomial."""
    return resolve(name, machine, sparse=True).has_wide_multiplier


def can_run(token: str, machine: Machine) -> bool:
    present = machine.features
    if "pmull" in present and token != "pclmul":  # the other vector programs print as NEON too
        present |= {"pclmulqdq", "ssse3"}
    return token not in _NEEDS or (not machine.portable and present >= set(_NEEDS[token]))


def resolve(name: str, machine: Machine, sparse: bool) -> BinaryVariant:
    """Returns the variant with every slot filled. `sparse` says that `fast` beats `barrett`."""
    named = variants.BINARY.parse(name)
    for token in named.values():
        if not can_run(token, machine) or (token in _NEEDS and "language" in named):
            cause = "intrinsics" if machine.portable or "language" in named else "a CPU with"
            raise UnsupportedError(f"{token} needs {cause}: {', '.join(_NEEDS[token])}")
    chosen = _defaults(named, machine, sparse) | named
    division = chosen.get("div", "div-bea" if chosen["inv"] == "bea" else "div-inv")
    word_bits = int(named["word"][1:]) if "word" in named else machine.word_bits
    rolled = named.get("base") == "rolled"
    return BinaryVariant(
        chosen["mul"], chosen["sqr"], chosen["reduce"], chosen["inv"], division, word_bits, rolled
    )


def _defaults(named: dict[str, str], machine: Machine, sparse: bool) -> dict[str, str]:
    """Returns the tokens of the base; `tuned` is in plain words if the name asks for words."""
    reduction = {"reduce": "fast" if sparse else "barrett"}
    if named.get("base") == "guide":
        return _GUIDE | reduction
    in_words = {"mul": "mulgf2", "sqr": "sqr-mulgf2"}
    if not can_run("mulgf2", machine) or "language" in named:
        in_words = {}
    if named.get("base") == "rolled":
        return _GUIDE | in_words | reduction
    variable = named.get("base") == "tuned-var"
    inversion = {"inv": "itoh-tsujii-table" if variable else "itoh-tsujii-masked"}
    if "mul" in named:
        carryless = named["mul"] in CARRYLESS
    else:
        carryless = can_run("sqr-clmul", machine) and not named.keys() & {"word", "language"}
    if carryless:
        if can_run("pmull", machine):
            return {"mul": "pmull", "sqr": "sqr-clmul", "reduce": "fold-vector"} | inversion
        mul = "vpclmul" if can_run("vpclmul", machine) else "pclmul"
        return {"mul": mul, "sqr": "sqr-vector", "reduce": "fold-vector"} | inversion
    if in_words:
        return in_words | reduction | inversion
    if variable:
        return {"mul": "comb-w4", "sqr": "sqr-table"} | reduction | inversion
    return {"mul": "karatsuba-integer", "sqr": "sqr-masks"} | reduction | inversion
