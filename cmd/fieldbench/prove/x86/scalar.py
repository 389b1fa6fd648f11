"""Models the instructions that compute in general registers."""

from functools import partial

from iced_x86 import ConditionCode, Register

from fieldbench.prove.graph import Graph, Word, constant, extended, inverted
from fieldbench.prove.verdict import HERE, OpenError
from fieldbench.prove.x86.state import CF, OF, SF, ZF, Flag, Model, State

_ACCUMULATORS = {32: (Register.EAX, Register.EDX), 64: (Register.RAX, Register.RDX)}
_CONDITIONS = "o no b ae e ne be a s ns l ge le g".split()  # noqa: SIM905


def condition(s: State) -> int:
    """Returns the bit that says whether the instruction's condition holds."""
    graph, code = s.graph, int(s.raw.condition_code)
    negated = (code - ConditionCode.O) % 2  # Each condition is followed by its opposite.
    code -= negated
    if code in (ConditionCode.L, ConditionCode.LE):
        holds = graph.bitwise("xor", (s.flag(SF),), (s.flag(OF),))
    elif code == ConditionCode.P:
        raise OpenError(f"the parity flag at {HERE} is not modelled")
    else:
        flags: dict[int, int] = {ConditionCode.O: OF, ConditionCode.E: ZF, ConditionCode.S: SF}
        holds = (s.flag(flags.get(code, CF)),)
    if code in (ConditionCode.BE, ConditionCode.LE):
        holds = graph.or_(holds, (s.flag(ZF),))
    return holds[0] ^ negated


def signed(word: Word, factor: int = 1) -> list[tuple[Word, int]]:
    """Returns the terms of a sum that make the word's value in two's complement."""
    return [(word[:-1], factor), (word[-1:], -factor << len(word) - 1)]


def _result_flags(graph: Graph, result: Word) -> dict[int, Flag | int]:
    return {SF: result[-1], ZF: partial(graph.is_zero, result)}


def _added(s: State, x: Word, y: Word, sign: int, carry: int = 0) -> Word:
    """Returns x + y + carry or x - y - carry, and sets the flags."""
    graph, width = s.graph, len(x)
    total = graph.sum([(x, 1), (y, sign), ((carry,), sign)], width + 1)

    def overflow() -> int:
        exact = graph.sum([*signed(x), *signed(y, sign), ((carry,), sign)], width + 1)
        return graph.bitwise("xor", (total[-2],), (exact[-1],))[0]

    s.set_flags({CF: total[-1], OF: overflow, **_result_flags(graph, total[:-1])})
    return total[:-1]


def _add(sign: int, carries: bool, s: State) -> None:
    s.set(0, _added(s, s.get(0), s.get(1), sign, s.flag(CF) if carries else 0))


def _compare(s: State) -> None:
    _added(s, s.get(0), s.get(1), -1)


def _step(sign: int, s: State) -> None:
    carry = s.flag(CF)
    s.set(0, _added(s, s.get(0), constant(1, s.width(0)), sign))
    s.flags[CF] = carry.__int__


def _add_through(flag: int, s: State) -> None:
    total = s.graph.sum([(s.get(0), 1), (s.get(1), 1), ((s.flag(flag),), 1)], s.width(0) + 1)
    s.set(0, total[:-1])
    s.set_flags({flag: total[-1]})


def logic(graph: Graph, name: str, x: Word, y: Word) -> Word:
    if name == "or":
        return graph.or_(x, y)
    return graph.bitwise("xor" if name == "xor" else "and", inverted(x) if name == "andn" else x, y)


def _logic(name: str, s: State) -> None:
    last = s.raw.op_count - 1
    result = logic(s.graph, name, s.get(last - 1), s.get(last))
    if name != "test":
        s.set(0, result)
    s.set_flags({CF: 0, OF: 0, **_result_flags(s.graph, result)})


def _count(s: State) -> int:
    if (width := s.width(0)) == 16:
        raise OpenError(f"the shift of 16 bits at {HERE} is not modelled")
    return s.number(s.get(s.raw.op_count - 1, 8)[: 6 if width == 64 else 5], "a shift's count")


def shifted(word: Word, kind: str, count: int) -> Word:
    width = len(word)
    if kind == "shl":
        return ((0,) * min(count, width) + word)[:width]
    if kind in ("shr", "sar"):
        return (word + (word[-1] if kind == "sar" else 0,) * width)[min(count, width) :][:width]
    count = (count if kind == "ror" else -count) % width
    return word[count:] + word[:count]


def _shift(kind: str, s: State) -> None:
    word, count = s.get(0), _count(s)
    result = shifted(word, kind[:3], count)
    if kind == "shld":
        result = shifted(s.get(1) + word, "shl", count)[len(word) :]
    elif kind == "shrd":
        result = shifted(word + s.get(1), "shr", count)[: len(word)]
    s.set(0, result)
    if count and kind in ("rol", "ror"):
        s.set_flags({CF: result[0 if kind == "rol" else -1]})
    elif count:
        flags = _result_flags(s.graph, result)
        if count < len(word):
            flags[CF] = word[-count if kind.startswith("shl") else count - 1]
        s.set_flags(flags)


