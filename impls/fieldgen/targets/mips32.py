"""MIPS32 with Großschädl and Savaş's extensions, whose point is a long accumulator.

An algorithm sums columns in an Accumulator, which prints calls of templates/accumulator.h.j2. The
compiler allocates the registers; all that needs no accumulator is portable C.
"""

from collections.abc import Iterable

from fieldgen.spec import Machine
from fieldgen.targets.render import render

Operand = str | int  # a C expression, or a constant

FEATURE = "ise"
DESCRIPTION = "MIPS32 with M2ADDU, ADDAU, SHA, MULGF2 and MADDGF2, 32-bit words"


def has_extensions(machine: Machine) -> bool:
    return not machine.portable and machine.arch.startswith("mips") and FEATURE in machine.features


def helpers(prefix: str, word_bits: int, in_hardware: bool) -> str:
    """The accumulator's C functions. Without the hardware, the integer ones are in plain C."""
    return render("accumulator.h.j2", P=prefix, W=word_bits, in_hardware=in_hardware)


def _spelt(operand: Operand) -> str:
    return operand if isinstance(operand, str) else f"{operand:#x}u" if operand else "0"


class Accumulator:
    """The body of one C function. The accumulator starts at zero."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._lines = [f"{prefix}_acc acc_;"]
        self._waiting: list[Operand] = []  # ADDAU takes two words at a time
        self.call("clear")

    def call(self, name: str, *operands: Operand) -> None:
        self._lines.append(f"{self._expression(name, operands)};")

    def _expression(self, name: str, operands: Iterable[Operand] = ()) -> str:
        return f"{self._prefix}_acc_{name}({', '.join(['&acc_', *map(_spelt, operands)])})"

    def note(self, text: str) -> None:
        self._lines.append(f"/* {text} */")

    def word(self, expression: str, name: str = "") -> str:
        name = f"{name or f't{len(self._lines)}'}_"
        self._lines.append(f"const uint32_t {name} = {expression};")
        return name

    def load(self, name: str, count: int) -> list[str]:
        return [self.word(f"{name}->w[{i}]", f"{name}{i}") for i in range(count)]

    def store(self, name: str, index: int, value: Operand) -> None:
        self._lines.append(f"{name}->w[{index}] = {_spelt(value)};")

    def discard(self, word: str) -> None:
        self._lines.append(f"(void){word};")

    def add(self, *terms: Operand) -> None:
        self._waiting += filter(None, terms)

    def add_product(self, a: Operand, b: Operand) -> None:
        if b == 1:
            self.add(a)
        elif b:
            self.call("add_product", a, b)

    def _flush(self) -> None:
        terms, self._waiting = [*self._waiting, 0], []
        for pair in zip(terms[::2], terms[1::2], strict=False):
            self.call("add", *pair)

    def read(self, half: str = "low") -> str:
        self._flush()
        return self.word(self._expression(half))

    def drop(self) -> None:
        """Moves on to the next column."""
        self._flush()
        self.call("drop")

    def shift_out(self) -> str:
        low = self.read()
        self.drop()
        return low

    @property
    def body(self) -> str:
        return "\n".join(f"    {line}" for line in self._lines)
