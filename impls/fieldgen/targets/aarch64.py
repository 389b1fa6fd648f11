"""Prints a WordProgram for AArch64: each chain of carries is one assembly statement, the rest is C.

Compilers make good code of products (MUL and UMULH) and allocate 30 registers well, but cannot
keep a carry in the flags. A chain holds the flags from end to end, so whatever it reads goes first.
"""

from collections.abc import Iterator

from fieldgen.ir.word.program import Op, Value, Word, WordProgram
from fieldgen.targets.portable import Printer

# A statement has at most 30 operands: three for each link, and the carries in and out.
_LONGEST = 9
_FIRST = {"add": "add", "sub": "sub"}
_LATER = {"add": "adc", "sub": "sbc"}


class _Statement:
    """Builds one `asm` statement, whose operands are named as they appear."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._outputs: list[str] = []
        self._inputs: dict[str, str] = {}

    def output(self, variable: str, constraint: str = "=&r") -> str:
        self._outputs.append(f'[{variable.rstrip("_")}] "{constraint}"({variable})')
        return f"%[{variable.rstrip('_')}]"

    def input(self, expression: str) -> str:
        if expression == "0":
            return "xzr"
        if expression[0].isdigit():
            expression = f"(uint64_t){expression}"
        return f"%[{self._inputs.setdefault(expression, f'i{len(self._inputs)}')}]"

    def text(self) -> list[str]:
        inputs = (f'[{name}] "r"({expression})' for expression, name in self._inputs.items())
        first, *others = (f'"{line}\\n"' for line in self.lines)
        return [
            f"__asm__({first}",
            *(f"        {line}" for line in others),
            f"        : {', '.join(self._outputs)}",
            f"        : {', '.join(inputs)}",
            '        : "cc");',
        ]


class _ChainPrinter(Printer):
    def __init__(self, code: WordProgram, prefix: str) -> None:
        super().__init__(code, prefix)
        self._maker = {word: op for op in self.ops for word in op.results}
        self._readers: dict[Value, list[Op]] = {}
        for op in self.ops:
            for arg in op.args:
                self._readers.setdefault(arg, []).append(op)
        self._done: set[Op] = set()
        self._open: set[Op] = set()  # waiting for what they read
        self._held: dict[Value, str] = {}  # inputs of this statement that a result overwrites

    def emit(self, op: Op) -> None:
        """Prints the operation after all it needs, without recursion: that may be hundreds."""
        stack = [] if op in self._done else [self._group(op)]
        while stack:
            group = stack[-1]
            if needed := next(self._unprinted(group), None):
                stack.append(self._group(needed))
                continue
            self._print(stack.pop())
            self._open.difference_update(group)
            self._done.update(group)

    def _unprinted(self, group: list[Op]) -> Iterator[Op]:
        makers = (self._maker[arg] for op in group for arg in op.args if isinstance(arg, Word))
        return (op for op in makers if op not in self._done and op not in group)

    def _group(self, op: Op) -> list[Op]:
        """Returns the operations that share a statement with this one, which comes first."""
        group = [op]
        self._open.add(op)
        while len(group) < _LONGEST and (following := self._following(group[-1])):
            group.append(following)
            self._open.add(following)
        return group

    def _following(self, op: Op) -> Op | None:
        """Returns the next link of a chain, or a choice on the same bit, if it can join."""
        if op.kind == "select":
            candidates = [o for o in self._readers[op.args[0]] if o.args[0] is op.args[0]]
            link: Value | None = None
        elif op.kind in _FIRST and len(self._readers.get(op.results[1], ())) == 1:
            link = op.results[1]
            candidates = [o for o in self._readers[link] if o.args[-1] is link not in o.args[:2]]
        else:
            return None
        fresh = (o for o in candidates if o.kind == op.kind and o not in self._done)
        found = next((o for o in fresh if o not in self._open), None)
        if found and not self._waits([arg for arg in found.args if arg is not link]):
            return found
        return None

    def _waits(self, values: list[Value]) -> bool:
        """Returns whether any value needs the result of a statement that is being put together."""
        seen: set[Op] = set()
        while values:
            op = self._maker.get(value) if isinstance(value := values.pop(), Word) else None
            if op in self._open:
                return True
            if op and op not in self._done and op not in seen:
                seen.add(op)
                values += op.args
        return False

    def _print(self, group: list[Op]) -> None:
        first = group[0]
        if first.kind == "select":
            self._select(group)
        elif first.kind in _FIRST and first.results[1] in self.used:
            self._chain(group)
        else:
            self.statement(first)

    def _result(self, statement: _Statement, word: Word, over: Value, group: list[Op]) -> str:
        """Returns the word's operand, which takes the register of `over` if that dies here."""
        name = f"{'c' if word.bound == 1 else 't'}{len(self.names)}_"
        readers = [op for op in self._readers.get(over, ()) if op not in self._done]
        tied = isinstance(over, Word) and len(readers) == 1 and readers[0] in group
        self.lines.append(f"{self.type} {name}{f' = {self.name(over)}' if tied else ''};")
        self.names[word] = name
        operand = statement.output(name, "+&r" if tied else "=&r")
        self._held[over] = operand if tied else ""
        return operand

    def _operand(self, statement: _Statement, value: Value) -> str:
        return self._held.get(value) or statement.input(self.name(value))

    def _chain(self, group: list[Op]) -> None:
        """Prints a chain. The flag is the carry of an addition, and the opposite of a borrow."""
        statement, kind, carry_in = _Statement(), group[0].kind, group[0].args[2]
        self._held = {}
        if carry_in != 0:
            given = self._operand(statement, carry_in)
            statement.lines.append(f"cmp {given}, #1" if kind == "add" else f"cmp xzr, {given}")
        for op in group:
            low = op.results[0]
            result = self._result(statement, low, op.args[0], group) if low in self.used else "xzr"
            a, b = (self._operand(statement, arg) for arg in op.args[:2])
            mnemonic = (_LATER if op.args[2] != 0 else _FIRST)[kind]
            statement.lines.append(f"{mnemonic}s {result}, {a}, {b}")
        if (carry := group[-1].results[1]) in self.used:
            result = self._result(statement, carry, 0, group)
            statement.lines.append(f"cset {result}, {'cs' if kind == 'add' else 'cc'}")
        self.lines += statement.text()

    def _select(self, group: list[Op]) -> None:
        statement, self._held = _Statement(), {}
        statement.lines.append(f"cmp {self._operand(statement, group[0].args[0])}, #0")
        for op in group:
            result = self._result(statement, op.results[0], op.args[1], group)
            if_zero, if_one = (self._operand(statement, arg) for arg in op.args[1:])
            statement.lines.append(f"csel {result}, {if_zero}, {if_one}, eq")
        self.lines += statement.text()


def statements(code: WordProgram, prefix: str) -> list[str]:
    """Returns the C statements. Loads may move up, but no store does, so arrays may alias."""
    printer = _ChainPrinter(code, prefix)
    for op in printer.ops:
        printer.emit(op)
    return printer.lines
