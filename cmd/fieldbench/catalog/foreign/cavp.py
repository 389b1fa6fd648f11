"""Reads the response files of NIST's CAVP: ECDSA key pairs, and the ECC CDH primitive."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fieldbench.catalog.curves import Curve
from fieldbench.catalog.foreign.answers import Answers, Product
from fieldbench.catalog.names import shorten
from fieldbench.errors import InputError
from fieldbench.oracle.curves import Point

_KEY_PAIR = ("d", "Qx", "Qy")
_CDH = ("QCAVSx", "QCAVSy", "dIUT", "QIUTx", "QIUTy", "ZIUT")
_KEYS = {key.lower(): key for key in _KEY_PAIR + _CDH}
# A heading of several words, such as that of the method of key generation, names no curve.
_SECTION = re.compile(r"\[\s*(\w[\w‐-―-]*)\s*(?:,[^\]]*)?\]")
_SETTING = re.compile(r"(\w+)\s*=(.*)")


@dataclass
class _Case:
    line: int
    curve: str
    values: dict[str, str] = field(default_factory=dict)


def is_cavp(text: str) -> bool:
    return re.search(r"(?im)^[^\S\n]*(d|Qx|COUNT|QCAVSx|dIUT)[^\S\n]*=", text) is not None


def read(text: str, path: Path, answers: Answers) -> None:
    found = False
    for case in _cases(text):
        found = True
        try:
            _add(case, answers)
        except InputError as error:
            raise InputError(f"{path}, line {case.line}: {error}") from None
    if not found:
        raise InputError(f"{path}: of CAVP's files, only KeyPair and ECC CDH can be read.")


def _cases(text: str) -> Iterator[_Case]:
    """Yields the cases. A new one starts at COUNT or d, or where a key comes again."""
    curve, case = "", _Case(0, "")
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.partition("#")[0].strip()
        section, setting = _SECTION.fullmatch(line), _SETTING.fullmatch(line)
        word = setting[1].lower() if setting else ""
        if case.values and (section or word in ("count", "d") or _KEYS.get(word) in case.values):
            yield case
            case = _Case(0, "")
        if section:
            curve = section[1]
        elif setting and word in _KEYS:
            case = case if case.values else _Case(number, curve)
            case.values[_KEYS[word]] = setting[2].strip()
    if case.values:
        yield case


def _add(case: _Case, answers: Answers) -> None:
    keys = _CDH if case.values.keys() & set(_CDH) else _KEY_PAIR
    if missing := [key for key in keys if key not in case.values]:
        raise InputError(
            f"the case lacks {', '.join(missing)}. Is the file cut short, or a request (.req)? "
            "Of CAVP's files, only the responses for KeyPair and ECC CDH can be read."
        )
    if not case.curve:
        raise InputError("no curve is named above the case. Add a line such as [P-256].")
    if (curve := answers.curve(case.curve)) is None:
        return
    base, place = curve.oracle.base, f"line {case.line}"
    if keys is _KEY_PAIR:
        answers.add(place, curve, Product(_number(case, "d"), base, _point(case, "Q", curve)))
        return
    d, theirs = _number(case, "dIUT"), _point(case, "QCAVS", curve)
    if len(case.values["ZIUT"]) < 2 * curve.field.oracle.size:
        raise InputError("ZIUT is shorter than an element of the field. Is the file cut short?")
    # The primitive is cofactor Diffie-Hellman: Z is the x of h d Q (SP 800-56A, 5.7.1.2).
    k = d * curve.cofactor
    if curve.cofactor > 1 and curve.oracle.surely_contains(theirs):
        k %= curve.order
    own_key = Product(d, base, _point(case, "QIUT", curve))
    answers.add(place, curve, own_key, Product(k, theirs, (_number(case, "ZIUT"),)))


def _number(case: _Case, key: str) -> int:
    digits = "".join(case.values[key].split()).lower().removeprefix("0x")
    if not re.fullmatch("[0-9a-f]{1,1000}", digits):
        raise InputError(f"{key} is no hexadecimal number: {shorten(case.values[key])!r}.")
    return int(digits, 16)


def _point(case: _Case, name: str, curve: Curve) -> Point:
    point = _number(case, f"{name}x"), _number(case, f"{name}y")
    if not (all(map(curve.field.oracle.contains, point)) and curve.oracle.group.contains(point)):
        raise InputError(f"({name}x, {name}y) is not on {curve.name}. Is the file damaged?")
    return point
