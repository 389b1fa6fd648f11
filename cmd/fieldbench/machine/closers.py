"""Carries out the instruction that closes a stretch, in the worker and in its shadow.

Common branches are done here in the worker's stead, which saves a stop and lets their breakpoints
stay. The rest are single-stepped, and the registers before and after say what they did.
"""

from collections.abc import Callable
from typing import NamedTuple

from iced_x86 import ConditionCode, FlowControl, MemorySizeExt, RflagsBits

from fieldbench.machine.flow import step_for
from fieldbench.machine.instruction import Instruction, part_of
from fieldbench.machine.shadow import MASKS, Shadow
from fieldbench.machine.stretch import UNCHANGED, is_masked_copy, locator, with_addresses
from fieldbench.machine.trace import CannotFollowError
from fieldbench.machine.tracee import AX, CX, DI, DX, FLAGS, GENERAL, PC, SI, SP, Tracee

_CARRY, _PARITY, _ZERO, _SIGN, _DOWNWARDS, _OVERFLOW = 1, 4, 0x40, 0x80, 0x400, 0x800
_FUTEX, _FUTEX_WAKE = 202, 1
# These system calls move none of the worker's data. Each has its number of arguments.
_HARMLESS_CALLS = {
    9: 6,  # mmap
    10: 3,  # mprotect
    11: 2,  # munmap
    12: 1,  # brk
    14: 4,  # rt_sigprocmask
    28: 3,  # madvise
    39: 0,  # getpid
    131: 2,  # sigaltstack
    186: 0,  # gettid
    _FUTEX: 3,  # where it only wakes others
    228: 2,  # clock_gettime
    318: 3,  # getrandom
}
_ARGUMENTS = (DI, SI, DX, GENERAL[10], GENERAL[8], GENERAL[9])


class Closer(NamedTuple):
    carry_out: Callable[[], None]
    emulated: bool  # If so, the worker never executes the instruction itself.


def closer_for(instruction: Instruction, tracee: Tracee, shadow: Shadow) -> Closer:
    raw, name = instruction.raw, instruction.name
    if raw.is_jcc_short_or_near:
        return Closer(_conditional_jump(instruction, tracee, shadow), True)
    if name in ("jmp", "call", "ret") and not (raw.is_jmp_far_indirect or raw.is_call_far_indirect):
        return Closer(_transfer(instruction, tracee, shadow), True)
    if raw.is_string_instruction:
        stepped = _string
    elif is_masked_copy(instruction):
        stepped = _masked_copy
    elif name in ("bsf", "bsr"):
        stepped = _bit_scan
    elif name == "syscall" and tracee.bits == 64:
        stepped = _system_call
    elif raw.flow_control == FlowControl.CONDITIONAL_BRANCH:
        stepped = _counted_jump
    else:
        raise CannotFollowError(f"the tracer cannot follow the instruction {instruction.text()}")
    return Closer(lambda: stepped(instruction, tracee, shadow), False)


def _is_less(flags: int) -> bool:
    return bool(flags & _SIGN) != bool(flags & _OVERFLOW)


# Each condition is followed by its opposite in the order of ConditionCode.
_CONDITIONS: dict[int, Callable[[int], object]] = {
    ConditionCode.O: lambda flags: flags & _OVERFLOW,
    ConditionCode.B: lambda flags: flags & _CARRY,
    ConditionCode.E: lambda flags: flags & _ZERO,
    ConditionCode.BE: lambda flags: flags & (_CARRY | _ZERO),
    ConditionCode.S: lambda flags: flags & _SIGN,
    ConditionCode.P: lambda flags: flags & _PARITY,
    ConditionCode.L: _is_less,
    ConditionCode.LE: lambda flags: flags & _ZERO or _is_less(flags),
}


def _conditional_jump(jump: Instruction, tracee: Tracee, shadow: Shadow) -> Callable[[], None]:
    values, registers, raw = tracee.registers, shadow.registers, jump.raw
    read, code = raw.rflags_read, int(raw.condition_code)
    if_true, if_false = raw.near_branch_target, raw.next_ip
    if code not in _CONDITIONS:
        code, if_true, if_false = code - 1, if_false, if_true
    holds = _CONDITIONS[code]

    def carry_out() -> None:
        if registers[FLAGS] & read:
            shadow.leaks[jump.address, "branch"] = None
        values[PC] = if_true if holds(values[FLAGS]) else if_false

    return carry_out


