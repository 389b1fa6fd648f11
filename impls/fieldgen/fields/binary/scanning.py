"""Binary fields on MIPS32's carry-less multiply-accumulate, after Großschädl and Savaş."""

from fieldgen.fields.binary.context import Context, Part
from fieldgen.targets.mips32 import Accumulator


def product(field: Context) -> Part:
    """Comba's method."""
    if field.rolled:
        return Part(field.render("scan_rolled", name="imul"))
    acc, n = Accumulator(field.prefix), field.words
    a, b = acc.load("a", n), acc.load("b", n)
    for k in range(2 * n):
        for i in range(max(0, k - n + 1), min(k + 1, n)):
            acc.call("add_carryless", a[i], b[k - i])
        acc.store("r", k, acc.shift_out())
    return Part(field.function("imul", "r = ab, column by column.", acc.body))


def square(field: Context) -> Part:
    if field.rolled:
        return Part(field.render("scan_rolled", name="isqr"))
    acc = Accumulator(field.prefix)
    for i, word in enumerate(acc.load("a", field.words)):
        acc.call("set_carryless", word, word)
        for k, half in enumerate([acc.read(), acc.read("high")], 2 * i):
            acc.store("r", k, half)
    return Part(field.function("isqr", "r = a^2, a word at a time.", acc.body))
