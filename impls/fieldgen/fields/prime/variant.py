"""Holds the choices that the name of a prime field's variant makes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PrimeVariant:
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
        """Returns the name of each function's form, where the variant gives one."""
        return {token[:3]: token[4:] for token in (self.mul, self.sqr) if token}

    @property
    def word_bits(self) -> int | None:
        return int(self.word[1:]) if self.word else None
