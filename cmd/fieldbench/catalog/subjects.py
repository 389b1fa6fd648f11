"""Describes a subject, which is the field or the curve that a worker computes in."""

from dataclasses import dataclass
from typing import Any

from fieldbench.catalog.curves import Curve
from fieldbench.catalog.fields import Field
from fieldbench.catalog.jacobians import Jacobian
from fieldbench.catalog.surfaces import KummerSurface

AnyCurve = Curve | Jacobian | KummerSurface


def _hex(number: int, size: int = 0) -> str:
    return number.to_bytes(size or max(1, -(-number.bit_length() // 8))).hex()


@dataclass(frozen=True)
class Subject:
    field: Field
    curve: AnyCurve | None = None

    @property
    def name(self) -> str:
        return (self.curve or self.field).name

    @property
    def option(self) -> str:
        return "--curve" if self.curve else "--field"

    @property
    def kind(self) -> str:
        """Returns the family or form by which a manifest says that it serves all such subjects."""
        if not self.curve:
            return self.field.family
        return f"{self.curve.form}-fp2" if self.field.is_fp2 else self.curve.form

    @property
    def argument(self) -> str:
        """Returns what follows `option` in a command, which for a curve from a file is the file."""
        return (isinstance(self.curve, Curve) and self.curve.file) or self.name

    @property
    def value_size(self) -> int:
        """Returns the number of bytes in an encoded element or point."""
        return self.curve.oracle.group.size if self.curve else self.field.oracle.size

    def description(self) -> dict[str, str]:
        """Returns the keys of the protocol's handshake."""
        field, curve, size = self.field, self.curve, self.field.oracle.size
        keys: dict[str, Any] = {
            "field": field.name,
            "family": field.family,
            "bits": field.bits,
            "bytes": size,
            "degree": field.degree,
            "constant": field.constant if field.family == "extension" else 0,
            "modulus": _hex(field.modulus),
        }
        if field.is_fp2:
            keys["non_residue"] = _hex(field.constant, size // 2)
        if isinstance(curve, Jacobian):
            keys |= {"genus": curve.genus, "f": "".join(_hex(c, size) for c in reversed(curve.f))}
        elif isinstance(curve, KummerSurface):
            for key, point in (("constants", curve.constants), ("base", curve.oracle.base)):
                keys[key] = "".join(_hex(coordinate, size) for coordinate in point)
            keys |= {"genus": 2, "cofactor": _hex(curve.cofactor)}
        elif curve:
            keys |= {key: _hex(getattr(curve, key), size) for key in ("a", "b", "gx", "gy")}
            keys |= {"genus": 1, "cofactor": _hex(curve.cofactor)}
        if curve:
            keys |= {
                "curve": curve.name,
                "form": curve.form,
                "order": _hex(curve.order),
                "point_bytes": self.value_size,
                "scalar_bits": curve.scalar_bits,
                "scalar_bytes": curve.oracle.scalar_size,
            }
        return {key: str(value) for key, value in keys.items()}
