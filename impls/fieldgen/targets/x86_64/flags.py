"""Keeps carries in the processor's flags: CF, and OF for a second chain beside the first."""

from fieldgen.ir.word.program import Op, Value, Word
from fieldgen.targets.x86_64.registers import Registers, low_byte, low_half

CARRY, OVERFLOW = "c", "o"


def _addition_chains(ops: list[Op]) -> list[list[int]]:
    chains: list[list[int]] = []
    ending_in: dict[Value, list[int]] = {}
    for i, op in enumerate(ops):
        if op.kind == "add":
            chain = ending_in.pop(op.args[2], None)
            if chain is None:
                chains.append(chain := [])
            chain.append(i)
            ending_in[op.results[1]] = chain
    return chains


def paired_additions(ops: list[Op]) -> dict[int, str]:
    """Returns the flag of each addition that must leave the other flag alone: adcx or adox."""
    used = {arg for op in ops for arg in op.args}
    flags: dict[int, str] = {}
    outer: list[int] = [-1]
    for chain in _addition_chains(ops):
        if len(chain) == 1 and ops[chain[0]].results[1] not in used:
            continue
        if chain[0] > outer[-1]:
            outer = chain
        else:
            flags |= dict.fromkeys(chain, OVERFLOW)
            flags |= dict.fromkeys((i for i in outer if i < chain[-1]), CARRY)
    return flags


class Flags:
    def __init__(self, registers: Registers) -> None:
        self.registers = registers
        self.held: dict[str, Value] = {}
        self.clear: set[str] = set()

    def holding(self, value: Value) -> str | None:
        return next((flag for flag, held in self.held.items() if held is value), None)

    def in_use(self) -> bool:
        return any(self.registers.outlives(value) for value in self.held.values())

    def as_word(self, *values: Value) -> None:
        """Gives a register to any of the values that exists only as a flag."""
        registers = self.registers
        for value in values:
            flag = self.holding(value)
            if flag and value not in registers.place and value not in registers.home:
                register = registers.fresh()
                registers.move(0, register)
                registers.emit(f"set{flag}", low_byte(register))
                registers.bind(value, register)

    def give_up(self, *flags: str) -> None:
        """Saves what these flags hold, by default both, before an instruction overwrites them."""
        for flag in flags or (CARRY, OVERFLOW):
            held = self.held.get(flag)
            if isinstance(held, Word) and self.registers.outlives(held):
                self.as_word(held)
            self.held.pop(flag, None)
            self.clear.discard(flag)

    def start_chain(self, flag: str) -> None:
        """Clears the flag. Doing so afresh also frees this chain from waiting for the last."""
        if flag in self.clear and self.in_use():
            return
        self.give_up()
        if spare := self.registers.spare():
            self.registers.touched.add(spare)
            self.registers.emit("xor", low_half(spare), low_half(spare))
        else:
            self.registers.emit("test", "%%rsp", "%%rsp")
        self.clear = {CARRY, OVERFLOW}

    def into_carry(self, bit: Value) -> None:
        if self.holding(bit) == CARRY:
            return
        self.as_word(bit)
        self.give_up()
        if isinstance(bit, int):
            self.registers.emit("stc")
        else:
            self.registers.emit("bt", "$0", low_half(self.registers.register(bit)))
        self.held[CARRY] = bit
