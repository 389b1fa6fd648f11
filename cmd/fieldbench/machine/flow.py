"""Turns an instruction into a step that carries secrecy from what it reads to what it writes.

By default all that an instruction writes is secret if anything that it reads is, which is safe for
any instruction. Copies and bitwise logic are followed byte by byte, so that a secret may lie next
to a pointer, and idioms that make a constant out of a secret give a public one.
"""

import re
from collections.abc import Callable, Sequence

from fieldbench.machine.instruction import Access, Instruction, Part
from fieldbench.machine.shadow import VECTORS, X87, Shadow
from fieldbench.machine.trace import CannotFollowError
from fieldbench.machine.tracee import FLAGS, SP, ZERO

Step = Callable[[Sequence[int]], None]  # It takes the address of each access.

WHOLE_COPY = re.compile(r"v?(movdq[au]\d*|mov[au]p[sd]|movntdqa?|movntp[sd]|lddqu)")

_BYTEWISE = re.compile(
    rf"{WHOLE_COPY.pattern}|mov|movzx|movnti|push|pop|v?mov[dq]|kmov[bwdq]"
    r"|and|or|xor|not|test|v?p(and|andn|or|xor)[dq]?|v?(and|andn|or|xor)p[sd]"
)
_NARROW_COPY = re.compile(r"(?:v?mov|kmov)([bwdq])")
_WIDTHS = {"b": 1, "w": 2, "d": 4, "q": 8}
# With the same register twice, these do not depend on it. The tables know that of xor and sub.
_CANCELLING = re.compile(r"sbb|cmp|andn|v?pcmp(eq|gt)[bwdq]|v?pandn[dq]?|k(xnor|xor|andn)[bwdq]")
_DIVIDING = re.compile(r"i?div|v?(div|sqrt)[ps][sdh]|fi?divr?p?|fsqrt|fprem1?")


def step_for(instruction: Instruction, shadow: Shadow) -> Step:
    name, raw = instruction.name, instruction.raw
    if name == "vzeroupper":
        return _clearing_upper_halves(shadow)
    if raw.is_vsib:
        return _gathering(instruction, shadow)
    if _is_opaque(instruction):
        raise CannotFollowError(f"the tracer cannot follow the instruction {instruction.text()}")
    if name in ("stmxcsr", "vstmxcsr"):  # Any floating-point result may have set its flags.
        return lambda at: shadow.store(at[0], 4, 1)
    if name == "xchg" and all(instruction.operands) and not _has_odd_register(instruction):
        return _exchanging(instruction, shadow)
    plain = not (raw.op_mask or raw.is_broadcast or _has_odd_register(instruction))
    if plain and _BYTEWISE.fullmatch(name):
        return _bytewise(instruction, shadow)
    return _mixing(instruction, shadow)


def _is_opaque(instruction: Instruction) -> bool:
    """Returns whether it uses memory or registers that its operands do not show."""
    name, accesses = instruction.name, instruction.accesses
    far_bit = name in ("bt", "btc", "btr", "bts") and accesses and instruction.operands[1]
    return bool(
        name in ("invalid", "xlatb")
        or far_bit
        or instruction.raw.is_save_restore_instruction
        or any(access.size == 0 for access in accesses)
    )


def _has_odd_register(instruction: Instruction) -> bool:
    return any(part.slot in (X87, ZERO) or part.mask == 2 for part in instruction.operands if part)


def _sources(instruction: Instruction) -> tuple[Part, ...]:
    name, operands, constant = instruction.name, instruction.operands, instruction.constant
    if not instruction.raw.op_mask:
        if _CANCELLING.fullmatch(name) and operands[-1] and operands[-1] == operands[-2]:
            return tuple(part for part in instruction.reads if part.slot in (FLAGS, X87))
        if name.startswith("vpternlog") and constant in (0, 0xFF):
            return ()
    return instruction.reads


def _targets(instruction: Instruction, parts: Sequence[Part]) -> list[Part]:
    """Leaves out a stack pointer that only moves by a fixed amount."""
    moved = instruction.raw.stack_pointer_increment or instruction.name == "leave"
    return [part for part in parts if part.slot != SP or not moved]


def _numbered(
    accesses: Sequence[Access], wanted: Callable[[Access], bool]
) -> list[tuple[int, int]]:
    return [(number, access.size) for number, access in enumerate(accesses) if wanted(access)]


