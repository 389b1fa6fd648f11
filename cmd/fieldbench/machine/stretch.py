"""Cuts code into stretches, each of which the worker runs at full speed between two stops.

A stretch has no branch, and each of its addresses follows from the registers at its start. So one
reading of the registers is enough to follow a secret through all of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from iced_x86 import FlowControl, Register

from fieldbench.machine.flow import WHOLE_COPY, Step, step_for
from fieldbench.machine.instruction import LONGEST, Access, Instruction, decode, part_of
from fieldbench.machine.shadow import VECTORS, Shadow
from fieldbench.machine.tracee import GENERAL, SP, ZERO, Tracee

_INCREMENTS = {"add": 1, "sub": -1, "inc": 1, "dec": -1}

# For each general register that is known: a register at the stretch's start, and what to add to it.
Origins = dict[int, tuple[int, int]]
UNCHANGED: Origins = {slot: (slot, 0) for slot in (*GENERAL, ZERO)}


@dataclass(eq=False)
class Stretch:
    instructions: list[Instruction]
    steps: list[Step]  # Each takes the registers at the start.
    end: int  # the address after the last of them
    closer: Instruction | None  # what stands there, if it needs the tracer's own attention


def closes_stretch(instruction: Instruction) -> bool:
    """Returns whether it branches, or its effect depends on values that addresses do not show."""
    raw = instruction.raw
    return (
        raw.flow_control != FlowControl.NEXT
        or raw.is_string_instruction
        or instruction.name in ("bsf", "bsr")
        or is_masked_copy(instruction)
    )


def is_masked_copy(instruction: Instruction) -> bool:
    copies = instruction.accesses and WHOLE_COPY.fullmatch(instruction.name)
    return bool(instruction.raw.op_mask and copies)


class Cutter:
    """Remembers instructions by their bytes, so that it serves many calls of one worker."""

    def __init__(self, tracee: Tracee, shadow: Shadow) -> None:
        self._tracee, self._shadow = tracee, shadow
        self._known: dict[tuple[int, bytes], tuple[Instruction, Step | None]] = {}

    def _at(self, address: int) -> tuple[Instruction, Step | None]:
        key = address, self._tracee.code(address, LONGEST)
        if key not in self._known:
            instruction = decode(key[1], address, self._tracee.bits)
            closes = closes_stretch(instruction) and instruction.name != "invalid"
            self._known[key] = instruction, None if closes else step_for(instruction, self._shadow)
        return self._known[key]

    def stretch_from(self, address: int) -> Stretch:
        stretch, origins = Stretch([], [], address, None), dict(UNCHANGED)
        while True:
            instruction, step = self._at(stretch.end)
            if step is None:
                stretch.closer = instruction
                return stretch
            if not instruction.raw.is_vsib:
                if any(
                    a.base not in origins or a.index not in origins for a in instruction.accesses
                ):
                    return stretch
                step = with_addresses(instruction, step, origins, self._shadow)
            stretch.instructions.append(instruction)
            stretch.steps.append(step)
            stretch.end = instruction.raw.next_ip
            _advance(origins, instruction, self._tracee.bits)


def locator(access: Access, origins: Origins) -> Callable[[Sequence[int]], int]:
    """Returns a function from the registers at the stretch's start to the access's address."""
    (base, to_base), (index, to_index) = origins[access.base], origins[access.index]
    segment, scale, mask = access.segment, access.scale, access.address_mask
    offset = access.displacement + to_base + to_index * scale
    if index == segment == ZERO:
        return lambda values: values[base] + offset & mask
    return lambda values: values[segment] + values[base] + values[index] * scale + offset & mask


def with_addresses(instruction: Instruction, step: Step, origins: Origins, shadow: Shadow) -> Step:
    """Returns a step that takes registers for addresses, and reports an address that is secret."""
    if not (accesses := instruction.accesses):
        return step
    registers, locators = shadow.registers, [locator(access, origins) for access in accesses]
    addressing = {slot for access in accesses for slot in (access.base, access.index)}

    def general(values: Sequence[int]) -> None:
        secret = any(registers[slot] for slot in addressing)
        at = [locate(values) for locate in locators]
        step(at)
        if secret:  # Whatever was chosen by a secret is one too.
            shadow.leaks[instruction.address, "address"] = None
            for slot, mask in instruction.writes:
                registers[slot] |= mask if slot != SP else 0
            for access, address in zip(accesses, at, strict=True):
                if access.writes:
                    shadow.store(address, access.size, -1)

    base, index, locate_only = accesses[0].base, accesses[0].index, locators[0]

    def single(values: Sequence[int]) -> None:
        if registers[base] or registers[index]:
            general(values)
        else:
            step((locate_only(values),))

    return single if len(accesses) == 1 else general


def _advance(origins: Origins, instruction: Instruction, bits: int) -> None:
    """Updates the origins to those after the instruction."""
    written = [slot for slot, _ in instruction.writes if slot < VECTORS and slot in UNCHANGED]
    if not written:
        return
    target = instruction.operands[0] if instruction.operands else None
    result, stack = _result(origins, instruction, bits), origins.get(SP)
    for slot in written:
        origins.pop(slot, None)
    pops_itself = instruction.name == "pop" and target and target.slot == SP
    if stack and (moved := instruction.raw.stack_pointer_increment) and not pops_itself:
        origins[SP] = stack[0], stack[1] + moved
    if result and target:
        origins[target.slot] = result


def _result(origins: Origins, instruction: Instruction, bits: int) -> tuple[int, int] | None:
    """Returns the origin of the first operand afterwards, if it is plain pointer arithmetic."""
    name, raw = instruction.name, instruction.raw
    if name not in ("mov", "lea", *_INCREMENTS) or not (target := instruction.operands[0]):
        return None
    size, constant = target.mask.bit_length(), instruction.constant
    if name == "mov" and constant is not None and size >= 4:
        return ZERO, constant & (1 << 8 * size) - 1
    if size != bits // 8:
        return None
    if name == "mov":
        source = instruction.operands[1]
        return origins.get(source.slot) if source and source.mask else None
    if name == "lea":
        base = part_of(raw.memory_base)
        if raw.memory_index != Register.NONE or base.mask not in (0, target.mask):
            return None
        origin, offset = origins.get(base.slot), raw.memory_displacement
    elif name in ("add", "sub") and constant is None:
        return None
    else:
        origin = origins.get(target.slot)
        offset = _INCREMENTS[name] * (1 if constant is None else constant)
    return (origin[0], origin[1] + offset) if origin else None
