"""Reads the names of variants: tokens joined by `+`, of which at most one fills each slot.

Every token is public, and is written out here. Among them, a final N stands for a width that may be
left out, and FORM for the name of a form.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from fieldgen.spec import UnknownVariantError, UnsupportedError

WIDTHS = range(2, 9)


@dataclass(frozen=True)
class Grammar:
    """A grammar has the tokens for one kind of subject. Each option is a slot of its own."""

    subjects: str
    slots: Mapping[str, tuple[str, ...]]
    options: tuple[str, ...] = ()

    def split(self, name: str) -> tuple[dict[str, str], list[str]]:
        """Returns the token in each slot that the name fills, and the tokens that fit none."""
        filled: dict[str, str] = {}
        others = []
        for token in name.split("+"):
            slot = self._slot(token)
            if slot is None:
                others.append(token)
            elif slot in filled and slot not in self.options:
                raise UnknownVariantError(
                    f"{filled[slot]} and {token} make the same choice; name only one"
                )
            else:
                filled[slot] = token
        return filled, others

    def parse(self, name: str) -> dict[str, str]:
        """Returns the token in each slot that the name fills, and refuses any other token."""
        filled, others = self.split(name)
        if others:
            from difflib import get_close_matches  # It is slow to import, and rarely needed.

            tokens = [token for slot in self.slots.values() for token in slot]
            near = get_close_matches(others[0] or name, tokens, n=1)
            problem = f"{others[0]!r} names no algorithm for {self.subjects}"
            hint = f"Did you mean {near[0]}? " if near else ""
            raise UnknownVariantError(
                f"{problem if others[0] else f'{name!r} has an empty token'}. {hint}{self.help}"
            )
        return filled

    @property
    def help(self) -> str:
        slots = [f"{slot} ({', '.join(tokens)})" for slot, tokens in self.slots.items()]
        listed = "; ".join([*slots, *self.options])
        return f"For {self.subjects}, join with + at most one of each: {listed}."

    def _slot(self, token: str) -> str | None:
        if token in self.options:
            return token
        stem, width = stem_and_width(token)
        form = re.sub(r"=[a-z0-9-]+$", "=FORM", token)
        for slot, tokens in self.slots.items():
            if f"{stem}N" in tokens:
                if stem != token and width not in WIDTHS:
                    raise UnknownVariantError(
                        f"{token}: the width must be from {WIDTHS[0]} to {WIDTHS[-1]}, or left out"
                    )
                return slot
            if form in tokens and token.islower():
                return slot
        return None


def stem_and_width(token: str) -> tuple[str, int]:
    """Returns a token without its final digits, and the number that they spell or 0."""
    stem = token.rstrip("0123456789")
    return stem, int(token[len(stem) :][:9] or 0)


_WORDS = ("w32", "w64")

PRIME = Grammar("prime fields", {
    "base": ("tuned", "tuned-var", "tuned-inline", "fixed-size", "rolled"),
    "product": (
        "schoolbook", "comba", "delayed-carry", "delayed-carry-omp",
        "karatsuba", "karatsuba2", "simd", "float",
    ),
    "reduction": (
        "nist", "pseudo-mersenne", "barrett", "montgomery", "montgomery-interleaved", "half-double",
    ),
    "inversion": ("safegcd", "stein", "bingcd", "binary", "kaliski", "euclid", "fermat"),
    "language": ("c", "asm"),
    "word": _WORDS,
    "mul": ("mul=FORM",),
    "sqr": ("sqr=FORM",),
})  # fmt: skip

BINARY = Grammar("binary fields", {
    "base": ("tuned", "tuned-var", "guide", "rolled"),
    "mul": (
        "shift-add", "comb-w4", "comb-simd", "karatsuba-table", "karatsuba-integer",
        "pclmul", "vpclmul", "pmull", "mulgf2",
    ),
    "sqr": ("sqr-table", "sqr-masks", "sqr-deposit", "sqr-mulgf2", "sqr-clmul", "sqr-vector"),
    "reduce": ("fast", "barrett", "fold-clmul", "fold-vector"),
    "inv": (
        "eea", "eea-bitscan", "bea", "aia",
        "itoh-tsujii", "itoh-tsujii-masked", "itoh-tsujii-table",
    ),
    "div": ("div-inv", "div-bea"),
    "language": ("c",),
    "word": _WORDS,
})  # fmt: skip

EXTENSION = Grammar("extension fields", {
    "base": ("tuned", "tuned-var"),
    "product": ("accumulate", "avx2"),
    "language": ("c",),
    "word": _WORDS,
})  # fmt: skip

# The tokens of prime fields are for the base field.
QUADRATIC = Grammar("quadratic extensions", {
    **PRIME.slots,
    "base": ("tuned", "tuned-var"),
    "tower": ("fp2-schoolbook", "fp2-karatsuba", "fp2-lazy", "fp2-fused"),
    "fp2-mul": ("fp2-mul=FORM",),
    "fp2-sqr": ("fp2-sqr=FORM",),
})  # fmt: skip

# A group leaves the tokens that it does not know to its field.
ELLIPTIC = Grammar("curves", {
    "base": ("tuned", "tuned-var"),
    "coordinates": (
        "affine", "affine-div", "projective", "jacobian", "chudnovsky", "modified", "lopez-dahab",
    ),
    "method": (
        "double-add", "ladder", "naf", "tnaf", "wnafN", "wtnafN", "fixed-windowN", "tau-windowN",
    ),
    "table": ("base-combN", "base-windowN"),
}, options=(
    "glv", "gls", "subgroup", "lazy", "fused", "four-lanes", "generic-a", "rescale-a",
))  # fmt: skip

EDWARDS = Grammar("Edwards curves", {
    "base": ("tuned", "tuned-var"),
    "coordinates": ("extended",),
    "method": ("double-add", "naf", "wnafN", "fixed-windowN"),
    "table": ("base-combN", "base-windowN"),
}, options=("fused",))  # fmt: skip

HYPERELLIPTIC = Grammar("hyperelliptic curves", {
    "base": ("tuned-var",),
    "coordinates": ("affine", "projective", "weighted", "jacobian", "cantor"),
    "method": ("double-add", "naf", "wnafN"),
}, options=("lazy", "fused"))  # fmt: skip

KUMMER = Grammar("Kummer surfaces", {
    "base": ("tuned", "tuned-var"),
    "method": ("ladder",),
}, options=("lazy", "fused", "four-lanes"))  # fmt: skip

# These leave the tokens that they do not know to the scalar code.
LANES = Grammar("lanes", {
    "base": ("tuned-lanes",),
    "unit": ("lanes-avx2", "lanes-avx512", "lanes-ifma"),
}, options=("weak",))  # fmt: skip

_FIELDS = (PRIME, BINARY, EXTENSION, QUADRATIC)

# A group may read the tokens of the others too, so that it can say why it refuses them.
_ALL_COORDINATES = tuple(
    token for group in (ELLIPTIC, EDWARDS, HYPERELLIPTIC) for token in group.slots["coordinates"]
)
ANY_GROUP = replace(ELLIPTIC, slots={**ELLIPTIC.slots, "coordinates": _ALL_COORDINATES})


def owner(name: str) -> Grammar | None:
    """Returns the first grammar that the name is a variant of."""
    for grammar in (*_FIELDS, ELLIPTIC, EDWARDS, HYPERELLIPTIC, KUMMER, ANY_GROUP):
        try:
            filled, others = grammar.split(name)
        except UnknownVariantError:
            continue
        if not others:
            return grammar
        names_group = grammar not in _FIELDS and filled.keys() - {"base"}
        if names_group and owner("+".join(others)) in _FIELDS:
            return grammar
    return None


@contextmanager
def reading_field_tokens(tokens: Sequence[str], group: Grammar) -> Iterator[None]:
    """Explains tokens that a group left to its field, if the field does not know them either."""
    try:
        yield
    except UnknownVariantError as error:
        if other := owner(name := "+".join(tokens)):
            raise UnsupportedError(f"{name} is for {other.subjects}") from None
        raise UnknownVariantError(f"{str(error).rstrip('.')}. {group.help}") from None
