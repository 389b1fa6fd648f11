"""What every algorithm is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fieldgen.algebra import gf2x
from fieldgen.algebra.digits import split
from fieldgen.ir.word.program import Value, WordProgram, Words
from fieldgen.targets import Target
from fieldgen.targets.render import braces, render


@dataclass(frozen=True)
class Part:
    """Some C functions. `leaks` says that their time or addresses depend on the operands."""

    text: str
    leaks: bool = False
    programs: Mapping[str, WordProgram] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    """`vectors` says that elements are padded to whole 128-bit limbs and moved as such.

    `features` are those that the code may use.
    """

    prefix: str
    modulus: int
    target: Target
    vectors: bool
    features: frozenset[str]
    rolled: bool = False  # whether loops stay loops

    @property
    def m(self) -> int:
        return gf2x.degree(self.modulus)

    @property
    def tail(self) -> int:
        return self.modulus ^ 1 << self.m

    @property
    def word_bits(self) -> int:
        return self.target.word_bits

    @property
    def limb_bits(self) -> int:
        return 128 if self.vectors else self.word_bits

    @property
    def limbs(self) -> int:
        return -(-self.m // self.limb_bits)

    def words_for(self, bits: int) -> int:
        return -(-bits // self.word_bits)

    @property
    def words(self) -> int:
        """Those of an element that can be other than zero."""
        return self.words_for(self.m)

    @property
    def stored_words(self) -> int:
        return self.words_for(self.limbs * self.limb_bits)

    @property
    def wide_limbs(self) -> int:
        return -(-2 * self.words * self.word_bits // self.limb_bits)

    @property
    def wide_words(self) -> int:
        return self.words_for(self.wide_limbs * self.limb_bits)

    def constant(self, value: int) -> str:
        return "{" + braces(split(value, self.stored_words, self.word_bits)) + "}"

    def load(self, code: WordProgram, name: str) -> list[Value]:
        return code.load(f"{name}->w", self.words, (1 << self.m) - 1)

    def load_wide(self, code: WordProgram, name: str) -> list[Value]:
        bits = 2 * self.m - 1
        return code.load(f"{name}->w", self.words_for(bits), (1 << bits) - 1)

    def store(self, code: WordProgram, name: str, words: Words) -> None:
        code.store(f"{name}->w", [*words, *[0] * self.stored_words][: self.stored_words])

    def store_wide(self, code: WordProgram, name: str, words: Words) -> None:
        code.store(f"{name}->w", [*words, *[0] * self.wide_words][: self.wide_words])

    def render(self, template: str, **values: object) -> str:
        names = {"P": self.prefix, "W": self.word_bits, "N": self.words, "m": self.m, "field": self}
        return render(f"binary/{template}.h.j2", **names, **values)

    def function(self, name: str, comment: str, body: str) -> str:
        """One of the functions whose parameters templates/function.h.j2 knows."""
        return self.render("function", name=name, comment=comment, body=body)

    def part(self, name: str, comment: str, code: WordProgram) -> Part:
        text = self.function(name, comment, self.target.body(code, self.prefix))
        return Part(text, programs={name: code})


def joined(*parts: Part) -> Part:
    return Part(
        "\n".join(part.text for part in parts),
        any(part.leaks for part in parts),
        {name: code for part in parts for name, code in part.programs.items()},
    )
