"""Prints a vector program of one lane as AArch64's NEON and PMULL intrinsics."""

from fieldgen.ir.vector.program import WORD, Instruction, Vector

FEATURE = "pmull"
_SPREAD_TABLE = 0x5554515045444140_1514111005040100


def features_to_use(needs: frozenset[str], present: frozenset[str]) -> frozenset[str]:
    """Returns PMULL, which serves whatever asks for a carry-less multiplier."""
    return frozenset({FEATURE}) if needs else needs


def widest(features: frozenset[str]) -> int:
    return 1


def includes(features: frozenset[str]) -> tuple[str, ...]:
    return ("arm_neon.h",) if features else ()


def cflags(features: frozenset[str]) -> tuple[str, ...]:
    return ("-march=armv8-a+crypto",) if features else ()


def statements(instructions: list[Instruction], features: frozenset[str]) -> list[str]:
    """Returns the C statements. An array points to a struct with a member `w`."""
    names: dict[Vector, str] = {}
    lines = []
    for number, (op, result, inputs, immediates, array) in enumerate(instructions):
        given = [names[vector] if vector.bits else "vdupq_n_u64(0)" for vector in inputs]
        if op == "store":
            lines.append(f"vst1q_u64((uint64_t *){array}->w + {2 * immediates[0]}, {given[0]});")
        elif op == "assume":
            names[result] = given[0]
        elif op == "load":
            name = names[result] = f"{array}{immediates[0]}"
            source = f"(const uint64_t *){array}->w + {2 * immediates[0]}"
            lines.append(f"const uint64x2_t {name} = vld1q_u64({source});")
        else:
            name = names[result] = f"t{number}"
            lines.append(f"const uint64x2_t {name} = {_expression(op, given, immediates)};")
    return lines


def _expression(op: str, given: list[str], immediates: tuple[int, ...]) -> str:
    match op, *immediates:
        case "constant", int(value):
            return _constant(value)
        case ("xor" | "and",):
            return f"{'veorq' if op == 'xor' else 'vandq'}_u64({given[0]}, {given[1]})"
        case "shift", int(count):
            return f"{'vshlq' if count > 0 else 'vshrq'}_n_u64({given[0]}, {abs(count)})"
        case "join", int(low), int(high):
            return _join(given[0], given[1], low, high)
        case "clmul", int(x), int(y):
            return _product(given[0], given[1] if x == y else _swapped(given[1]), x)
        case "nibbles", int(which), int(odd):
            x_bytes = _bytes(given[0])
            index = f"vshrq_n_u8({x_bytes}, 4)" if which else f"vandq_u8({x_bytes}, vdupq_n_u8(15))"
            table = _bytes(_constant(_SPREAD_TABLE << odd))
            return f"vreinterpretq_u64_u8(vqtbl1q_u8({table}, {index}))"
        case "interleave", int(half):
            return f"vreinterpretq_u64_u8(vzip{half + 1}q_u8({', '.join(map(_bytes, given))}))"
    raise NotImplementedError(f"no NEON form of {op}")


def _constant(value: int) -> str:
    return f"vcombine_u64(vcreate_u64({value & WORD:#x}u), vcreate_u64({value >> 64:#x}u))"


def _bytes(x: str) -> str:
    return f"vreinterpretq_u8_u64({x})"


def _swapped(x: str) -> str:
    return f"vextq_u64({x}, {x}, 1)"


def _join(x: str, y: str, low: int, high: int) -> str:
    if low == high:
        return f"vzip{low + 1}q_u64({x}, {y})"
    return f"vextq_u64({x}, {y}, 1)" if low else f"vcopyq_laneq_u64({x}, 1, {y}, 1)"


def _product(x: str, y: str, half: int) -> str:
    """Returns a product by PMULL, which takes both low words, or PMULL2, which takes the high."""
    x, y = (f"vreinterpretq_p64_u64({each})" for each in (x, y))
    if half:
        return f"vreinterpretq_u64_p128(vmull_high_p64({x}, {y}))"
    return f"vreinterpretq_u64_p128(vmull_p64(vgetq_lane_p64({x}, 0), vgetq_lane_p64({y}, 0)))"
