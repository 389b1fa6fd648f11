"""Tracks where each word is, and makes the moves that get it where an instruction needs it.

When registers run out, the word whose next use is furthest away goes (Belady's rule). A word that
came from an array has its home there and needs no spill. Array pointers are allocated like words.
None of the moves here changes the flags.
"""

from collections import defaultdict, deque
from dataclasses import dataclass

from fieldgen.ir.word.program import Op, Value, Word
from fieldgen.targets.order import Streamed

# These are in order of preference. The compiler may have reserved the BORROWED as frame and base
# pointers, so the statement saves them itself.
_CALLER_SAVED = ("rax", "r8", "r9", "r10", "r11", "rcx", "rsi", "rdi", "rdx")
CLOBBERED = (*_CALLER_SAVED, "r12", "r13", "r14", "r15")
BORROWED = ("rbx", "rbp")
OPERANDS = {"rdi": "D", "rsi": "S", "rcx": "c", "rax": "a"}
POOL = ".Lconstants%="
_NEVER = 1 << 30
_ADDRESS_BOUND = (1 << 64) - 1


@dataclass(frozen=True)
class Home:
    """A home is a place in an array, or without a pointer in the frame."""

    pointer: Word | None
    offset: int


def low_half(register: str) -> str:
    return f"%%{register}d" if register[1].isdigit() else f"%%e{register[1:]}"


def low_byte(register: str) -> str:
    return f"%%{register}b" if register[1].isdigit() else f"%%{register[1:].rstrip('x')}l"


