"""Gives access to a running worker's memory, and to its values as they are stored."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fieldbench.machine.instruction import LONGEST, Instruction, decode
from fieldbench.machine.trace import Site
from fieldbench.prove.verdict import HERE, OpenError
from fieldbench.worker.client import Worker

_PAGE = 4096
_FIXED_ADDRESS = 2  # ET_EXEC, at byte 16 of an ELF header


class Places(NamedTuple):
    """The addresses of an operation and of the values that the worker gives it."""

    entry: int
    result: int
    a: int
    b: int
    size: int  # of a value


class _Mapping(NamedTuple):
    span: range
    rights: str
    name: str


class Image:
    """A stored value is the little-endian number that its bytes spell."""

    def __init__(self, worker: Worker, op: str, encoded_size: int) -> None:
        self._worker, self._encoded_size, self.lanes = worker, encoded_size, worker.lanes
        places = self.places(op)
        self.size, self.places_of_values = places.size, range(places.result, places.b + places.size)
        self._pages: dict[int, bytes] = {}
        self._instructions: dict[int, Instruction] = {}
        self._writable: set[int] = set()  # the starts of such pages
        self.variables: dict[int, int] = {}  # each byte that `byte` gave from a writable page

    def places(self, op: str) -> Places:
        return Places(*self._worker.ask(f"raw places {op}")[0])

    def _each(self, what: str, cases: Sequence[bytes], size: int) -> list[bytes]:
        _, reply = self._worker.ask(f"raw {what} {len(cases)}", b"".join(cases), len(cases) * size)
        return [reply[at : at + size] for at in range(0, len(reply), size)]

    def decoded(self, cases: Sequence[Sequence[int]]) -> list[int]:
        """Returns the stored value for each list of elements, one to a lane."""
        encoded = [b"".join(x.to_bytes(self._encoded_size) for x in case) for case in cases]
        return [int.from_bytes(raw, "little") for raw in self._each("decode", encoded, self.size)]

    def encoded(self, stored: Sequence[int]) -> list[list[int]]:
        size, cases = self._encoded_size, [x.to_bytes(self.size, "little") for x in stored]
        return [
            [int.from_bytes(raw[at : at + size]) for at in range(0, len(raw), size)]
            for raw in self._each("encode", cases, size * self.lanes)
        ]

    def computed(self, op: str, pairs: Sequence[tuple[int, int]]) -> list[int]:
        size = self.size
        cases = [a.to_bytes(size, "little") + b.to_bytes(size, "little") for a, b in pairs]
        return [int.from_bytes(raw, "little") for raw in self._each(op, cases, size)]

    def forget(self) -> None:
        """Has memory read anew, since a first call may have bound symbols or built tables."""
        self._pages.clear()
        self._instructions.clear()
        self.variables = {}

    def has_changed(self) -> bool:
        """Returns whether any of the variables now holds something else."""
        before = self.variables
        self.forget()
        return any(self.byte(address) != value for address, value in before.items())

    def _mappings(self) -> list[_Mapping]:
        found = []
        for line in os.fsdecode(Path(f"/proc/{self._worker.pid}/maps").read_bytes()).splitlines():
            span, rights, _, _, _, *name = line.split(maxsplit=5)
            start, end = (int(bound, 16) for bound in span.split("-"))
            found.append(_Mapping(range(start, end), rights, "".join(name)))
        return found

    def _page(self, start: int) -> bytes:
        """Returns no bytes unless the page is readable, and is not the stack's or the kernel's."""
        if start not in self._pages:
            found = next((m for m in self._mappings() if start in m.span), None)
            usable = found and "r" in found.rights and not found.name.startswith(("[v", "[stack"))
            if found and "w" in found.rights:
                self._writable.add(start)
            request = f"raw memory {start} {_PAGE}"
            self._pages[start] = self._worker.ask(request, size=_PAGE)[1] if usable else b""
        return self._pages[start]

    def byte(self, address: int) -> int:
        if not (page := self._page(address - address % _PAGE)):
            raise OpenError(f"it reads memory at {HERE} that holds no constant")
        if address - address % _PAGE in self._writable:
            self.variables[address] = page[address % _PAGE]
        return page[address % _PAGE]

    def instruction(self, address: int) -> Instruction:
        if address not in self._instructions:
            start, offset = address - address % _PAGE, address % _PAGE
            code = self._page(start)[offset : offset + LONGEST]
            if 0 < len(code) < LONGEST:
                code += self._page(start + _PAGE)[:LONGEST]
            self._instructions[address] = decode(code, address, 64)
        return self._instructions[address]

    def site(self, address: int) -> Site:
        mappings = self._mappings()
        file = next((m.name for m in mappings if address in m.span and m.name[:1] == "/"), "")
        start = next(m.span.start for m in mappings if m.name == file) if file else 0
        if file and self.byte(start + 16) == _FIXED_ADDRESS:
            start = 0
        return Site(file, address - start, self.instruction(address).text(start))
