"""Speaks the worker protocol (docs/protocol.md) for the group that the command line names."""

import gc
import platform
import sys
from collections.abc import Callable
from io import BytesIO
from time import perf_counter_ns
from typing import Any

from groups import GROUPS, INFINITY, Group, Point

VERSION = 1

Reply = tuple[str, bytes]
Operation = Callable[[Any, Any], Point]


class Session:
    """The requests that follow `hello`. Each takes the words of its line and the bytes after it."""

    def __init__(self, group: Group, facts: dict[str, str]) -> None:
        self.group = group
        self.element_bytes = int(facts["bytes"])
        self.scalar_bytes = int(facts["scalar_bytes"])
        self.pools: dict[str, list[Any]] = {}
        base = group.enter(int(facts["gx"], 16), int(facts["gy"], 16))
        self.operations: dict[str, Operation] = {
            "padd": group.add,
            "pdbl": lambda point, _: group.double(point),
            "pmul": group.multiply,
            "pmul-base": lambda _, k: group.multiply(base, k),
        }

    def eval(self, words: list[str], data: BytesIO) -> Reply:
        cases, values, scalars = map(int, words[:3])
        steps = [words[i : i + 4] for i in range(3, len(words), 4)]
        results = []
        for _ in range(cases):
            registers = {str(i): self._read_point(data) for i in range(values)}
            scalar, r = self._read_scalar(data) if scalars else 0, "0"
            for name, r, a, b in steps:
                second = scalar if name.startswith("pmul") else registers.get(b)
                registers[r] = self.operations[name](registers.get(a), second)
            results.append(registers[r])
        return "ok", self._encode(results)

    def load(self, words: list[str], data: BytesIO) -> Reply:
        pool, kind, count = words
        read = self._read_scalar if kind == "scalars" else self._read_point
        self.pools[pool] = [read(data) for _ in range(int(count))]
        return "ok", b""

    def derive(self, words: list[str], _: BytesIO) -> Reply:
        pool, name, a, b, count = words
        indices = range(int(count))
        operands = self._entries(a, indices), self._entries(b, indices)
        self.pools[pool] = list(map(self.operations[name], *operands))
        return "ok", b""

    def time(self, words: list[str], data: BytesIO) -> Reply:
        name, mode, a, b = words[:4]
        size, start, count, warm, shown = map(int, words[4:9])
        operation, rubbish = self.operations[name], self._read_point(data)
        first = self._read_point(data) if mode == "latency" else rubbish

        def sample(numbers: range, x: Point) -> tuple[int, list[Point]]:
            indices = [t % size for t in numbers]
            left, right = self._entries(a, indices), self._entries(b, indices)
            began = perf_counter_ns()
            if mode == "throughput":
                results = list(map(operation, left, right))
            elif name == "pdbl":
                results = [_repeat(self.group.double, x, len(indices))]
            else:
                results = [_chain(operation, x, right)]
            return perf_counter_ns() - began, results

        sample(range(start - warm, start), rubbish)
        taken, results = sample(range(start, start + count), first)
        return f"ok {max(taken, 1)}", self._encode(results[len(results) - shown :])

    def _entries(self, pool: str, indices: range | list[int]) -> list[Any]:
        """An operand that the operation does not have may name any pool."""
        entries = self.pools.get(pool) or [None]
        return [entries[i % len(entries)] for i in indices]

    def _read_scalar(self, data: BytesIO) -> int:
        return int.from_bytes(data.read(self.scalar_bytes))

    def _read_point(self, data: BytesIO) -> Point:
        size = self.element_bytes
        finite, x, y = (int.from_bytes(data.read(count)) for count in (1, size, size))
        return self.group.enter(x, y) if finite else INFINITY

    def _encode(self, points: list[Point]) -> bytes:
        size = self.element_bytes
        return b"".join(
            b"\1" + b"".join(number.to_bytes(size) for number in self.group.leave(point))
            if point
            else bytes(1 + 2 * size)
            for point in points
        )


def _repeat(operation: Callable[[Point], Point], x: Point, count: int) -> Point:
    for _ in range(count):
        x = operation(x)
    return x


def _chain(operation: Operation, x: Point, operands: list[Point]) -> Point:
    for even, odd in zip(operands[::2], operands[1::2], strict=True):
        x = operation(odd, operation(x, even))
    return x


def hello(variant: str, version: str, data: bytes) -> tuple[Session | None, Reply]:
    facts = dict(line.split("=", 1) for line in data.decode().splitlines() if line)
    if int(version) != VERSION:
        return None, ("fail", f"this worker speaks version {VERSION}, not {version}".encode())
    if facts.get("form") != "weierstrass":
        return None, ("unsupported", b"it serves Weierstrass curves over prime fields")
    session = Session(GROUPS[variant](int(facts["modulus"], 16), int(facts["a"], 16)), facts)
    interpreter = f"{platform.python_implementation()} {platform.python_version()}"
    offer = f"ops={','.join(session.operations)}\nversion={interpreter}\n"
    return session, (f"ok {VERSION}", offer.encode())


def serve(variant: str) -> None:
    gc.disable()  # nothing here makes a cycle, and a collection would land in somebody's sample
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    session = None
    for line in requests:
        name, *words, size = line.decode().split()
        data = requests.read(int(size))
        if name == "hello":
            session, (status, answer) = hello(variant, words[0], data)
        elif session and name in ("eval", "load", "derive", "time"):
            status, answer = getattr(session, name)(words, BytesIO(data))
        else:
            status, answer = "fail", f"unexpected request {name}".encode()
        replies.write(f"{status} {len(answer)}\n".encode() + answer)
        replies.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
