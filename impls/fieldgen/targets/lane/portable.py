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
    "mul_halves": f"({{0}} * {{1}} & {_LOW}) | ({{0}} & {_HIGH}) * ({{1}} >> 32)",
    "high_twice": f"({{0}} & {_HIGH}) | {{0}} >> 32",
    "halves": f"({{0}} & {_LOW}) | ({{1}} & {_HIGH})",
}
# Each mask has ones where {0} is below {1}.
_MASKS = {
    "if_below": "0 - (((~{0} & {1}) | ((~{0} | {1}) & ({0} - {1}))) >> 63)",
    "min_halves": f"(({{0}} & {_LOW}) - ({{1}} & {_LOW})) >> 32"
    f" | ((({{0}} >> 32) - ({{1}} >> 32)) & {_HIGH})",
}
_ACROSS = ("permute", "shuffle", "blend", "permute_by", "add_where", "sub_where")


def statements(code: LaneProgram) -> list[str]:
    if any(map(_treats_lanes_differently, code.instructions())):
        return [line for each in code.instructions() for line in _on_arrays(each, code.lanes)]
    body = (line for each in code.instructions() for line in _statements(each, code.lanes))
    opening = f"for (size_t lane = 0; lane < {code.lanes}; lane++) {{"
    return [opening, *(f"    {line}" for line in body), "}"]


def _name(value: Value) -> str:
    return f"t{value.number}"


def _treats_lanes_differently(instruction: Instruction) -> bool:
    op, result = instruction.op, instruction.result
    return op in _ACROSS or (op == "constant" and result.low != result.high)


def _on_arrays(instruction: Instruction, lanes: int) -> list[str]:
    """Returns statements that do one instruction in all lanes. Each value is an array."""
    op, result = instruction.op, instruction.result
    if _treats_lanes_differently(instruction):
        each = ", ".join(_in_lane(instruction, lane) for lane in range(lanes))
        return [f"const uint64_t v{result.number}[{lanes}] = {{{each}}};"]
    given = dict.fromkeys(instruction.inputs)
    body = [f"const uint64_t {_name(value)} = v{value.number}[lane];" for value in given]
    body += _statements(instruction, lanes)
    if op != "store":
        body.append(f"v{result.number}[lane] = {_name(result)};")
    loop = f"for (size_t lane = 0; lane < {lanes}; lane++) {{ {' '.join(body)} }}"
    return [loop] if op == "store" else [f"uint64_t v{result.number}[{lanes}];", loop]


def _in_lane(instruction: Instruction, lane: int) -> str:
    """Returns the expression for one lane of an instruction that treats lanes differently."""
    op, _, inputs, immediates, _ = instruction
    arrays = [f"v{value.number}" for value in inputs]
    own = [f"{array}[{lane}]" for array in arrays]
    match op:
        case "constant":
            return f"{immediates[lane] & WORD:#x}"
        case "permute" | "shuffle":
            return f"{arrays[immediates[lane] // 4]}[{immediates[lane] % 4}]"
        case "blend":
            return own[immediates[lane]]
        case "permute_by":
            # The index may be secret, so every lane is read, and all but one are masked.
            mask = "__extension__({{ uint64_t m = 0 - ((({} ^ {}) - 1) >> 63); {}; m; }})"
            masks = (mask.format(own[1], i, '__asm__("" : "+r"(m))') for i in range(4))
            return " | ".join(f"({arrays[0]}[{i}] & {each})" for i, each in enumerate(masks))
    return _EXPRESSIONS[op[:3]].format(*own) if immediates[lane] else own[2]


def _statements(instruction: Instruction, lanes: int) -> list[str]:
    op, result, inputs, immediates, array = instruction
    name, names = _name(result), list(map(_name, inputs))
    if op in ("load", "store"):
        place = f"char *){array} + 8 * ({immediates[0] * lanes} + lane)"
        if op == "store":
            return [f"memcpy(({place}, &{names[0]}, 8);"]
        return [f"uint64_t {name};", f"memcpy(&{name}, (const {place}, 8);"]
    if op == "flag":
        return [f"const uint64_t {name} = (uint64_t){array} >> lane & 1;"]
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
