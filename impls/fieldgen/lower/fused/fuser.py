"""Decides whether the formulas of inner loops can become one word program each."""

from dataclasses import dataclass

from fieldgen import spec, targets
from fieldgen.fields.field import Field
from fieldgen.fields.modulus import Modulus
from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.word.program import WordProgram
from fieldgen.lower.fused.compiler import FormulaCompiler
from fieldgen.lower.fused.loose import Loose

# Beyond this the loop outgrows the instruction cache.
_MOST_WORDS = 9


@dataclass(frozen=True)
class Fuser:
    loose: Loose
    target: targets.Target

    def compile(self, program: FormulaProgram) -> WordProgram:
        return FormulaCompiler(program, self.loose, self.target.program()).run()


def fuser(field: Field, machine: spec.Machine, least_words: int) -> Fuser | None:
    """Returns None unless the field is prime, and holds its elements as `Loose` expects."""
    held, p = field.representation, field.representation.characteristic
    target = targets.assembly(machine) if machine.arch == "x86_64" else None
    if (
        not target
        or p == 2
        or (held.degree, held.lanes, held.radix_bits) != (1, 1, target.word_bits)
    ):
        return None
    if not least_words <= held.limbs <= _MOST_WORDS:
        return None
    for factor in (1, 1 << held.limbs * held.radix_bits):
        loose = Loose(Modulus(p, held.radix_bits), factor)
        if (factor - held.factor) % p == 0 and loose.is_possible:
            return Fuser(loose, target)
    return None
