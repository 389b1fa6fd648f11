"""Generates C for the arithmetic of one finite field, elliptic curve or Jacobian."""

from fieldgen import families
from fieldgen.code import Code
from fieldgen.protocol import Preset, Source
from fieldgen.spec import Request, UnknownVariantError, UnsupportedError

__all__ = ["generate", "presets", "source"]


def presets(request: Request) -> list[Preset]:
    if request.curve:
        return families.curves(request.curve).presets(request)
    return families.family(request.field).presets(request.field, request.machine)


def generate(request: Request, variant: str, prefix: str) -> Code:
    """Raises UnsupportedError if the variant cannot serve, UnknownVariantError if there is none."""
    try:
        if request.curve:
            return families.curves(request.curve).curve_code(request, variant, prefix)
        return families.field_code(request.field, request.machine, variant, prefix)
    except UnknownVariantError:
        owner = families.owner(variant)
        if owner is None:
            raise
        subjects = families.subjects_of(owner)
        raise UnsupportedError(f"{variant} is a variant for {subjects}") from None


def source(request: Request, variant: str) -> Source:
    return generate(request, variant, "fg").source()