def _transfer(instruction: Instruction, tracee: Tracee, shadow: Shadow) -> Callable[[], None]:
    """Serves a jump, a call or a return. The target is fixed, in a register or in memory."""
    values, registers, raw = tracee.registers, shadow.registers, instruction.raw
    size, moved, fixed = tracee.bits // 8, raw.stack_pointer_increment, raw.near_branch_target
    return_address = raw.next_ip.to_bytes(size, "little") if instruction.name == "call" else b""
    holder = instruction.operands[0] if instruction.operands else None
    source = next((access for access in instruction.accesses if access.reads), None)
    locate = locator(source, UNCHANGED) if source else None

    def carry_out() -> None:
        target, secret = fixed, 0
        if holder:
            target, secret = values[holder.slot], registers[holder.slot] & holder.mask
        elif source and locate:
            address = locate(values)
            target = int.from_bytes(tracee.read(address, size), "little")
            secret = shadow.load(address, size) | registers[source.base] | registers[source.index]
        if secret:
            shadow.leaks[instruction.address, "branch"] = None
        values[PC] = target
        values[SP] += moved
        if return_address:
            tracee.write(values[SP], return_address)
            shadow.store(values[SP], size, 0)

    return carry_out


def _is_secret(instruction: Instruction, shadow: Shadow) -> bool:
    return any(shadow.registers[slot] & mask for slot, mask in instruction.reads)


def _counted_jump(instruction: Instruction, tracee: Tracee, shadow: Shadow) -> None:
    if _is_secret(instruction, shadow):
        shadow.leaks[instruction.address, "branch"] = None
    tracee.step()


def _bit_scan(instruction: Instruction, tracee: Tracee, shadow: Shadow) -> None:
    """It keeps its destination only if its source is zero."""
    registers = shadow.registers
    with_addresses(instruction, step_for(instruction, shadow), UNCHANGED, shadow)(tracee.registers)
    tracee.step()
    if not (registers[FLAGS] & RflagsBits.ZF or tracee.registers[FLAGS] & _ZERO):
        slot, mask = instruction.writes[0]
        registers[slot] &= ~mask


def _string(instruction: Instruction, tracee: Tracee, shadow: Shadow) -> None:
    raw, values, registers = instruction.raw, tracee.registers, shadow.registers
    kind, size = instruction.name[:4], MemorySizeExt.size(raw.memory_size)
    repeated = raw.has_rep_prefix or raw.has_repne_prefix
    if any(registers[access.base] for access in instruction.accesses):
        shadow.leaks[instruction.address, "address"] = None
    if repeated and registers[CX]:
        shadow.leaks[instruction.address, "branch"] = None
    source, target, count = values[SI], values[DI], values[CX]
    stride = -size if values[FLAGS] & _DOWNWARDS else size
    tracee.run_to(raw.next_ip, keep_breakpoint=False)
    accumulator, compared = (1 << size) - 1, 0
    for _ in range(count - values[CX] if repeated else 1):
        first = registers[AX] & accumulator
        if kind in ("movs", "cmps", "lods"):
            first = shadow.load(source, size)
        if kind in ("movs", "stos"):
            shadow.store(target, size, first)
        elif kind == "lods":
            registers[AX] = registers[AX] & ~accumulator | first
        else:
            compared |= first | shadow.load(target, size)
            registers[FLAGS] &= ~raw.rflags_modified
        source, target = source + stride, target + stride
    if compared:
        registers[FLAGS] |= raw.rflags_modified
        if repeated:
            shadow.leaks[instruction.address, "branch"] = None


def _masked_copy(instruction: Instruction, tracee: Tracee, shadow: Shadow) -> None:
    """Under a public mask only the chosen lanes move, as in the C library's short copies."""
    raw, registers, access = instruction.raw, shadow.registers, instruction.accesses[0]
    mask, vector = part_of(raw.op_mask).slot, next(filter(None, instruction.operands))
    if registers[mask] or registers[access.base] or registers[access.index] or tracee.bits == 32:
        step = step_for(instruction, shadow)
        with_addresses(instruction, step, UNCHANGED, shadow)(tracee.registers)
    else:
        lanes, size = (
            tracee.mask_register(mask - MASKS),
            MemorySizeExt.element_size(raw.memory_size),
        )
        chosen = sum(1 << byte for byte in range(access.size) if lanes >> byte // size & 1)
        address = locator(access, UNCHANGED)(tracee.registers)
        in_memory, in_vector = shadow.load(address, access.size), registers[vector.slot]
        if access.writes:
            shadow.store(address, access.size, in_memory & ~chosen | in_vector & chosen)
        else:
            kept = 0 if raw.zeroing_masking else in_vector & vector.mask & ~chosen
            registers[vector.slot] = kept | in_memory & chosen
    tracee.step()


def _system_call(instruction: Instruction, tracee: Tracee, shadow: Shadow) -> None:
    values, registers = tracee.registers, shadow.registers
    number = values[AX]
    if number == _FUTEX and values[SI] & 0x7F != _FUTEX_WAKE:
        raise CannotFollowError("it waits for another thread")
    if number not in _HARMLESS_CALLS:
        raise CannotFollowError(f"it makes system call {number}, which may move the secret")
    if any(registers[slot] for slot in (AX, *_ARGUMENTS[: _HARMLESS_CALLS[number]])):
        shadow.leaks[instruction.address, "address"] = None  # The kernel acts on the secret.
    tracee.step()
    registers[AX] = registers[CX] = registers[GENERAL[11]] = 0
