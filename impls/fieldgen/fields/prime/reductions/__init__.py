"""Lists the reductions that can serve a modulus, which are recognised from its form alone."""

from itertools import product

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.reductions import fold, rotation, solinas, top_first
from fieldgen.fields.prime.reductions.barrett import Barrett
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.montgomery import (
    HalfWord,
    Montgomery,
    OneWord,
    OneWordByShifts,
)
from fieldgen.fields.prime.reductions.multiples import is_sparse
from fieldgen.spec import UnsupportedError

_BOTH = (False, True)


def _shifts(constant: int) -> tuple[bool, ...]:
    return _BOTH if is_sparse(constant) else (False,)


def _folds(modulus: Modulus) -> list[Reduction]:
    if not fold.applies(modulus):
        return []
    aligned = _BOTH if modulus.bits % modulus.word_bits else (False,)
    options = product(aligned, _shifts(fold.offset(modulus)), _BOTH)
    return [fold.Fold(modulus, *chosen) for chosen in options]


def _top_first(modulus: Modulus, by_rows: bool) -> list[Reduction]:
    if not top_first.applies(modulus):
        return []
    orders = _BOTH if by_rows else (False,)
    found: list[Reduction] = [top_first.TopFirst(modulus, interleaved=order) for order in orders]
    if by_rows and modulus.bits % modulus.word_bits:
        found.append(top_first.TopAhead(modulus, interleaved=True))
    return found


def _solinas(modulus: Modulus) -> list[Reduction]:
    if not solinas.applies(modulus):
        return []
    return [solinas.Solinas(modulus, False, *chosen) for chosen in product(_BOTH, _BOTH)]


def _subtracting(modulus: Modulus) -> list[Reduction]:
    fills_words = modulus.bits % modulus.word_bits == 0
    if not (fills_words and is_sparse(modulus.p)):
        return []
    return [
        Montgomery(modulus, stride, shifts, subtracts=True)
        for stride, shifts in product((1, 2), _BOTH)
        if (modulus.p + 1) % (1 << stride * modulus.word_bits) == 0
    ]


def _montgomery(modulus: Modulus, by_rows: bool) -> list[Reduction]:
    orders = _BOTH if by_rows else (False,)
    if modulus.array:
        return [Montgomery(modulus, interleaved=order) for order in orders]
    if modulus.words == 1:
        half = 2 * modulus.bits <= modulus.word_bits
        found = [(HalfWord if half else OneWord)(modulus), Montgomery(modulus, shifts=True)]
        return found + [OneWordByShifts(modulus)] * OneWordByShifts.applies(modulus)
    jumps = _BOTH if modulus.words > 2 else (False,)
    return [
        Montgomery(modulus, stride, shifts, jump, interleaved=order)
        for order, stride, shifts, jump in product(orders, (1, 2), _shifts(modulus.p), jumps)
        if not (order and jump)
    ] + _subtracting(modulus)


def candidates(name: str | None, modulus: Modulus, by_rows: bool) -> list[Reduction]:
    """Returns the forms of the named reduction, or of all. `by_rows` allows interleaved ones."""
    if name == "montgomery":
        return [Montgomery(modulus)]
    if name == "montgomery-interleaved":
        if not by_rows:
            raise UnsupportedError("montgomery-interleaved needs the schoolbook product")
        return [Montgomery(modulus, interleaved=True)]
    if modulus.array:
        if name:
            raise UnsupportedError(f"{name} needs a modulus that is known at compile time")
        return _montgomery(modulus, by_rows)
    if name == "barrett":
        return [Barrett(modulus)]
    if name == "pseudo-mersenne":
        if found := _folds(modulus):
            return found
        raise UnsupportedError("the prime is not 2^k - c with c of at most about k/2 bits")
    if name == "nist":
        if found := _folds(modulus) if fold.offset(modulus) == 1 else _solinas(modulus):
            return found
        raise UnsupportedError("the prime is neither 2^k - 1 nor a short sum of powers of 2^32")
    special = _folds(modulus) + _top_first(modulus, by_rows) + _solinas(modulus)
    special += [fold.SideBySide(modulus)] if fold.SideBySide.applies(modulus) else []
    special += [rotation.Rotation(modulus)] if rotation.applies(modulus) else []
    return special + _montgomery(modulus, by_rows)
