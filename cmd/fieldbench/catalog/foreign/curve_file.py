"""Reads the file of parameters that `--curve` names, whichever format it is in."""

import re
import zlib
from dataclasses import replace
from pathlib import Path

from fieldbench import files
from fieldbench.catalog import curves, names
from fieldbench.catalog.config import Catalog, CurveEntry
from fieldbench.catalog.expression import parse_integer
from fieldbench.catalog.foreign import asn1, json_text, std_curves
from fieldbench.catalog.subjects import AnyCurve
from fieldbench.errors import InputError

MAX_BYTES = 2**24
_DER_TAGS = (b"\x30", b"\x06")  # a sequence, or the identifier of a named curve
_LONGEST_NAME = 64


def read_curve(argument: str, catalog: Catalog) -> AnyCurve:
    """Returns the curve of FILE or FILE:NAME, which from then on the catalog knows by its name.

    Parameters that the catalog has already give that curve, so that its libraries serve it.
    """
    path, wanted = argument, ""
    if ":" in argument and not Path(argument).exists():
        path, _, wanted = argument.rpartition(":")
    data = files.read_bytes(path)
    if not data.strip():
        raise InputError(f"{path} is empty. Expected a curve in PEM, DER or JSON.")
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a curve.")
    text = "" if data.startswith(_DER_TAGS) else files.decode(data, path)
    try:
        curve = _parsed(data, text, wanted, catalog)
        if isinstance(curve, str):
            return _named(curve, catalog)
        if twin := _twin(curve, catalog):
            return twin
        curves.validate(curve)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    curve = replace(curve, name=_free_name(curve, Path(path), catalog), file=argument)
    return catalog.from_files.setdefault(names.fold(curve.name), curve)


def _parsed(data: bytes, text: str, wanted: str, catalog: Catalog) -> curves.Curve | str:
    if json_text.is_json(text):
        return std_curves.curve_of(text, wanted, catalog)
    if wanted:
        raise InputError(f"only a JSON file holds several curves. Leave out :{wanted}.")
    if data.startswith(_DER_TAGS):
        return asn1.curve_of(data, catalog)
    if "-----BEGIN" in text:
        return asn1.curve_of(asn1.unarmour(text), catalog)
    raise InputError(
        "it is not PEM, DER or the JSON of std-curves. A TOML file of curves goes to --config."
    )


def _named(name: str, catalog: Catalog) -> AnyCurve:
    if not catalog.curves.find(name):
        raise InputError(
            f"it only names the curve {names.shorten(name)}, which is not bundled. "
            "Write the parameters out with `openssl ecparam -param_enc explicit`."
        )
    return catalog.curve(name)


def _parameters(curve: curves.Curve) -> tuple[object, ...]:
    numbers = (curve.a, curve.b, curve.gx, curve.gy, curve.order, curve.cofactor)
    return curve.form, curve.field.definition, *numbers


def _twin(curve: curves.Curve, catalog: Catalog) -> curves.Curve | None:
    alike = (
        catalog.curve(entry.name)
        for entry in catalog.curves.entries
        if isinstance(entry.value, CurveEntry)
        and parse_integer(str(entry.value.order)) == curve.order
    )
    for known in (*alike, *catalog.from_files.values()):
        if isinstance(known, curves.Curve) and _parameters(known) == _parameters(curve):
            return known
    return None


def _free_name(curve: curves.Curve, path: Path, catalog: Catalog) -> str:
    """Returns the curve's own name or the file's, with a checksum if another curve has it."""
    words = re.findall(r"\w[\w.+-]*", curve.name or path.stem, re.ASCII)
    name = "-".join(words)[:_LONGEST_NAME] or "curve"
    if catalog.curves.find(name) or names.fold(name) in catalog.from_files:
        return f"{name}-{zlib.crc32(repr(_parameters(curve)).encode()):08x}"
    return name
