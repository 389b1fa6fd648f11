"""Lists the forms of a quadratic extension's mul and sqr in assembly, and chooses among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fieldgen import targets
from fieldgen.fields.field import OPERATIONS
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime import reductions
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.fold import Fold
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.quadratic import vector_form
from fieldgen.fields.quadratic.methods import METHODS, STAGINGS, WORDS_IN_A_ROW, Writer
from fieldgen.fields.quadratic.tower import Tower
from fieldgen.fields.quadratic.vector_form import VectorForm
from fieldgen.ir.function import Part
from fieldgen.ir.module import Representation
from fieldgen.ir.word import WordProgram
from fieldgen.spec import Machine, UnsupportedError

_WORDS = range(2, 10)  # Beyond this the code outgrows the instruction cache.
NEEDS = (
    f"x86-64 with ADX, the tuned base field of a prime of {_WORDS[0]} to {_WORDS[-1]} words "
    "that folds or is in Montgomery form, and a c from -16 to 16"
)
_MOST_TUNED = 5


@dataclass(frozen=True)
class WordForm:
    """This is one word program for `function`, which is mul or sqr."""

    target: targets.Target
    c: int
    function: str
    method: str
    reduction: Reduction
    staging: str

    @property
    def name(self) -> str:
        return f"{self.method}-{self.reduction.name}-{self.staging}"

    @cached_property
    def code(self) -> WordProgram:
        code, n = self.target.program(), self.reduction.modulus.words
        code.staged_reads = STAGINGS[self.staging]
        low, high = METHODS[self.function][self.method](Writer(code, self.reduction, self.c))
        code.store("r", low.padded(n) + high.padded(n))
        return code

    @cached_property
    def cost(self) -> float:
        return self.target.estimate(self.code)

    def stagings(self) -> list["WordForm"]:
        return [replace(self, staging=staging) for staging in STAGINGS]

    def parts(self) -> list[Part]:
        declared = OPERATIONS[self.function]
        outputs = dict.fromkeys(declared.outputs, WORDS_IN_A_ROW)
        inputs = dict.fromkeys(declared.inputs, WORDS_IN_A_ROW)
        declared = replace(declared, outputs=outputs, inputs=inputs, calls=())
        return [replace(declared, body=self.code, target=self.target.name, clang_calls=True)]


Form = WordForm | VectorForm


def _staging(function: str, held: Representation) -> str:
    """Returns the staging that was fastest on a Zen 3, at 4 and at 6 words."""
    return "load1" if function == "sqr" and held.limbs <= 4 else "loadall"


def forms(tower: Tower, machine: Machine) -> dict[str, list[Form]]:
    """Returns the forms of mul and of sqr, or nothing without what NEEDS lists."""
    held = tower.base.representation
    target = targets.assembly(machine, held.radix_bits) if machine.arch == "x86_64" else None
    if not target or held.limbs not in _WORDS or not tower.has_small_constant:
        return {}
    # Only these two kinds of reduction take a number of any size.
    usable = [
        reduction
        for reduction in reductions.candidates(None, Modulus(tower.p, held.radix_bits), True)
        if type(reduction) in (Fold, Montgomery) and reduction.factor == held.factor
    ]
    found: dict[str, list[Form]] = {
        function: [
            WordForm(
                target, tower.signed_constant, function, method, reduction, _staging(function, held)
            )
            for method in methods
            for reduction in usable
            if not (method == "karatsuba" and reduction.interleaved)
        ]
        for function, methods in METHODS.items()
    }
    modulus = Modulus(tower.p, held.radix_bits)
    if vector_form.applies(modulus, held.factor, machine):
        for function in ("mul", "sqr") if tower.signed_constant == -1 else ("mul",):
            found[function].append(VectorForm(target, modulus, tower.signed_constant, function))
    return found if usable else {}


def leading(listed: Sequence[Form]) -> list[Form]:
    """Returns the forms that are worth timing: the cheapest few, in each staging."""
    cheapest = sorted(listed, key=lambda form: form.cost)[:_MOST_TUNED]
    return [staged for form in cheapest for staged in form.stagings()]


def choose(listed: Sequence[Form], token: str | None, machine: Machine) -> Form:
    """Returns the form that the token names, or else the cheapest."""
    if token is None:
        trusts_vectors = vector_form.is_known_to_pay(machine)
        trusted = (form for form in listed if trusts_vectors or isinstance(form, WordForm))
        return min(trusted, key=lambda form: form.cost)
    name = token.partition("=")[2]
    for form in (staged for each in listed for staged in each.stagings()):
        if form.name == name:
            return form
    known = ", ".join(form.name for form in listed[:3])
    raise UnsupportedError(f"{listed[0].function} has no form {name} here; some are {known}")