def _shift_without_flags(kind: str, s: State) -> None:
    s.set(0, shifted(s.get(1), kind, _count(s)))


def _halves(s: State) -> tuple[int, int]:
    if s.width(0) not in _ACCUMULATORS:
        raise OpenError(f"the short product at {HERE} is not modelled")
    return _ACCUMULATORS[s.width(0)]


def _mul(is_signed: bool, s: State) -> None:
    (low, high), width = _halves(s), s.width(0)
    x, y = (extended(w, width << is_signed, True) for w in (s.register(low), s.get(0)))
    product = s.graph.product(x, y, 2 * width)
    s.set_register(low, product[:width])
    s.set_register(high, product[width:])
    s.set_flags({})


def _imul(s: State) -> None:
    if (last := s.raw.op_count - 1) == 0:
        _mul(True, s)
    else:
        s.set(0, s.graph.product(s.get(last - 1), s.get(last), s.width(0)))
        s.set_flags({})


def _mulx(s: State) -> None:
    width = s.width(0)
    product = s.graph.product(s.register(_halves(s)[1]), s.get(2), 2 * width)
    s.set(1, product[:width])
    s.set(0, product[width:])  # With one register for both halves, this one stays.


def _bit_test(change: str, s: State) -> None:
    word = s.get(0)
    if s.is_memory(0) and s.raw.op_register(1) != Register.NONE:
        raise OpenError(f"the bit string at {HERE} is not modelled")
    at = s.number(s.get(1, 8), "a bit's number") % len(word)
    if change:
        new = {"r": 0, "s": 1, "c": word[at] ^ 1}[change]
        s.set(0, (*word[:at], new, *word[at + 1 :]))
    s.set_flags({CF: word[at]})


def _bzhi(s: State) -> None:
    s.set(0, extended(s.get(1)[: s.number(s.get(2)[:8], "a mask's length")] or (0,), s.width(0)))
    s.set_flags({})


def _bextr(s: State) -> None:
    length, start = divmod(s.number(s.get(2)[:16], "a field's place"), 256)
    s.set(0, extended(s.get(1)[start : start + length] or (0,), s.width(0)))
    s.set_flags({})


def _deposit(s: State) -> None:
    source, mask = iter(s.get(1)), s.get(2)
    s.number(mask, "a mask")
    s.set(0, tuple(next(source) if bit else 0 for bit in mask))


def _exchange(s: State) -> None:
    first, second = s.get(0), s.get(1)
    s.set(0, second)  # If one operand is in memory, it is this one.
    s.set(1, first)


def _spread_sign(source: int, target: int, s: State) -> None:
    word = s.register(source)
    s.set_register(target, word[-1:] * len(word))


MODELS: dict[str, Model] = {
    **dict.fromkeys(("mov", "movzx"), lambda s: s.set(0, extended(s.get(1), s.width(0)))),
    **dict.fromkeys(("movsx", "movsxd"), lambda s: s.set(0, extended(s.get(1), s.width(0), True))),
    "cdqe": lambda s: s.set_register(Register.RAX, extended(s.register(Register.EAX), 64, True)),
    "cdq": partial(_spread_sign, Register.EAX, Register.EDX),
    "cqo": partial(_spread_sign, Register.RAX, Register.RDX),
    "xchg": _exchange,
    "lea": lambda s: s.set(0, s.effective_address()[: s.width(0)]),
    "add": partial(_add, 1, False),
    "adc": partial(_add, 1, True),
    "sub": partial(_add, -1, False),
    "sbb": partial(_add, -1, True),
    "cmp": _compare,
    "inc": partial(_step, 1),
    "dec": partial(_step, -1),
    "neg": lambda s: s.set(0, _added(s, constant(0, s.width(0)), s.get(0), -1)),
    "adcx": partial(_add_through, CF),
    "adox": partial(_add_through, OF),
    "not": lambda s: s.set(0, inverted(s.get(0))),
    **{name: partial(_logic, name) for name in ("and", "andn", "or", "xor", "test")},
    **{k: partial(_shift, k) for k in ("shl", "shr", "sar", "rol", "ror", "shld", "shrd")},
    **{f"{k}x": partial(_shift_without_flags, k) for k in ("shl", "shr", "sar", "ror")},
    "mul": partial(_mul, False),
    "imul": _imul,
    "mulx": _mulx,
    **{f"bt{change}": partial(_bit_test, change) for change in ("", "r", "s", "c")},
    "bzhi": _bzhi,
    "bextr": _bextr,
    "pdep": _deposit,
    "clc": lambda s: s.set_flags({CF: 0}),
    "stc": lambda s: s.set_flags({CF: 1}),
    "cmc": lambda s: s.set_flags({CF: s.flag(CF) ^ 1}),
    **dict.fromkeys(
        (f"set{name}" for name in _CONDITIONS), lambda s: s.set(0, extended((condition(s),), 8))
    ),
    **dict.fromkeys(
        (f"cmov{name}" for name in _CONDITIONS),
        lambda s: s.set(0, s.graph.select(condition(s), s.get(1), s.get(0))),
    ),
}