def _mixing(instruction: Instruction, shadow: Shadow) -> Step:
    registers, load, store = shadow.registers, shadow.load, shadow.store
    sources, targets = _sources(instruction), _targets(instruction, instruction.writes)
    cleared = [(slot, ~mask) for slot, mask in _targets(instruction, instruction.replaces)]
    loads = _numbered(instruction.accesses, lambda access: access.reads)
    stores = _numbered(instruction.accesses, lambda access: access.writes)
    sure_stores = _numbered(instruction.accesses, lambda access: access.surely)
    divides = bool(_DIVIDING.fullmatch(instruction.name))

    def step(at: Sequence[int]) -> None:
        for slot, mask in sources:
            if secret := registers[slot] & mask:
                break
        else:
            secret = 0
            for number, size in loads:
                secret |= load(at[number], size)
        if secret:
            for slot, mask in targets:
                registers[slot] |= mask
            for number, size in stores:
                store(at[number], size, -1)
            if divides:
                shadow.leaks[instruction.address, "division"] = None
        else:
            for slot, kept in cleared:
                registers[slot] &= kept
            for number, size in sure_stores:
                store(at[number], size, 0)

    return step


def _bytes_that_count(instruction: Instruction) -> int:
    """Returns the bytes of the result that depend on the same byte of an operand."""
    name, constant = instruction.name, instruction.constant
    sizes = [part.mask.bit_length() for part in instruction.operands if part]
    sizes += [access.size for access in instruction.accesses]
    if narrow := _NARROW_COPY.fullmatch(name):
        sizes.append(_WIDTHS[narrow[1]])
    absorbing = {"and": 0, "test": 0, "or": 0xFF}.get(name)
    if constant is None or absorbing is None:
        return (1 << min(sizes)) - 1
    return sum(1 << i for i in range(min(sizes)) if constant >> 8 * i & 0xFF != absorbing)


def _bytewise(instruction: Instruction, shadow: Shadow) -> Step:
    registers, load, store = shadow.registers, shadow.load, shadow.store
    sources = [slot for slot, _ in instruction.read_operands]
    loads = _numbered(instruction.accesses, lambda access: access.reads)
    stores = _numbered(instruction.accesses, lambda access: access.writes)
    counting = _bytes_that_count(instruction)
    replaced = _targets(instruction, instruction.replaces)
    targets = [(slot, ~mask) for slot, mask in replaced if slot != FLAGS]
    flags = instruction.raw.rflags_written
    other_flags = ~instruction.raw.rflags_modified

    def step(at: Sequence[int]) -> None:
        secret = 0
        for slot in sources:
            secret |= registers[slot]
        for number, size in loads:
            secret |= load(at[number], size)
        secret &= counting
        for slot, kept in targets:
            registers[slot] = registers[slot] & kept | secret
        for number, size in stores:
            store(at[number], size, secret)
        if flags or other_flags != -1:
            registers[FLAGS] = registers[FLAGS] & other_flags | (flags if secret else 0)

    return step


def _exchanging(instruction: Instruction, shadow: Shadow) -> Step:
    registers = shadow.registers
    (first, mask), (second, _) = filter(None, instruction.operands)

    def step(_: Sequence[int]) -> None:
        differing = (registers[first] ^ registers[second]) & mask
        registers[first] ^= differing
        registers[second] ^= differing

    return step


def _clearing_upper_halves(shadow: Shadow) -> Step:
    def step(_: Sequence[int]) -> None:
        for slot in range(VECTORS, VECTORS + 16):
            shadow.registers[slot] &= 0xFFFF

    return step


def _gathering(instruction: Instruction, shadow: Shadow) -> Step:
    """The lanes' addresses are not known, so all that is gathered counts as secret."""
    registers, access, operands = shadow.registers, instruction.accesses[0], instruction.operands
    data = operands[0] if access.reads else operands[-1]
    choosing = [part for part in instruction.reads if part != data or part.slot == access.index]

    def step(_: Sequence[int]) -> None:
        if any(registers[slot] & mask for slot, mask in choosing):
            shadow.leaks[instruction.address, "address"] = None
        elif data and access.writes and registers[data.slot] & data.mask:
            raise CannotFollowError(f"it scatters a secret, in {instruction.text()}")
        if data and access.reads:
            registers[data.slot] |= data.mask

    return step
