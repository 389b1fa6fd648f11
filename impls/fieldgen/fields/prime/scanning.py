"""Prime fields column by column on a long accumulator, after Großschädl and Savaş.

With R = 2^(32 n), every function ends alike: it makes u = v + (R - p) for a result v below 2p, and
the carry out of u says whether v was to be reduced.
"""

from collections.abc import Callable, Sequence

from fieldgen.algebra.digits import split
from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.modulus import Modulus
from fieldgen.fields.prime.reductions import solinas
from fieldgen.targets.mips32 import Accumulator, Operand
from fieldgen.targets.render import render

Operands = Sequence[Operand]
Reduction = Callable[[Accumulator, Modulus, Operands], None]

_BITS = 32
_ONES = (1 << _BITS) - 1


def _words(modulus: Modulus, value: int) -> list[int]:
    """Of the value mod R."""
    return split(value % (1 << _BITS * modulus.words), modulus.words, _BITS)


def _sums(acc: Accumulator, *rows: Operands) -> list[str]:
    """The low words of the sum; the accumulator keeps the rest."""
    words = []
    for column in zip(*rows, strict=True):
        acc.add(*column)
        words.append(acc.shift_out())
    return words


def _settle(acc: Accumulator, modulus: Modulus, u: Operands) -> None:
    acc.note("add p back unless that carried")
    mask = acc.word(f"{acc.shift_out()} - 1")
    masked: dict[int, Operand] = {0: 0, _ONES: mask}
    for i, word in enumerate(_words(modulus, modulus.p)):
        if word not in masked:
            masked[word] = acc.word(f"{mask} & {word:#x}u")
        acc.add(u[i], masked[word])
        acc.store("r", i, acc.shift_out())


def _add(acc: Accumulator, modulus: Modulus) -> None:
    a, b = acc.load("a", modulus.words), acc.load("b", modulus.words)
    _settle(acc, modulus, _sums(acc, a, b, _words(modulus, -modulus.p)))


def _sub(acc: Accumulator, modulus: Modulus) -> None:
    a, b = acc.load("a", modulus.words), acc.load("b", modulus.words)
    acc.add(1)
    _settle(acc, modulus, _sums(acc, a, [f"~{word}" for word in b]))


def _product(acc: Accumulator, modulus: Modulus) -> list[str]:
    """Comba's method."""
    n = modulus.words
    a, b, words = acc.load("a", n), acc.load("b", n), []
    for k in range(2 * n):
        for i in range(max(0, k - n + 1), min(k + 1, n)):
            acc.add_product(a[i], b[k - i])
        words.append(acc.shift_out())
    return words


