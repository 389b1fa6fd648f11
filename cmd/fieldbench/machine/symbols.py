"""Names the function and the source line of an address, with the programs of binutils."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fieldbench.machine.trace import Site
from fieldbench.toolchain import process

_SYMBOL = re.compile(r"^([0-9a-f]+) (?:([0-9a-f]+) )?[tTwW] (.+)$", re.MULTILINE)
_LINE = re.compile(r"(.+):([1-9][0-9]*)(?: \(discriminator \d+\))?")


class Function(NamedTuple):
    address: int
    size: int  # 0 if the file does not say, as in much assembly
    name: str  # without parameters, a version, or the suffix of a compiler's copy


class SourceLine(NamedTuple):
    function: str  # the innermost, even if it was inlined
    file: str
    line: int

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


@cache
def functions(file: str) -> list[Function]:
    """Returns the file's functions by address. A stripped one has only those that it exports."""
    listing = process.run(["nm", "-SC", "--defined-only", file]).stdout
    listing = listing or process.run(["nm", "-SCD", "--defined-only", file]).stdout
    return sorted(
        Function(int(address, 16), int(size or "0", 16), _plain(name))
        for address, size, name in _SYMBOL.findall(listing)
    )


def _plain(name: str) -> str:
    name = name.replace("(anonymous namespace)::", "")
    return re.sub(r"(?<![.])\(.*|@.*|(\.(isra|constprop|part|cold|lto_priv|llvm)\b.*)", "", name)


def function_at(site: Site) -> str:
    """Returns the name of the function, or else that of the file."""
    if not site.file:
        return "code generated at run time"
    known = functions(site.file)
    if after := bisect_right(known, site.address, key=lambda function: function.address):
        function = known[after - 1]
        if function.size == 0 or site.address < function.address + function.size:
            # The stubs that lead to shared libraries have no symbols, and come after `_init`.
            return "the linker's stubs" if function.name == "_init" else function.name
    return Path(site.file).name


def source_lines(file: str, addresses: Sequence[int]) -> dict[int, SourceLine]:
    """Returns the line of each address for which the file's debugging information has one."""
    asked = "".join(f"{address:x}\n" for address in addresses).encode()
    answer = process.run(["addr2line", "-fC", "-e", file], stdin=asked).stdout.splitlines()
    return {
        address: SourceLine(_plain(function), found[1], int(found[2]))
        for address, function, place in zip(addresses, answer[::2], answer[1::2], strict=False)
        if (found := _LINE.fullmatch(place)) and "??" not in (found[1], function)
    }


def same_code(first: str, second: str) -> bool:
    """Returns whether two programs have the same instructions at the same addresses."""
    dumps = [process.run(["readelf", "-x", ".text", file]).stdout for file in (first, second)]
    return bool(dumps[0]) and dumps[0] == dumps[1]
