"""Joins the code for several generations of x86-64 into one header that chooses at run time.

Each tier is a whole module under a prefix of its own. A public type is the union of the tiers'
types, and a public function calls the same one of the tier that the CPU supports.
"""

from dataclasses import dataclass, replace

import fieldgen
from fieldgen import spec
from fieldgen.ir.function import Function, Template, written_in
from fieldgen.ir.types import COUNT
from fieldgen.targets.code import Code

_RECORDS = ("fe", "wide", "affine", "point", "base_table")
_PLAIN = ("byte", "flag", "count", "uint32")
_ON_ARRAYS = ("dot", "inv_batch", "points_to_affine")
# Where CPUID reports each feature: the register, with its leaf, and the bit.
_CPUID = {
    "pclmulqdq": ("ecx1", 1), "ssse3": ("ecx1", 9), "sse4_1": ("ecx1", 19), "avx": ("ecx1", 28),
    "bmi1": ("ebx7", 3), "avx2": ("ebx7", 5), "bmi2": ("ebx7", 8), "adx": ("ebx7", 19),
}  # fmt: skip
_FOR_COMPILERS = {"pclmulqdq": "pclmul", "sse4_1": "sse4.1", "bmi1": "bmi"}
_BASELINE = frozenset({"sse2"})
_WESTMERE = _BASELINE | {"pclmulqdq", "ssse3", "sse4_1"}


@dataclass(frozen=True)
class Tier:
    """The `features` are what the code may use beyond baseline x86-64."""

    name: str
    features: frozenset[str]
    code: Code

    def mask(self, register: str) -> int:
        places = (_CPUID[feature] for feature in self.features)
        return sum(1 << bit for where, bit in places if where == register)

    @property
    def target(self) -> str:
        """Returns the features as the compilers' attribute `target` spells them."""
        return ",".join(sorted(_FOR_COMPILERS.get(name, name) for name in self.features))


def _tier(
    name: str, features: frozenset[str], request: spec.Request, variant: str, prefix: str
) -> Tier:
    machine = replace(request.machine, features=features)
    try:
        code = fieldgen.generate(replace(request, machine=machine), variant, f"{prefix}_{name}")
    except spec.UnsupportedError as error:
        raise spec.UnsupportedError(f"for the {name} tier of x86-64-dispatch, {error}") from None
    if "avx2" in features:
        code.HAS_AVX2 = "1"  # Only gcc's C updates its macros when a pragma changes the target.
    return Tier(name, features - _BASELINE, code)


def _types(function: Function) -> list[str]:
    return [type_.name for type_ in function.parameters.values()]


def _is_public(function: Function, tiers: list[Tier]) -> bool:
    """Returns whether every tier has the function, on types that a caller can hold."""
    others = (tier.code.module.functions.get(function.name) for tier in tiers)
    return (
        all(other and _types(other) == _types(function) for other in others)
        and all(name in _RECORDS + _PLAIN for name in _types(function))
        and (function.name in _ON_ARRAYS or COUNT not in function.inputs.values())
    )


def generate(request: spec.Request, variant: str, prefix: str) -> Code:
    """Returns code that runs on any x86-64. The request's machine is that of the fastest tier."""
    if "tuned-lanes" in variant.split("+"):
        raise spec.UnsupportedError("the number of lanes cannot be chosen at run time")
    features = {"adx": request.machine.features, "clmul": _WESTMERE, "baseline": _BASELINE}
    if not isinstance(request.field, spec.BinaryField):
        del features["clmul"]
    tiers = [_tier(name, each, request, variant, prefix) for name, each in features.items()]
    modules = [tier.code.module for tier in tiers]
    first = tiers[0].code
    public = [
        replace(function, wiped_elements=0, flatten=False, clang_calls=False)
        for function in first.module.functions.values()
        if _is_public(function, tiers)
    ]
    values = {
        "tiers": tiers,
        "functions": public,
        "records": [name for name in _RECORDS if any(name in _types(f) for f in public)],
        "constants": first.public_macros,
    }
    summary = [
        "This header tests the CPU at run time, and uses the first of these that it supports."
    ]
    for tier in tiers:
        summary += ["", f"---- {tier.name}: {tier.target or 'any x86-64'} ----", *tier.code.summary]
    build = replace(
        first.module.build,
        includes=tuple(name for module in modules for name in module.build.includes),
        cflags=tuple(flag for flag in first.module.build.cflags if not flag.startswith("-m")),
    )
    parts = tuple(written_in(Template("dispatch", values), public))
    return Code(replace(first.module, summary=tuple(summary), parts=parts, build=build), prefix)
