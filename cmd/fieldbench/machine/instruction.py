"""Says what one x86 instruction reads and writes, from the tables of iced-x86."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import iced_x86 as iced
from iced_x86 import OpAccess, OpKind, Register, RegisterExt

from fieldbench.machine.shadow import MASKS, VECTORS, X87
from fieldbench.machine.tracee import FLAGS, FS_BASE, GENERAL, GS_BASE, ZERO

LONGEST = 15  # bytes

_NAMES = {value: name.lower() for name, value in vars(iced.Mnemonic).items() if name.isupper()}
_READS = (OpAccess.READ, OpAccess.COND_READ, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)
_SURE_WRITES = (OpAccess.WRITE, OpAccess.READ_WRITE)
_WRITES = (*_SURE_WRITES, OpAccess.COND_WRITE, OpAccess.READ_COND_WRITE)
_HIGH_BYTES = (Register.AH, Register.CH, Register.DH, Register.BH)
_SEGMENTS = {Register.FS: FS_BASE, Register.GS: GS_BASE}
_SHIFTS = ("shl", "sal", "shr", "sar", "rol", "ror", "rcl", "rcr", "shld", "shrd")
_CACHE_HINTS = ("prefetch", "clflush", "clwb", "cldemote")

_factory = iced.InstructionInfoFactory()
_formatter = iced.Formatter(iced.FormatterSyntax.INTEL)
_formatter.hex_prefix, _formatter.hex_suffix, _formatter.uppercase_hex = "0x", "", False
_formatter.space_after_operand_separator = _formatter.rip_relative_addresses = True
_formatter.memory_size_options = iced.MemorySizeOptions.ALWAYS
_formatter.branch_leading_zeros = _formatter.show_branch_size = False


class Part(NamedTuple):
    """Some bytes of a register, or some flags, as the shadow holds them."""

    slot: int
    mask: int


@dataclass(frozen=True)
class Access:
    """A use of memory. Its registers are slots, and ZERO stands for none."""

    segment: int
    base: int
    index: int
    scale: int
    displacement: int
    address_mask: int
    size: int
    reads: bool
    writes: bool
    surely: bool  # whether a write replaces all the bytes


@dataclass(frozen=True, eq=False)
class Instruction:
    raw: iced.Instruction
    name: str
    operands: tuple[Part | None, ...]  # None for memory and for constants
    read_operands: tuple[Part, ...]
    reads: tuple[Part, ...]
    writes: tuple[Part, ...]  # all that it may write
    replaces: tuple[Part, ...]  # of those, what keeps nothing of its old value
    accesses: tuple[Access, ...]

    @property
    def address(self) -> int:
        return self.raw.ip

    @property
    def constant(self) -> int | None:
        """The last operand, if that is an immediate one."""
        last = self.raw.op_count - 1
        is_immediate = (
            last >= 0 and OpKind.IMMEDIATE8 <= self.raw.op_kind(last) <= OpKind.IMMEDIATE32TO64
        )
        return self.raw.immediate(last) if is_immediate else None

    def text(self, load_address: int = 0) -> str:
        """Returns it in Intel's syntax, with the target of a jump as its file counts."""
        if target := self.raw.near_branch_target:
            return f"{_formatter.format_mnemonic(self.raw)} {target - load_address:#x}"
        return _formatter.format(self.raw)


@cache
def part_of(register: Any) -> Part:
    """Returns no bytes for a register that cannot hold a secret, such as a segment's."""
    number = RegisterExt.number(RegisterExt.full_register(register))
    mask = (1 << RegisterExt.size(register)) - 1
    if RegisterExt.is_gpr(register):
        return Part(GENERAL[number], 2 if register in _HIGH_BYTES else mask)
    if RegisterExt.is_vector_register(register):
        return Part(VECTORS + number, mask)
    if RegisterExt.is_k(register):
        return Part(MASKS + number, mask)
    shared = RegisterExt.is_st(register) or RegisterExt.is_mm(register)
    return Part(X87, 1) if shared or RegisterExt.is_tmm(register) else Part(ZERO, 0)


def decode(code: bytes, address: int, bits: int) -> Instruction:
    """Returns the instruction at the start of `code`. Its name is `invalid` if it is unknown."""
    raw = iced.Decoder(bits, code, ip=address).decode()
    name, info = _NAMES[raw.mnemonic], _factory.info(raw)
    operands = tuple(
        part_of(raw.op_register(i)) if raw.op_kind(i) == OpKind.REGISTER else None
        for i in range(raw.op_count)
    )
    used = [(part_of(use.register), use.access) for use in info.used_registers()]
    reads = [part for part, how in used if how in _READS] + [Part(FLAGS, raw.rflags_read)]
    writes = [part for part, how in used if how in _WRITES] + [Part(FLAGS, raw.rflags_modified)]
    replaces = [part for part, how in used if how in _SURE_WRITES and part.slot != X87]
    # An undefined flag may keep its value, and a shift by a count of zero keeps them all.
    if not (name in _SHIFTS and operands[-1]):
        replaces.append(Part(FLAGS, raw.rflags_modified & ~raw.rflags_undefined))
    # The tables leave out the x87 status word and the registers that a load pushes.
    if name.startswith("f"):
        reads.append(Part(X87, 1))
        writes.append(Part(X87, 1))
    accesses = [_access(use, name, bits) for use in info.used_memory()]
    if name.startswith(_CACHE_HINTS):  # They move no data, but their address shows in the cache.
        base, index = part_of(raw.memory_base).slot, part_of(raw.memory_index).slot
        accesses = [Access(ZERO, base, index, 1, 0, 0, 1, False, False, False)]
    return Instruction(
        raw,
        name,
        operands,
        tuple(p for i, p in enumerate(operands) if p and info.op_access(i) in _READS),
        _distinct(reads),
        _distinct(writes),
        _distinct(replaces),
        tuple(accesses),
    )


def _distinct(parts: list[Part]) -> tuple[Part, ...]:
    return tuple(dict.fromkeys(part for part in parts if part.mask))


def _access(use: iced.UsedMemory, name: str, bits: int) -> Access:
    narrow = bits == 32 or RegisterExt.is_gpr32(use.base) or RegisterExt.is_gpr32(use.index)
    return Access(
        _SEGMENTS.get(use.segment, ZERO),
        part_of(use.base).slot,
        part_of(use.index).slot,
        use.scale,
        use.displacement,
        (1 << (32 if narrow else 64)) - 1,
        iced.MemorySizeExt.size(use.memory_size),
        use.access in _READS,
        use.access in _WRITES,
        # The tables call a store under an AVX mask a plain one.
        use.access in _SURE_WRITES and "maskmov" not in name,
    )
