"""Tunes on the user's machine: it names the variants to time against each other, round by round.

A round adds tokens to the winner of the one before. What the variant names already stays, and no
candidate gives up constant time.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import fieldgen
from fieldgen import families, spec
from fieldgen.fields import prime, quadratic
from fieldgen.fields.binary import assemble as binary
from fieldgen.fields.prime import forms
from fieldgen.groups.hyperelliptic.defaults import SYSTEMS
from fieldgen.ir.module import Labels

_PRODUCTS = ("mul", "sqr")
_MOST_FORMS = 6  # of a function, each with every staging
# Another representation is not tried if the cost model puts it this far behind.
_HOPELESS = 1.25


@dataclass(frozen=True)
class Contest:
    """The first variant is the winner so far. `ops` are what they are judged on."""

    topic: str
    ops: tuple[str, ...]
    variants: tuple[str, ...]


Judge = Callable[[Contest], str]


def _leaks_more(labels: Labels, other: Labels) -> bool:
    leaks = not labels.constant_time or bool(labels.variable_time - other.variable_time)
    return leaks and other.constant_time


@dataclass
class _Tuner:
    request: spec.Request
    best: str
    judge: Judge

    def round(self, topic: str, ops: tuple[str, ...], candidates: Iterable[str]) -> None:
        """Leaves out what cannot be generated, what leaks more, and code that is there already."""
        first = fieldgen.generate(self.request, self.best, "fg")
        by_text = {first.text: self.best}
        for variant in candidates:
            try:
                code = fieldgen.generate(self.request, variant, "fg")
            except (spec.UnknownVariantError, spec.UnsupportedError):
                continue
            if not _leaks_more(code.module.labels, first.module.labels):
                by_text.setdefault(code.text, variant)
        if len(by_text) > 1:
            self.best = self.judge(Contest(topic, ops, tuple(by_text.values())))

    def extended(self, *groups: Iterable[str]) -> Iterator[str]:
        """Yields the winner so far, with at most one token from each group."""
        for tokens in product(*(("", *group) for group in groups)):
            yield "+".join(filter(None, (self.best, *tokens)))


def _prime_field(tuner: _Tuner, field: spec.PrimeField) -> None:
    given, machine = tuner.best, tuner.request.machine
    every, named = prime.open_forms(field, machine, given)
    if not every:
        return
    choices = forms.choices(every, named)
    least = min(map(forms.total_cost, choices))
    hopeful = [choice for choice in choices if forms.total_cost(choice) < _HOPELESS * least]
    tuner.round("representation", _PRODUCTS, (f"{given}+mul={c['mul'].name}" for c in hopeful))

    factor = forms.choose(*prime.open_forms(field, machine, tuner.best))["mul"].reduction.factor
    for function in (name for name in _PRODUCTS if name not in named):
        kept = [token for token in tuner.best.split("+") if not token.startswith(f"{function}=")]
        usable = [form for form in every[function] if form.reduction.factor == factor]
        staged = (s for form in forms.leading(usable, _MOST_FORMS) for s in form.stagings())
        tuner.round(
            function, (function,), ("+".join([*kept, f"{function}={s.name}"]) for s in staged)
        )


def _binary_field(tuner: _Tuner, field: spec.BinaryField, ops: tuple[str, ...]) -> None:
    products: tuple[str, ...] = ("pclmul", "vpclmul")
    if binary.choose(field.polynomial, tuner.request.machine, "tuned").mul not in products:
        products = ()
    reductions = ("fold-vector", "fold-clmul", "fast", "barrett")
    tuner.round("product and reduction", ops, tuner.extended(products, reductions))
    squares = ("sqr-vector", "sqr-clmul", "sqr-deposit", "sqr-masks")
    tuner.round("squaring", ops[-1:], tuner.extended(squares))


def _window(tuner: _Tuner, method: str, width: int) -> None:
    widths = (f"{method}{other}" for other in (width - 1, width + 1))
    tuner.round("window", ("pmul",), tuner.extended(widths))


def tune(request: spec.Request, variant: str, judge: Judge) -> str:
    """Returns the variant with the tokens that won. `judge` returns a contest's fastest."""
    tuner, field, curve = _Tuner(request, variant, judge), request.field, request.curve
    if isinstance(field, spec.BinaryField):
        _binary_field(tuner, field, ("pmul",) if curve else _PRODUCTS)
    if isinstance(curve, spec.Jacobian):
        tuner.round("coordinates", ("pmul",), tuner.extended(SYSTEMS[curve.genus]))
    if isinstance(curve, spec.KummerSurface):
        tuner.round("ladder", ("pmul",), tuner.extended(("fused", "four-lanes")))
    elif curve:
        chosen = families.group_family(curve).choose(request, tuner.best)
        if chosen.method == "ladder" and "avx512ifma" in request.machine.features:
            tuner.round("ladder", ("pmul",), tuner.extended(("four-lanes",)))
        _window(tuner, chosen.method, chosen.width)
    elif isinstance(field, spec.PrimeField):
        _prime_field(tuner, field)
    elif isinstance(field, spec.QuadraticField):
        for function, tokens in quadratic.open_forms(field, request.machine, variant).items():
            tuner.round(function, (function,), tuner.extended(tokens))
    elif isinstance(field, spec.ExtensionField):
        tuner.round("product", _PRODUCTS, tuner.extended(("accumulate", "avx2")))
    return tuner.best
