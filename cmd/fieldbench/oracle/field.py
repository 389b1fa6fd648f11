"""What the three families of fields have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import accumulate
from random import Random


class FiniteField(ABC):
    """An element is the integer whose big-endian bytes are its encoding; 0 and 1 are themselves."""

    characteristic: int
    order: int
    size: int  # bytes in an encoding
    cost: float  # rough microseconds per product here, by which the check bounds its effort

    @abstractmethod
    def add(self, a: int, b: int) -> int: ...

    @abstractmethod
    def sub(self, a: int, b: int) -> int: ...

    @abstractmethod
    def mul(self, a: int, b: int) -> int: ...

    @abstractmethod
    def inv(self, a: int) -> int: ...

    @abstractmethod
    def sqrt(self, a: int) -> int | None:
        """Returns one root, or None if a is no square."""

    @abstractmethod
    def contains(self, a: int) -> bool: ...

    @abstractmethod
    def random(self, rng: Random) -> int: ...

    @property
    def bits(self) -> int:
        return (self.order - 1).bit_length()

    @property
    def root_cost(self) -> float:
        """Rough microseconds per square root here."""
        return self.cost * (2 if self.characteristic == 2 else self.bits)

    def neg(self, a: int) -> int:
        return self.sub(0, a)

    def sqr(self, a: int) -> int:
        return self.mul(a, a)

    def div(self, a: int, b: int) -> int:
        return self.mul(a, self.inv(b))

    def power(self, a: int, exponent: int) -> int:
        result = 1
        for bit in bin(exponent)[2:]:
            result = self.mul(self.sqr(result), a) if bit == "1" else self.sqr(result)
        return result

    def random_unit(self, rng: Random) -> int:
        while not (a := self.random(rng)):
            pass
        return a

    def inverses(self, values: Sequence[int]) -> list[int]:
        """Returns the inverses of non-zero values, at three products each (Montgomery's trick)."""
        prefixes = list(accumulate(values, self.mul, initial=1))
        running = self.inv(prefixes.pop())
        result = []
        for value, prefix in zip(reversed(values), reversed(prefixes), strict=True):
            result.append(self.mul(running, prefix))
            running = self.mul(running, value)
        return result[::-1]

    def step(self, op: str) -> Callable[[int, int], int]:
        """Returns the named operation as a function of two operands; it may ignore the second."""
        steps: dict[str, Callable[[int, int], int]] = {
            "add": self.add,
            "sub": self.sub,
            "mul": self.mul,
            "imul": self.mul,
            "div": self.div,
            "sqr": lambda a, _: self.sqr(a),
            "inv": lambda a, _: self.inv(a),
        }
        return steps[op]

    def encode(self, a: int) -> bytes:
        return a.to_bytes(self.size)

    def decode(self, encoded: bytes) -> int:
        return int.from_bytes(encoded)
