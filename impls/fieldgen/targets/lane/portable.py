"""Prints a lane program as a loop over its lanes, so that any CPU can test it."""

from fieldgen.ir.lane.program import WORD, Instruction, LaneProgram, Value

_LOW, _HIGH, _IFMA = "0xffffffff", "0xffffffff00000000", "0xfffffffffffff"
_EXPRESSIONS = {
    "assume": "{0}",
    "wrap": "{0}",
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "and": "{0} & {1}",
    "xor": "{0} ^ {1}",
    "shl": "{0} << {1}",
    "shr": "{0} >> {1}",
    "mul": f"({{0}} & {_LOW}) * ({{1}} & {_LOW})",
    "add_low": f"{{0}} + ({{1}} * {{2}} & {_IFMA})",
    "add_high": "{0} + (uint64_t)(__extension__(unsigned __int128){1} * {2} >> 52)",
    "add_halves": f"(({{0}} + {{1}}) & {_LOW}) | (({{0}} & {_HIGH}) + ({{1}} & {_HIGH}))",
    "sub_halves": f"(({{0}} - {{1}}) & {_LOW}) | (({{0}} & {_HIGH}) - ({{1}} & {_HIGH}))",
    "low_twice": f"({{0}} & {_LOW}) | {{0}} << 32",
    "high_twice": f"({{0}} & {_HIGH}) | {{0}} >> 32",
    "halves": f"({{0}} & {_LOW}) | ({{1}} & {_HIGH})",
}
# Each mask has ones where {0} is below {1}.
_MASKS = {
    "if_below": "0 - (((~{0} & {1}) | ((~{0} | {1}) & ({0} - {1}))) >> 63)",
    "min_halves": f"(({{0}} & {_LOW}) - ({{1}} & {_LOW})) >> 32"
    f" | ((({{0}} >> 32) - ({{1}} >> 32)) & {_HIGH})",
}


def statements(code: LaneProgram) -> list[str]:
    body = (line for each in code.instructions() for line in _statements(each, code.lanes))
    opening = f"for (size_t lane = 0; lane < {code.lanes}; lane++) {{"
    return [opening, *(f"    {line}" for line in body), "}"]


def _name(value: Value) -> str:
    return f"t{value.number}"


def _statements(instruction: Instruction, lanes: int) -> list[str]:
    op, result, inputs, immediates, array = instruction
    name, names = _name(result), list(map(_name, inputs))
    if op in ("load", "store"):
        place = f"char *){array} + 8 * ({immediates[0] * lanes} + lane)"
        if op == "store":
            return [f"memcpy(({place}, &{names[0]}, 8);"]
        return [f"uint64_t {name};", f"memcpy(&{name}, (const {place}, 8);"]
    if op in _MASKS:
        then, otherwise = names[-2:]
        return [
            f"uint64_t {name} = {_MASKS[op].format(*names)};",
            f'__asm__("" : "+r"({name}));',
            f"{name} = {otherwise} ^ (({then} ^ {otherwise}) & {name});",
        ]
    if op == "constant" and result.low == result.high:
        return [f"const uint64_t {name} = {result.low & WORD:#x};"]
    if op not in _EXPRESSIONS:
        raise NotImplementedError(f"this {op} treats lanes differently, and has no portable form")
    return [f"const uint64_t {name} = {_EXPRESSIONS[op].format(*names, *immediates)};"]
