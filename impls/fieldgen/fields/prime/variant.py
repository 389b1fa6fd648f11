"""The names of prime-field variants: one token from each group at most, joined by `+`."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from fieldgen.spec import UnknownVariantError

TOKENS = {
    "base": ("tuned", "tuned-var", "tuned-inline", "fixed-size", "rolled"),
    "product": (
        "schoolbook", "comba", "delayed-carry", "delayed-carry-omp",
        "karatsuba", "karatsuba2", "simd", "float",
    ),
    "reduction": (
        "nist", "pseudo-mersenne", "barrett", "montgomery", "montgomery-interleaved", "half-double",
    ),
    "inversion": ("safegcd", "bingcd", "binary", "kaliski", "euclid", "fermat"),
    "language": ("c", "asm"),
    "word": ("w32", "w64"),
}  # fmt: skip

_GROUPS = {token: group for group, tokens in TOKENS.items() for token in tokens}
_FORM = re.compile(r"(mul|sqr)=[a-z0-9-]+")


@dataclass(frozen=True)
class Variant:
    """What is None is left to the generator, which picks the fastest."""

    base: str = "tuned"
    product: str | None = None
    reduction: str | None = None
    inversion: str | None = None
    language: str | None = None
    word: str | None = None
    mul: str | None = None  # the whole token, as in mul=fold-aligned
    sqr: str | None = None

    @property
    def forms(self) -> dict[str, str]:
        """The name of each function's form, where the variant gives one."""
        return {token[:3]: token[4:] for token in (self.mul, self.sqr) if token}

    @property
    def word_bits(self) -> int | None:
        return int(self.word[1:]) if self.word else None


def parse(name: str) -> Variant:
    chosen: dict[str, str] = {}
    for token in name.split("+"):
        group = token[:3] if _FORM.fullmatch(token) else _GROUPS.get(token)
        if group is None:
            near = get_close_matches(token, _GROUPS, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"Join any of {', '.join(_GROUPS)} by +."
            raise UnknownVariantError(f"'{token}' names no algorithm for prime fields. {hint}")
        if group in chosen:
            raise UnknownVariantError(f"{name} has both {chosen[group]} and {token}. Keep one.")
        chosen[group] = token
    return Variant(**chosen)
