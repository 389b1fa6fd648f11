"""Says which subjects and variants are generated for a GPU."""

from fieldgen import families, spec, variants
from fieldgen.ir.module import Module
from fieldgen.protocol import Preset

_MOST_BITS = 521
_PRODUCT = ("mul", "sqr")
_TUNED = Preset("tuned", "Our constant-time code, in chains of wide multiply-adds", default=True)
_OF_FIELDS = (
    Preset("comba", "Product scanning", differs=_PRODUCT),
    Preset("delayed-carry", "Product scanning with delayed carry", differs=_PRODUCT),
    Preset("karatsuba", "Karatsuba-Ofman, depth 1", differs=_PRODUCT),
    Preset("float", "The product in doubles, beside a reduction in integers", differs=_PRODUCT),
    Preset("montgomery-interleaved", "Montgomery reduction, row by row", differs=_PRODUCT),
    Preset("fermat", "a^(p-2) by an addition chain", differs=("inv", "div")),
    Preset("tuned+c", "tuned, in portable C"),
)
_FOR_CPUS = ("tuned-inline", "fixed-size", "rolled", "delayed-carry-omp", "simd", "half-double")


def presets(request: spec.Request) -> list[Preset]:
    """Returns the presets. A subject that is not served has one, whose row then says why."""
    return [_TUNED] if request.curve or _refusal(request) else [_TUNED, *_OF_FIELDS]


def _refusal(request: spec.Request) -> str | None:
    if not isinstance(request.field, spec.PrimeField) or isinstance(request.curve, spec.Jacobian):
        return "CUDA code is generated only for prime fields and elliptic curves over them"
    if isinstance(request.curve, spec.EdwardsCurve):
        return "CUDA code is not generated for Edwards curves"
    if isinstance(request.curve, spec.KummerSurface):
        return "CUDA code is not generated for Kummer surfaces"
    if request.field.p.bit_length() > _MOST_BITS:
        return f"CUDA code is generated for primes of up to {_MOST_BITS} bits"
    return None


def build(request: spec.Request, variant: str) -> Module:
    """Returns the variant's module, or raises UnsupportedError if it does not suit a GPU."""
    if refusal := _refusal(request):
        raise spec.UnsupportedError(refusal)
    for token in variants.PRIME.split(variant)[0].values():
        if token in _FOR_CPUS:
            raise spec.UnsupportedError(f"{token} is for CPUs")
    module = families.build(request, variant)
    if module.labels.variable_time or not module.labels.constant_time:
        raise spec.UnsupportedError(
            "a GPU's threads run in step, so only constant-time code is generated for it"
        )
    return module