class Registers:
    def __init__(self, order: Streamed, word_bits: int, available: tuple[str, ...]) -> None:
        self.word_bits = word_bits
        self.available = available
        self.lines: list[str] = []
        self.stores: dict[int, tuple[int, str]] = {}  # by line: the word's index, and its address
        self.constants: list[int] = []
        self.touched: set[str] = set()
        self.frame_slots = 0
        self.operands: dict[str, tuple[str, bool]] = {}
        self.now = 0
        self.locked: set[str] = set()
        self.reserved: set[str] = set()
        self.holder: dict[str, Value] = {}
        self.place: dict[Value, str] = {}
        self.home: dict[Value, Home] = {}
        self.pointers: dict[str, Word] = {}
        self._uses: dict[Value, deque[int]] = defaultdict(deque)
        self._last_access: dict[Word, int] = {}
        self._bind_operands(order.ops)
        self._find_uses(order.ops)

    def _bind_operands(self, ops: list[Op]) -> None:
        """Gives registers to outputs first and then by name, as the calling convention does."""
        outside = [op for op in ops if op.kind in ("load", "store", "argument")]
        outside.sort(key=lambda op: (op.kind != "store", op.text))
        first = {op.text: op for op in outside}
        if len(first) > len(OPERANDS):
            raise ValueError(f"the x86-64 target takes at most {len(OPERANDS)} operands")
        for register, (text, op) in zip(OPERANDS, first.items(), strict=False):
            self.operands[register] = (text, op.kind != "argument")
            if op.kind != "argument":
                self.pointers[text] = Word(-1, _ADDRESS_BOUND, _ADDRESS_BOUND)
            self.bind(self.pointers.get(text) or op.results[0], register)

    def _find_uses(self, ops: list[Op]) -> None:
        source = {op.results[0]: self.pointers[op.text] for op in ops if op.kind == "load"}
        for i, op in enumerate(ops):
            used: set[Value] = {*op.args, *(source[arg] for arg in op.args if arg in source)}
            if op.kind in ("load", "store"):
                used.add(self.pointers[op.text])
                self._last_access[self.pointers[op.text]] = i
            for value in used:
                self._uses[value].append(i)

    # ---- Lifetimes ----

    def next_use(self, value: Value) -> int:
        """Returns the first use after the current operation."""
        return next((i for i in self._uses[value] if i > self.now), _NEVER)

    def outlives(self, value: Value) -> bool:
        uses = self._uses[value]
        return bool(uses) and uses[-1] > self.now

    def finish_operation(self) -> None:
        self.locked.clear()
        for value in list(self.place):
            uses = self._uses[value]
            while uses and uses[0] <= self.now:
                uses.popleft()
            if not uses:
                self.release(value)
        self._drop_idle_pointers()
        self.now += 1

    def _drop_idle_pointers(self) -> None:
        """Frees each pointer whose array's remaining words are all in registers."""
        for pointer, last in self._last_access.items():
            if last <= self.now and pointer in self.place:
                homed = [value for value, home in self.home.items() if home.pointer is pointer]
                if all(value in self.place or not self.outlives(value) for value in homed):
                    for value in homed:
                        del self.home[value]
                    self.release(pointer)

    def bind(self, value: Value, register: str) -> None:
        if register in self.holder:
            self.release(self.holder[register])
        self.release(value)
        self.holder[register], self.place[value] = value, register
        self.touched.add(register)

    def release(self, value: Value) -> None:
        if value in self.place:
            del self.holder[self.place.pop(value)]

    # ---- Text ----

    def emit(self, mnemonic: str, *operands: str) -> None:
        self.lines.append(f"{mnemonic} {', '.join(operands)}".rstrip())

    def name(self, register: str, value: Value | None = None) -> str:
        whole = self.word_bits == 64 or value in self.pointers.values()
        return f"%%{register}" if whole else low_half(register)

    def immediate(self, value: Value) -> str | None:
        """Returns the constant as a sign-extended 32-bit operand, if it is one."""
        if isinstance(value, Word):
            return None
        signed = value - ((value >> (self.word_bits - 1)) << self.word_bits)
        return f"${signed}" if -(1 << 31) <= signed < 1 << 31 else None

    def address(self, home: Home) -> str:
        base = self.register(home.pointer) if home.pointer else "rsp"
        return f"{home.offset or ''}(%%{base})"

    # ---- Getting words into place; each result stays locked until the operation ends ----

    def spare(self) -> str | None:
        for register in self.available:
            if not (
                register in self.holder or register in self.locked or register in self.reserved
            ):
                return register
        return None

    def fresh(self) -> str:
        register = self.spare()
        if register is None:
            candidates = (r for r in self.holder if r not in self.locked | self.reserved)
            register = max(candidates, key=lambda r: self.next_use(self.holder[r]))
            self._evict(self.holder[register])
        self.locked.add(register)
        self.touched.add(register)
        return register

    def _evict(self, value: Value) -> None:
        if isinstance(value, Word) and value not in self.home:
            self.home[value] = Home(None, self._free_slot())
            self.emit("mov", self.name(self.place[value], value), self.address(self.home[value]))
        self.release(value)

    def _free_slot(self) -> int:
        for value, home in self.home.items():
            uses = self._uses[value]
            if home.pointer is None and (not uses or uses[-1] < self.now):
                return self.home.pop(value).offset
        self.frame_slots += 1
        return 8 * (self.frame_slots - 1)

    def operand(self, value: Value) -> str:
        """Returns the value as a register or memory operand."""
        if value in self.place:
            self.locked.add(self.place[value])
            return self.name(self.place[value], value)
        if isinstance(value, Word):
            return self.address(self.home[value])
        if value not in self.constants:
            self.constants.append(value)
        return f"{POOL}+{8 * self.constants.index(value)}(%%rip)"

    def move(self, value: Value, register: str) -> None:
        if isinstance(value, int) and value not in self.place:
            target = low_half(register) if value < 1 << 32 else self.name(register)
            self.emit("mov", f"${value:#x}" if value > 99 else f"${value}", target)
        else:
            self.emit("mov", self.operand(value), self.name(register, value))

    def copy(self, value: Value) -> str:
        """Returns a register with the value in it that the instruction may overwrite."""
        self.keep(value)
        if value in self.place and not self.outlives(value):
            return self.place[value]
        register = self.fresh()
        self.move(value, register)
        return register

    def register(self, value: Value) -> str:
        if value not in self.place:
            register = self.fresh()
            self.move(value, register)
            self.bind(value, register)
        self.keep(value)
        return self.place[value]

    def keep(self, *values: Value) -> None:
        """Protects those of the values that are in registers from eviction."""
        self.locked.update(self.place[value] for value in values if value in self.place)

    def into_rdx(self, value: Value) -> None:
        self.keep(value)
        self.locked.add("rdx")
        old = self.holder.get("rdx")
        if old == value:
            return
        if isinstance(old, Word) and old not in self.home:
            register = self.fresh()
            self.move(old, register)
            self.bind(old, register)
        self.move(value, "rdx")
        self.locked.discard(self.place.get(value, ""))
        self.bind(value, "rdx")
