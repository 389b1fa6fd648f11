"""Follows one call to its return, with concrete addresses and symbolic data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from iced_x86 import EncodingKind, MemorySizeExt, Register

from fieldbench.machine.instruction import Instruction
from fieldbench.prove.graph import constant
from fieldbench.prove.verdict import HERE, Deadline, OpenError
from fieldbench.prove.x86 import avx512, scalar, vector
from fieldbench.prove.x86.state import Model, State

_RETURN = 0x5EED  # No code lies at this address.
_STACK_TOP, _STACK_SIZE = 0x6000_0000_0000_0000, 1 << 20  # No memory is mapped here.
_ARGUMENTS = (Register.RDI, Register.RSI, Register.RDX)
_PRESERVED = ("RBX", "RBP", "R12", "R13", "R14", "R15")
_RED_ZONE = 128  # A signal may overwrite the stack at any time, but for so many bytes below rsp.
_MOST_INSTRUCTIONS = 200_000


def _jump(s: State) -> None:
    s.next = s.raw.near_branch_target or s.number(s.get(0), "a jump's target")


def _call(s: State) -> None:
    _jump(s)
    s.push(constant(s.raw.next_ip, 64))


def _return(s: State) -> None:
    s.next = s.number(s.pop(), "the return address")


def _branch(s: State) -> None:
    if s.number((scalar.condition(s),), "the branch"):
        _jump(s)


def _leave(s: State) -> None:
    s.set_register(Register.RSP, s.register(Register.RBP))
    s.set_register(Register.RBP, s.pop())


def _string(s: State) -> None:
    """Copies or fills upwards: the direction flag is clear at a call, and no model sets it."""
    size, copies = MemorySizeExt.size(s.raw.memory_size), s.raw.op_register(1) == Register.NONE

    def advanced(register: int, step: int) -> int:
        value = s.number(s.register(register), "an address or a count")
        s.set_register(register, constant(value + step, 64))
        return value

    count = s.number(s.register(Register.RCX), "a count") if s.raw.has_rep_prefix else 1
    for _ in range(count):
        word = s.memory.read(advanced(Register.RSI, size), size) if copies else s.get(1)
        s.memory.write(advanced(Register.RDI, size), word)
    if s.raw.has_rep_prefix:
        advanced(Register.RCX, -count)


MODELS: dict[str, Model] = {
    **scalar.MODELS,
    **vector.MODELS,
    **dict.fromkeys(("nop", "endbr64"), lambda s: None),
    **dict.fromkeys(("movsq", "stosq"), _string),
    "push": lambda s: s.push(s.get(0, 64)),
    "pop": lambda s: s.set(0, s.pop()),
    "leave": _leave,
    "jmp": _jump,
    "call": _call,
    "ret": _return,
}


def _model(instruction: Instruction, s: State) -> Model | None:
    raw = instruction.raw
    is_plain = (
        raw.encoding in (EncodingKind.LEGACY, EncodingKind.VEX, EncodingKind.EVEX)
        and not (raw.is_jmp_far_indirect or raw.is_call_far_indirect)
        and raw.stack_pointer_increment in (-8, 0, 8)
        and not (raw.is_string_instruction and (raw.has_repne_prefix or raw.has_segment_prefix))
        and all(access.address_mask >> 32 for access in instruction.accesses)
    )
    if not is_plain:
        return None
    if raw.is_jcc_short_or_near:
        return _branch
    if raw.encoding != EncodingKind.EVEX and instruction.name in MODELS:
        return MODELS[instruction.name]
    return avx512.model_of(instruction.name, s)


def _claim_stack(s: State) -> None:
    """Lets the call write down to the end of the red zone, and forgets what it left below that."""
    bottom = s.number(s.register(Register.RSP), "the stack pointer") - _RED_ZONE
    if not _STACK_TOP - _STACK_SIZE <= bottom < _STACK_TOP:
        raise OpenError(f"it leaves its stack at {HERE}")
    s.memory.forget(range(s.memory.stack.start, bottom))
    s.memory.stack = range(bottom, _STACK_TOP)


@contextmanager
def preserving_registers(s: State) -> Iterator[None]:
    """Raises OpenError unless the call within restores the registers that its caller relies on."""
    before = {name: s.register(getattr(Register, name)) for name in _PRESERVED}
    yield
    for name, word in (before | {"RSP": constant(_STACK_TOP, 64)}).items():
        if s.register(getattr(Register, name)) != word:
            raise OpenError(f"{name.lower()} is not restored at {HERE}", s.graph.address)


def follow(
    s: State,
    instruction_at: Callable[[int], Instruction],
    entry: int,
    arguments: tuple[int, ...],
    deadline: Deadline,
) -> None:
    """Carries the call out in the state. The stack that it finds, and its caller's, are unknown."""
    s.memory.stack = range(_STACK_TOP, _STACK_TOP)
    s.memory.unknown.append(range(_STACK_TOP - _STACK_SIZE, _STACK_TOP + _STACK_SIZE))
    for register, value in zip((Register.RSP, *_ARGUMENTS), (_STACK_TOP, *arguments), strict=False):
        s.set_register(register, constant(value, 64))
    _claim_stack(s)
    s.push(constant(_RETURN, 64))
    s.next = entry
    for _ in range(_MOST_INSTRUCTIONS):
        if s.next == _RETURN:
            return
        deadline.check()
        instruction = instruction_at(s.next)
        s.raw, s.graph.address, s.next = instruction.raw, s.next, instruction.raw.next_ip
        pointer = s.register(Register.RSP)
        try:
            if (model := _model(instruction, s)) is None:
                raise OpenError(f"the instruction at {HERE} is not modelled")
            model(s)
            if s.register(Register.RSP) != pointer:
                _claim_stack(s)
        except OpenError as error:
            error.address = instruction.address
            raise
    raise OpenError(f"one call takes over {_MOST_INSTRUCTIONS:,} instructions")
