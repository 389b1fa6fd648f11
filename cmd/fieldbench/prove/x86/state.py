"""Holds the registers, flags and memory of one call, as words of a graph."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import iced_x86 as iced
from iced_x86 import OpKind, Register, RegisterExt, RflagsBits

from fieldbench.prove.graph import Graph, Word, constant, extended, known
from fieldbench.prove.verdict import HERE, OpenError

CF, OF, SF, ZF, PF = RflagsBits.CF, RflagsBits.OF, RflagsBits.SF, RflagsBits.ZF, RflagsBits.PF
FLAGS: tuple[int, ...] = (CF, OF, SF, ZF, PF)
ADDRESS_MASK = (1 << 64) - 1

Flag = Callable[[], int]  # Most flags are never read, so their nodes are made on demand.

_HIGH_BYTES = (Register.AH, Register.CH, Register.DH, Register.BH)
_STACK_GUARD = 0x28  # its place in the thread's segment


@cache
def _place(register: Any) -> tuple[Any, int, int, int]:
    """Returns the whole register, its width, and the first bit and the width of this part."""
    whole, width = RegisterExt.full_register(register), 8 * RegisterExt.size(register)
    if RegisterExt.is_gpr(register):
        return whole, 64, 8 * (register in _HIGH_BYTES), width
    if RegisterExt.is_vector_register(register):
        return whole, 512, 0, width
    if RegisterExt.is_k(register):
        return whole, 64, 0, 64
    raise OpenError(f"a register at {HERE} is not modelled")


class Memory:
    """Bytes that the call has not written come from `fixed`, or are unknown in its own regions."""

    def __init__(self, graph: Graph, fixed: Callable[[int], int]) -> None:
        self._graph, self._fixed = graph, fixed
        self.bytes: dict[int, Word] = {}
        self.writable: list[range] = []
        self.stack = range(0)  # the part of it that may be written now
        self.unknown: list[range] = []
        self.forbidden: list[range] = []  # Only the bytes that were put there may be read.

    def read(self, address: int, size: int) -> Word:
        return tuple(bit for at in range(address, address + size) for bit in self._byte(at))

    def _byte(self, address: int) -> Word:
        if address not in self.bytes:
            if any(address in region for region in self.forbidden):
                raise OpenError(f"it reads past the end of a value at {HERE}")
            if any(address in region for region in self.unknown):
                self.bytes[address] = self._graph.unknown(8)
            else:
                return constant(self._fixed(address), 8)
        return self.bytes[address]

    def write(self, address: int, word: Word) -> None:
        last = address + len(word) // 8 - 1
        if not any(address in region and last in region for region in (self.stack, *self.writable)):
            raise OpenError(f"it writes outside its result and its stack at {HERE}")
        self.put(address, word)

    def put(self, address: int, word: Word) -> None:
        for i in range(len(word) // 8):
            self.bytes[address + i] = word[8 * i : 8 * i + 8]

    def forget(self, addresses: range) -> None:
        for address in addresses:
            self.bytes.pop(address, None)


class State:
    """A register or flag that the call has not set is unknown. `raw` is being executed."""

    def __init__(self, graph: Graph, memory: Memory) -> None:
        self.graph, self.memory = graph, memory
        self.registers: dict[Any, Word] = {}
        self.flags: dict[int, Flag] = {}
        self.raw = iced.Instruction()
        self.next = 0

    def register(self, register: Any) -> Word:
        whole, size, first, width = _place(register)
        if whole not in self.registers:
            parts = [self.graph.unknown(64) for _ in range(size // 64)]
            self.registers[whole] = sum(parts, ())
        return self.registers[whole][first : first + width]

    def set_register(self, register: Any, word: Word) -> None:
        """Writes of 32 bits, and those with VEX or EVEX, clear the rest of the register."""
        whole, size, first, width = _place(register)
        assert len(word) == width
        if width in (32, size) or (width >= 128 and self.is_vex):
            self.registers[whole] = extended(word, size)
        else:
            self.register(register)
            old = self.registers[whole]
            self.registers[whole] = old[:first] + word + old[first + width :]

    @property
    def is_vex(self) -> bool:
        return bool(self.raw.encoding != iced.EncodingKind.LEGACY)

    def flag(self, which: int) -> int:
        return self.flags[which]() if which in self.flags else self.graph.unknown(1)[0]

    def set_flags(self, flags: Mapping[int, Flag | int]) -> None:
        """Sets these flags, and forgets any other that the instruction may change."""
        for which in FLAGS:
            if self.raw.rflags_modified & which:
                self.flags.pop(which, None)
        for which, flag in flags.items():
            self.flags[which] = flag.__int__ if isinstance(flag, int) else flag

    def number(self, word: Word, what: str) -> int:
        if (value := known(word)) is None:
            raise OpenError(f"{what} at {HERE} depends on the operands")
        return value

    def is_memory(self, operand: int) -> bool:
        return bool(self.raw.op_kind(operand) == OpKind.MEMORY)

    def width(self, operand: int) -> int:
        if self.is_memory(operand):
            return 8 * iced.MemorySizeExt.size(self.raw.memory_size)
        return _place(self.raw.op_register(operand))[3]

    def effective_address(self) -> Word:
        raw = self.raw
        if raw.is_ip_rel_memory_operand:
            return constant(raw.ip_rel_memory_address, 64)
        parts = [(raw.memory_base, 1), (raw.memory_index, raw.memory_index_scale)]
        parts = [(register, scale) for register, scale in parts if register != Register.NONE]
        if not all(RegisterExt.is_gpr64(register) for register, _ in parts):
            raise OpenError(f"the kind of address at {HERE} is not modelled")
        displacement = (raw.memory_displacement + (1 << 63) & ADDRESS_MASK) - (1 << 63)
        return self.graph.sum([(self.register(r), scale) for r, scale in parts], 64, displacement)

    def _address(self) -> int:
        if self.raw.memory_segment in (Register.FS, Register.GS):
            raise OpenError(f"it uses the thread's own memory at {HERE}")
        return self.number(self.effective_address(), "an address")

    def get(self, operand: int, width: int = 0) -> Word:
        """Returns an operand. `width` is that of an immediate, by default the first operand's."""
        raw = self.raw
        if raw.op_kind(operand) == OpKind.REGISTER:
            return self.register(raw.op_register(operand))
        if not self.is_memory(operand):
            return constant(raw.immediate(operand), width or self.width(0))
        if raw.memory_segment == Register.FS and known(self.effective_address()) == _STACK_GUARD:
            return extended(self.graph.input("the stack's guard", 64), self.width(operand))
        word = self.memory.read(self._address(), self.width(operand) // 8)
        if raw.is_broadcast:
            return word * (iced.MemorySizeExt.size(raw.op_code().memory_size) * 8 // len(word))
        return word

    def masked(self, chosen: Word, others: Word, width: int) -> Word:
        """Returns the elements of `chosen` that the instruction's mask selects, among `others`."""
        if not self.raw.op_mask:
            return chosen
        conditions = tuple(bit for bit in self.register(self.raw.op_mask) for _ in range(width))
        return self.graph.bitwise("select", conditions[: len(chosen)], chosen, others)

    def set(self, operand: int, word: Word) -> None:
        if self.is_memory(operand):
            assert len(word) == self.width(operand)
            self.memory.write(self._address(), word)
        else:
            self.set_register(self.raw.op_register(operand), word)

    def push(self, word: Word) -> None:
        top = self.number(self.register(Register.RSP), "the stack pointer") - 8
        self.memory.write(top, word)
        self.set_register(Register.RSP, constant(top, 64))

    def pop(self) -> Word:
        top = self.number(self.register(Register.RSP), "the stack pointer")
        self.set_register(Register.RSP, constant(top + 8, 64))
        return self.memory.read(top, 8)


Model = Callable[[State], None]