def _square(acc: Accumulator, modulus: Modulus) -> list[str]:
    n = modulus.words
    a, words = acc.load("a", n), []
    for k in range(2 * n):
        for i in range(max(0, k - n + 1), min(k // 2 + 1, n)):
            acc.call("add_product" if 2 * i == k else "add_product_twice", a[i], a[k - i])
        words.append(acc.shift_out())
    return words


def suits_nist(modulus: Modulus) -> bool:
    """The few bits above R, times R - p, must stay well below p."""
    offset = (1 << modulus.bits) - modulus.p
    return solinas.applies(modulus) and offset.bit_length() <= modulus.bits - 8


def nist(acc: Accumulator, modulus: Modulus, t: Operands) -> None:
    """The accumulator only adds, so -x is ~x, and a constant makes up for the 2^32 - 1 too much."""
    n, rows = modulus.words, solinas.residues(modulus.p)
    excess = sum(-c * _ONES << _BITS * j for row in rows for j, c in enumerate(row) if c < 0)
    acc.note("each upper word goes to the columns that it is congruent to")
    low = []
    for j, constant in enumerate(_words(modulus, -excess % modulus.p)):
        acc.add(t[j], constant)
        for word, row in zip(t[n:], rows, strict=True):
            acc.add(*[word if row[j] > 0 else f"~{word}"] * abs(row[j]))
        low.append(acc.shift_out())
    acc.note("fold what overflowed, and add R - p")
    times, u = acc.word(f"{acc.shift_out()} + 1"), []
    for word, offset in zip(low, _words(modulus, -modulus.p), strict=True):
        acc.add(word)
        acc.add_product(times, offset)
        u.append(acc.shift_out())
    _settle(acc, modulus, u)


def _clear_column(acc: Accumulator, p: int) -> str:
    """Adds the multiple q p[0] that makes the low word zero, shifts that out, and gives q."""
    inverse, low = -pow(p, -1, 1 << _BITS) & _ONES, acc.read()
    if inverse == 1:
        acc.add_product(low, p & _ONES)
        acc.drop()
        return low
    acc.drop()  # finding q takes the one multiplier, so the rest is saved and added back
    middle, high = acc.read(), acc.read("high")
    acc.call("set_product", low, inverse)
    quotient = acc.read()
    acc.call("set_product", quotient, p & _ONES)
    acc.add(low)
    acc.drop()
    acc.add(middle)
    acc.call("add_product_twice", 1 << _BITS - 1, high)
    return quotient


def montgomery(acc: Accumulator, modulus: Modulus, t: Operands) -> None:
    """By product scanning."""
    n, p, offset = modulus.words, _words(modulus, modulus.p), _words(modulus, -modulus.p)
    acc.note("add the multiple of p that clears the lower half, and R - p to the upper half")
    quotients: list[str] = []
    u = []
    for k in range(2 * n):
        acc.add(t[k])
        for i in range(max(0, k - n + 1), min(k, n)):
            acc.add_product(quotients[i], p[k - i])
        if k < n:
            quotients.append(_clear_column(acc, modulus.p))
        else:
            acc.add(offset[k - n])
            u.append(acc.shift_out())
    _settle(acc, modulus, u)


def _define(kernels: Kernels, name: str, body: str) -> None:
    kernels.programs.pop(name, None)
    kernels.bodies[name] = body


def _define_rolled(kernels: Kernels, *names: str) -> None:
    modulus = kernels.modulus
    values = {"P": kernels.prefix, "N": modulus.words, "wide_words": modulus.wide_words}
    for name in names:
        body = render("prime/rolled.h.j2", name=name, **values)
        _define(kernels, name, body.rstrip("\n"))


def define_products(kernels: Kernels, reduction: Reduction | None, rolled: bool) -> None:
    """Without a reduction, or if rolled, `mul` and `sqr` are left to call their two halves."""
    modulus = kernels.modulus
    if reduction:
        acc = Accumulator(kernels.prefix)
        wide: list[Operand] = [*acc.load("a", modulus.wide_words), 0]
        reduction(acc, modulus, wide[: 2 * modulus.words])
        _define(kernels, "reduce", acc.body)
    if rolled:
        _define_rolled(kernels, "imul", "isqr")
        return
    for name, product in (("mul", _product), ("sqr", _square)):
        acc = Accumulator(kernels.prefix)
        for i, word in enumerate(product(acc, modulus)):
            if i < modulus.wide_words:
                acc.store("r", i, word)
            else:
                acc.discard(word)
        _define(kernels, f"i{name}", acc.body)
        if reduction:
            acc = Accumulator(kernels.prefix)
            reduction(acc, modulus, product(acc, modulus))
            _define(kernels, name, acc.body)


def define_sums(kernels: Kernels, rolled: bool) -> None:
    if rolled:
        _define_rolled(kernels, "add", "sub")
    elif kernels.target.accumulator and not kernels.modulus.array and kernels.modulus.words > 1:
        for name, write in (("add", _add), ("sub", _sub)):
            write(acc := Accumulator(kernels.prefix), kernels.modulus)
            _define(kernels, name, acc.body)
