"""Answers one JSON question on standard input, as docs/protocol.md describes for generators."""

import json
import sys
from dataclasses import asdict
from typing import Any

import fieldgen
from fieldgen import spec


def answer(question: dict[str, Any]) -> dict[str, Any]:
    try:
        request = spec.request_of(question)
        if question["variant"] is None:
            return {"presets": [asdict(preset) for preset in fieldgen.presets(request)]}
        return {"source": asdict(fieldgen.source(request, question["variant"]))}
    except spec.UnsupportedError as error:
        return {"unsupported": str(error)}
    except spec.UnknownVariantError as error:
        return {"unknown": str(error)}


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin)), sys.stdout)
