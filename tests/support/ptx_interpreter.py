"""Runs the asm statements of a printed CUDA header, by the rules of NVIDIA's PTX manual.

It reads only the text, and shares nothing with the generator.
"""

import re

ONES = 0xFFFFFFFF
_BINARY = {
    "and.b32": lambda a, b: a & b,
    "or.b32": lambda a, b: a | b,
    "xor.b32": lambda a, b: a ^ b,
    "shl.b32": lambda a, b: a << b & ONES,
    "shr.u32": lambda a, b: a >> b,
    "mul.lo.u32": lambda a, b: a * b & ONES,
    "mul.hi.u32": lambda a, b: a * b >> 32,
    "mul.wide.u32": lambda a, b: a * b,
    "setp.ne.u32": lambda a, b: a != b,
    "mov.u32": lambda a: a,
    "neg.s32": lambda a: -a & ONES,
    "selp.b32": lambda a, b, chosen: a if chosen else b,
    "shf.r.wrap.b32": lambda low, high, count: (high << 32 | low) >> count % 32 & ONES,
}
_WITH_CARRY = re.compile(r"(add|sub|mad)(c?)(?:\.(lo|hi))?(\.cc)?\.u32")
_OPERAND = re.compile(r'"(=?)r"\((?:\(uint32_t\)\()?(\w+)(?:->w)?(?:\[(\d+)\])?\)')


class Statement:
    """One asm statement. Its operands are words of named numbers."""

    def __init__(self, text):
        quoted = re.findall(r'^\s*"(.*);\\n"$', text, re.MULTILINE)
        self.lines = [line.split(" ", 1) for line in quoted if not line.startswith(".reg")]
        self.operands = [(bool(o), name, int(i or 0)) for o, name, i in _OPERAND.findall(text)]
        assert self.lines and text.count('"r"') + text.count('"=r"') == len(self.operands)

    def __call__(self, **numbers):
        """Returns the number that is written. Nothing may be read before it is set."""
        registers = {
            f"%{at}": numbers[name] >> 32 * index & ONES
            for at, (is_output, name, index) in enumerate(self.operands)
            if not is_output
        }
        flag = {}
        for name, operands in self.lines:
            if name == "mov.b64":
                low, high, wide = re.findall(r"\w+", operands)
                registers[high], registers[low] = divmod(registers[wide], 1 << 32)
                continue
            result, *sources = operands.split(", ")
            args = [int(s, 0) if s[0].isdigit() else registers[s] for s in sources]
            carrying = _WITH_CARRY.fullmatch(name)
            registers[result] = _carry(carrying, args, flag) if carrying else _BINARY[name](*args)
        outputs = [
            (at, index) for at, (is_output, _, index) in enumerate(self.operands) if is_output
        ]
        return sum(registers[f"%{at}"] << 32 * index for at, index in outputs)


def _carry(parts, args, flag):
    """Hardware holds a borrow inverted, so a carry may not be read as a borrow, nor the reverse."""
    kind, takes, half, gives = parts.groups()
    meaning = "borrow" if kind == "sub" else "carry"
    incoming = flag[meaning] if takes else 0
    if kind == "mad":
        args = [_BINARY[f"mul.{half}.u32"](*args[:2]), args[2]]
    total = args[0] - args[1] - incoming if kind == "sub" else args[0] + args[1] + incoming
    if gives:
        flag.clear()
        flag[meaning] = int(not 0 <= total <= ONES)
    return total & ONES


def function(header, name):
    """Returns the statement that is the body of a function of the header."""
    return Statement(re.search(rf" {name}\([^)]*\)\n{{\n(.*?)\n}}\n", header, re.DOTALL)[1])
