"""Prints the formulas of inner loops as one assembly statement each."""

from dataclasses import dataclass

from fieldgen import spec, targets
from fieldgen.algebra.digits import split
from fieldgen.code import FieldCode
from fieldgen.fields.prime.modulus import Modulus
from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.lower.fused.compiler import Compiler
from fieldgen.lower.fused.loose import Loose
from fieldgen.targets.render import braces, render

# Beyond this the loop outgrows the instruction cache.
_MOST_WORDS = 9


@dataclass(frozen=True)
class Fuser:
    loose: Loose
    target: targets.Target
    prefix: str

    def __call__(self, program: FormulaProgram) -> str:
        """The inside of the C function."""
        code = Compiler(program, self.loose, self.target.program()).run()
        return render(
            "group/fused.h.j2",
            counts=program.counts._asdict(),
            body=self.target.body(code, self.prefix),
        )


def fuser(
    field: spec.Field, code: FieldCode, machine: spec.Machine, least_words: int = 2
) -> Fuser | None:
    """None unless the field's elements are arrays of words, in a form that `Loose` knows."""
    target = targets.assembly(machine) if machine.arch == "x86_64" else None
    if not target or not isinstance(field, spec.PrimeField):
        return None
    modulus = Modulus(field.p, target.word_bits)
    if not least_words <= modulus.words <= _MOST_WORDS:
        return None
    for factor in (1, 1 << modulus.words * target.word_bits):
        one = braces(split(factor % field.p, modulus.words, target.word_bits))
        loose = Loose(modulus, factor)
        if code.constant(1) == "{" + one + "}" and loose.is_possible:
            return Fuser(loose, target, code.prefix)
    return None
