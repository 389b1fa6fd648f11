"""Answers one JSON question on standard input, as docs/protocol.md describes for generators."""

import json
import sys
from dataclasses import asdict
from typing import Any

import fieldgen
from fieldgen import spec


def _field(given: dict[str, Any]) -> spec.Field:
    name, modulus = given["name"], given["modulus"]
    if given["family"] == "prime":
        return spec.PrimeField(name, modulus)
    if given["family"] == "binary":
        return spec.BinaryField(name, modulus)
    return spec.ExtensionField(name, modulus, given["degree"], given["constant"])


def answer(question: dict[str, Any]) -> dict[str, Any]:
    machine = question["machine"]
    request = spec.Request(
        _field(question["field"]),
        spec.Curve(**question["curve"]) if question["curve"] else None,
        spec.Machine(**{**machine, "features": frozenset(machine["features"])}),
    )
    try:
        if question["variant"] is None:
            return {"presets": [asdict(preset) for preset in fieldgen.presets(request)]}
        return {"source": asdict(fieldgen.source(request, question["variant"]))}
    except spec.UnsupportedError as error:
        return {"unsupported": str(error)}
    except spec.UnknownVariantError as error:
        return {"unknown": str(error)}


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin)), sys.stdout)
