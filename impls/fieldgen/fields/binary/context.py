"""Gives every algorithm for binary fields the layout of an element, and makes its functions."""

from dataclasses import dataclass, replace

from fieldgen.algebra import gf2x
from fieldgen.fields.field import OPERATIONS
from fieldgen.ir.function import Function, Part, Template, written_in
from fieldgen.ir.word.program import Value, WordProgram, Words
from fieldgen.targets import Target


@dataclass(frozen=True)
class Context:
    """With `vectors`, elements are padded to whole 128-bit limbs and moved as such.

    `features` are those that the code may use.
    """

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

    @property
    def stays_in_registers(self) -> bool:
        return "pclmulqdq" in self.features

    @property
    def inlines_inversion(self) -> bool:
        """Returns whether Itoh and Tsujii's inversion is inlined. On one register it is short."""
        return self.stays_in_registers and self.limbs == 1

    def words_for(self, bits: int) -> int:
        return -(-bits // self.word_bits)

    @property
    def words(self) -> int:
        """Returns how many words of an element can be other than zero."""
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

    def load(self, code: WordProgram, name: str) -> list[Value]:
        return code.load(name, self.words, (1 << self.m) - 1)

    def load_wide(self, code: WordProgram, name: str) -> list[Value]:
        bits = 2 * self.m - 1
        return code.load(name, self.words_for(bits), (1 << bits) - 1)

    def store(self, code: WordProgram, name: str, words: Words) -> None:
        code.store(name, [*words, *[0] * self.stored_words][: self.stored_words])

    def store_wide(self, code: WordProgram, name: str, words: Words) -> None:
        code.store(name, [*words, *[0] * self.wide_words][: self.wide_words])

    def template(
        self, name: str, /, *operations: str | Function, leaks: bool = False, **values: object
    ) -> list[Part]:
        """Returns a template and the operations that it defines.

        `leaks` says that their time or their addresses depend on the operands.
        """
        template = Template(
            f"binary/{name}", {"N": self.words, "m": self.m, "field": self} | values
        )
        declared = [replace(_declared(each), constant_time=not leaks) for each in operations]
        return written_in(template, declared)

    def function(self, operation: str | Function, code: WordProgram, summary: str = "") -> Function:
        declared = _declared(operation)
        summary = summary or declared.summary
        return replace(declared, summary=summary, body=code, calls=(), target=self.target.name)


def _declared(operation: str | Function) -> Function:
    return OPERATIONS[operation] if isinstance(operation, str) else operation
