"""Generates C for the arithmetic of one finite field, elliptic curve or Jacobian."""

from fieldgen import families, variants
from fieldgen.protocol import Preset, Source
from fieldgen.spec import Request, UnknownVariantError, UnsupportedError
from fieldgen.targets.code import Code

__all__ = ["generate", "presets", "source"]

_LANES = Preset(
    "tuned-lanes",
    "Several values at once, in vector registers where that is faster",
    differs=("add", "sub", "mul", "sqr", "inv", "pmul", "pmul-base"),
)
_LANES_IN_SUBGROUP = Preset(
    "tuned-lanes+subgroup", "tuned-lanes, for multiples of the base point only", differs=("pmul",)
)


def presets(request: Request) -> list[Preset]:
    if request.machine.is_gpu:
        from fieldgen import gpu  # The generator starts afresh for each question.

        return gpu.presets(request)
    if request.curve:
        listed = families.group_family(request.curve).presets(request)
    else:
        listed = families.field_family(request.field).presets(request.field, request.machine)
    if not families.has_lanes(request):
        return listed
    has_subgroup = any(preset.name == "tuned+subgroup" for preset in listed)
    return [*listed, _LANES, *[_LANES_IN_SUBGROUP] * has_subgroup]


def generate(request: Request, variant: str, prefix: str) -> Code:
    """Returns the variant's module, ready to be printed.

    A variant that cannot serve raises UnsupportedError, and any other name UnknownVariantError.
    """
    try:
        if request.machine.is_gpu:
            from fieldgen import gpu
            from fieldgen.targets.cuda import CudaCode

            return CudaCode(gpu.build(request, variant), prefix)
        if _LANES.name in variant.split("+"):
            from fieldgen import lanes
            from fieldgen.targets.lane.code import LaneCode

            module, layout = lanes.build(request, variant)
            return LaneCode(module, prefix, layout.slots_of if layout else None)
        return Code(families.build(request, variant), prefix)
    except UnknownVariantError:
        if owner := variants.owner(variant):
            raise UnsupportedError(f"{variant} is a variant for {owner.subjects}") from None
        raise


def source(request: Request, variant: str) -> Source:
    return generate(request, variant, "fg").source()
