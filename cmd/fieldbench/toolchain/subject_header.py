"""Writes fieldbench_subject.h, which gives code its field and curve as macros."""

import json
import re
from pathlib import Path

from fieldbench.catalog.subjects import Subject
from fieldbench.toolchain import cache

_FORMS = {
    "weierstrass": "BENCH_WEIERSTRASS",
    "binary": "BENCH_BINARY_CURVE",
    "montgomery": "BENCH_MONTGOMERY",
    "hyperelliptic": "BENCH_HYPERELLIPTIC",
    "kummer": "BENCH_KUMMER",
    "edwards": "BENCH_EDWARDS",
}


def _identifier(name: str) -> str:
    return re.sub("[^A-Z0-9]", "_", name.upper())


def _number(macro: str, digits: str) -> dict[str, object]:
    listed = ", ".join(f"{byte:#04x}" for byte in bytes.fromhex(digits))
    return {f"{macro}_HEX": f'"{digits}"', f"{macro}_BYTES": f"{{{listed}}}"}


def _words(modulus: int, width: int) -> dict[str, object]:
    words = [modulus >> shift & (1 << width) - 1 for shift in range(0, modulus.bit_length(), width)]
    listed = ", ".join(f"UINT{width}_C({word:#x})" for word in words)
    return {f"WORDS{width}": len(words), f"MODULUS_WORDS{width}": f"{{{listed}}}"}


def _macros(subject: Subject) -> dict[str, object]:
    field, keys = subject.field, subject.description()
    # The flag comes first, so that a field called "name" cannot take another macro's place.
    macros: dict[str, object] = {
        f"FIELD_{_identifier(field.name)}": 1,
        "FIELD_NAME": json.dumps(field.name, ensure_ascii=False),
        "FAMILY": f"BENCH_{field.family.upper()}",
        **{key.upper(): keys[key] for key in ("bits", "bytes", "degree")},
        "CONSTANT": f"UINT64_C({keys['constant']})",
        **_number("MODULUS", keys["modulus"]),
        **_words(field.modulus, 64),
        **_words(field.modulus, 32),
    }
    if field.is_fp2:
        macros |= _number("NON_RESIDUE", keys["non_residue"])
    if curve := subject.curve:
        macros[f"CURVE_{_identifier(curve.name)}"] = 1
        macros |= {
            "CURVE_NAME": json.dumps(curve.name, ensure_ascii=False),
            "FORM": _FORMS[curve.form],
        }
        sizes = ("genus", "point_bytes", "scalar_bits", "scalar_bytes")
        macros |= {key.upper(): keys[key] for key in sizes}
        for key in ("a", "b", "gx", "gy", "f", "constants", "base", "order"):
            macros |= _number(f"CURVE_{key.upper()}", keys[key]) if key in keys else {}
    return macros


def subject_header(subject: Subject) -> Path:
    lines = (f"#define BENCH_{name} {value}\n" for name, value in _macros(subject).items())
    return cache.text_file("fieldbench_subject.h", "".join(lines))
