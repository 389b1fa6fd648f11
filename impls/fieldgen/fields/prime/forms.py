"""Lists the many ways to write mul and sqr for one modulus, and chooses among them.

The cost model chooses unless the variant names a form, as `bench gen --tune` does.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.products import Product, squares
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.fold import SideBySide
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.prime.reductions.top_first import TopAhead, TopFirst
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import EVERY_READ, WordProgram
from fieldgen.spec import UnsupportedError
from fieldgen.targets import cores

# A form's last part, and its `WordProgram.staged_reads`.
_STAGINGS = {"load0": 0, "load1": 1, "load2": 2, "loadall": EVERY_READ}
_MOST_STAGED_WORDS = 5
# In three words this arrangement was measured to lose, and in five to gain nothing.
_LOW_FIRST, _LOW_FIRST_WORDS = "low-first", 4
# In three words and in eight, folding the top product ahead was measured to lose or to gain little.
_AHEAD_WORDS = range(4, 7)


@dataclass(frozen=True)
class Form:
    """A form is one way to write `function`, which is mul, sqr or, without a product, reduce."""

    kernels: Kernels
    function: str
    reduction: Reduction
    product: Product | None = None
    arrangement: str = ""
    staging: str = ""

    @property
    def name(self) -> str:
        staging = self._staging() if self.kernels.target.memory_operands else ""
        return "-".join(filter(None, (self.arrangement, self.reduction.name, staging)))

    def _formula(self, code: WordProgram) -> Number:
        modulus = self.kernels.modulus
        if self.product is None:
            return self.reduction.reduce(code, modulus.wide(code, "a"))
        if self.function == "sqr":
            return self.reduction.square(code, modulus.element(code, "a"), self.product)
        return self.reduction.multiply(code, *self.kernels.operands(code), self.product)

    def _staging(self) -> str:
        """Returns the staging. Loads pay in short code, and beside Montgomery's many products."""
        if self.staging:
            return self.staging
        is_short = self.kernels.modulus.words <= _MOST_STAGED_WORDS
        if is_short and self.kernels.target.wide_core and self.kernels.modulus.words > 3:
            return "load1"
        if isinstance(self.reduction, TopAhead):
            return "loadall" if self.kernels.modulus.words == _AHEAD_WORDS[0] else "load1"
        if isinstance(self.reduction, TopFirst):
            return "load0"
        if self.arrangement == _LOW_FIRST:
            return "load2"
        if self.arrangement == "doubled" and not self.kernels.target.wide_core:
            return "loadall"
        return "loadall" if is_short or self.reduction.interleaved else "load1"

    @cached_property
    def code(self) -> WordProgram:
        code = self.kernels.program(self._formula)
        code.staged_reads = _STAGINGS[self._staging()]
        return code

    @cached_property
    def cost(self) -> float:
        overlap = cores.INTERLEAVED if self.reduction.interleaved else 1
        if self.arrangement == _LOW_FIRST and not self.kernels.target.wide_core:
            overlap = cores.LOW_FIRST
        if isinstance(self.reduction, TopAhead) and not self.kernels.target.wide_core:
            overlap = cores.TOP_AHEAD
        return self.kernels.target.estimate(self.code) * overlap

    def stagings(self) -> list["Form"]:
        """Returns the form in each staging, which the cost model cannot tell apart."""
        if not self.kernels.target.memory_operands:
            return [self]
        return [replace(self, staging=staging) for staging in _STAGINGS]


def _low_first(kernels: Kernels, product: Product, reductions: Sequence[Reduction]) -> list[Form]:
    """Returns the squares for x86-64 that let a Montgomery reduction start early."""
    if kernels.modulus.words != _LOW_FIRST_WORDS or not kernels.target.memory_operands:
        return []
    product = replace(product, square=squares.low_first)
    suited = (reduction for reduction in reductions if isinstance(reduction, Montgomery))
    return [Form(kernels, "sqr", reduction, product, _LOW_FIRST) for reduction in suited]


def _suits(kernels: Kernels, function: str, reduction: Reduction) -> bool:
    """Returns whether the reduction is worth listing. Two of them pay only in x86-64's assembly."""
    is_x86 = kernels.target.memory_operands
    if isinstance(reduction, TopAhead):
        pays = function == "sqr" or reduction.suits_products
        return is_x86 and pays and kernels.modulus.words in _AHEAD_WORDS
    return not isinstance(reduction, SideBySide) or (is_x86 and function == "sqr")


def of_function(
    kernels: Kernels,
    function: str,
    product: Product | None,
    reductions: Sequence[Reduction],
    rearranged: bool = False,
) -> list[Form]:
    """Returns a function's forms. `rearranged` lets a schoolbook square take other orders."""
    reductions = [reduction for reduction in reductions if _suits(kernels, function, reduction)]
    if function == "mul":
        return [Form(kernels, function, reduction, product) for reduction in reductions]
    general = [reduction for reduction in reductions if not isinstance(reduction, TopFirst)]
    separate = [reduction for reduction in general if not reduction.interleaved] or general
    products = {"": product if function == "sqr" else None}
    from_below = []
    if product and function == "sqr" and rearranged and kernels.target.carry_flags:
        others = squares.arrangements(kernels.modulus).items()
        products |= {name: replace(product, square=square) for name, square in others}
        from_below = _low_first(kernels, product, separate)
    found = [Form(kernels, function, r, p, name) for r in separate for name, p in products.items()]
    found += from_below
    if function == "sqr":
        early = [r for r in reductions if isinstance(r, TopFirst) and r.suits_squares]
        # These square the words below the top one, which have no spare bit.
        plain = [name for name in products if name in ("", "packed")]
        found += [Form(kernels, function, r, products[name], name) for r in early for name in plain]
    return found


def cheapest(forms: Iterable[Form]) -> Form:
    return min(forms, key=lambda form: form.cost)


def leading(forms: Iterable[Form], count: int) -> list[Form]:
    """Returns the cheapest few. Forms of equal cost are one program under several names."""
    by_cost = {form.cost: form for form in reversed(list(forms))}
    return [by_cost[key] for key in sorted(by_cost)[:count]]


def _named(forms: Sequence[Form], name: str) -> Form:
    for form in forms:
        for staged in form.stagings():
            if staged.name == name:
                return staged
    known = ", ".join(form.name for form in leading(forms, 3))
    raise UnsupportedError(f"{forms[0].function} has no form {name} here; some are {known}")


def choices(forms: Mapping[str, list[Form]], names: Mapping[str, str]) -> list[dict[str, Form]]:
    """Returns the cheapest forms for each representation, but for those that `names` fixes."""
    named = {function: _named(forms[function], name) for function, name in names.items()}
    factors = dict.fromkeys(form.reduction.factor for form in named.values() or forms["reduce"])
    if named and len(factors) > 1:
        raise UnsupportedError("these forms of mul and sqr hold elements in different ways")
    return [
        {
            function: named.get(function)
            or cheapest(form for form in listed if form.reduction.factor == factor)
            for function, listed in forms.items()
        }
        for factor in factors
    ]


def total_cost(choice: Mapping[str, Form]) -> float:
    return choice["mul"].cost + choice["sqr"].cost


def choose(forms: Mapping[str, list[Form]], names: Mapping[str, str]) -> dict[str, Form]:
    return min(choices(forms, names), key=total_cost)
