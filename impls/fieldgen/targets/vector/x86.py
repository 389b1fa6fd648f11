"""Prints a vector program as SSE, AVX2 and AVX-512 intrinsics."""

from fieldgen.ir.vector.program import WORD, Instruction, Vector

_TYPES = {1: "__m128i", 2: "__m256i", 4: "__m512i"}
_FAMILIES = {1: "_mm", 2: "_mm256", 4: "_mm512"}

# Row 7 - i of a matrix names the input bit that goes to output bit i.
_SPREAD_MATRICES = (0x0100020004000800, 0x1000200040008000)
_SPREAD_TABLE = 0x5554515045444140_1514111005040100


def features_to_use(needs: frozenset[str], present: frozenset[str]) -> frozenset[str]:
    """Returns the needs, and for carry-less code AVX's three operands and AVX-512's XOR too."""
    if "pclmulqdq" not in needs:
        return needs
    groups = ({"avx2"}, {"avx2", "avx512f", "avx512vl", "avx512bw"}, {"gfni"})
    return needs.union(*(group for group in groups if group <= present))


def widest(features: frozenset[str]) -> int:
    if "vpclmulqdq" not in features:
        return 1
    return 4 if "avx512bw" in features else 2


def includes(features: frozenset[str]) -> tuple[str, ...]:
    """Returns the headers. That of all intrinsics is slow to compile, so is avoided if possible."""
    if features & {"avx2", "bmi2", "gfni", "vpclmulqdq"}:
        return ("immintrin.h",)
    if "pclmulqdq" in features:
        return ("tmmintrin.h", "wmmintrin.h")
    return ("emmintrin.h",) if features else ()


def cflags(features: frozenset[str]) -> tuple[str, ...]:
    """Returns the flags. Copies must stay narrow: a wide load cannot take data from two stores."""
    flags = sorted("-mpclmul" if name == "pclmulqdq" else f"-m{name}" for name in features)
    return (*flags, "-mprefer-vector-width=128") if "avx2" in features else tuple(flags)


def statements(instructions: list[Instruction], features: frozenset[str]) -> list[str]:
    """Returns the C statements. An array points to a struct with a member `w`."""
    printer = _Printer(features, _partial_sums(instructions, features))
    return [line for instruction in instructions if (line := printer.statement(instruction))]


def _partial_sums(instructions: list[Instruction], features: frozenset[str]) -> set[Vector]:
    """Returns the sums to hide from the compiler, which would add their latest term first.

    With AVX-512 there are none, so that it can add three terms at once.
    """
    if "avx512vl" in features:
        return set()
    sums = [each for each in instructions if each.op == "xor"]
    return {each.result for each in sums} & {term for each in sums for term in each.inputs}


def _call(lanes: int, name: str, *arguments: object) -> str:
    function = f"{_FAMILIES[lanes]}_{name.format(bits=128 * lanes)}"
    return f"{function}({', '.join(map(str, arguments))})"


def _constant(value: int, lanes: int = 1) -> str:
    words = [value >> 64, value & WORD]
    literals = [f"(long long){word:#x}" if word >> 63 else f"{word:#x}" for word in words]
    return _call(lanes, "set_epi64" if lanes == 4 else "set_epi64x", *literals * lanes)


class _Printer:
    def __init__(self, features: frozenset[str], hidden: set[Vector]) -> None:
        self._features = features
        self._hidden = hidden
        self._names: dict[Vector, str] = {}
        self._declared = 0

    def statement(self, instruction: Instruction) -> str | None:
        op, result, inputs, immediates, array = instruction
        if op == "store":
            lanes = inputs[0].lanes
            place = f"({_TYPES[lanes]} *){array}->w + {immediates[0]}"
            return f"{_call(lanes, 'storeu_si{bits}', place, self._name(inputs[0], lanes))};"
        if op == "assume":
            self._names[result] = self._names[inputs[0]]
            return None
        if op == "load":
            name = f"{array}{immediates[0]}"
            place = f"(const {_TYPES[result.lanes]} *){array}->w + {immediates[0]}"
            value = _call(result.lanes, "loadu_si{bits}", place)
        else:
            name = f"t{self._declared}"
            self._declared += 1
            value = self._expression(instruction)
        self._names[result] = name
        if result in self._hidden:
            return f'{_TYPES[result.lanes]} {name} = {value}; __asm__("" : "+x"({name}));'
        return f"const {_TYPES[result.lanes]} {name} = {value};"

    def _name(self, vector: Vector, lanes: int) -> str:
        return self._names[vector] if vector.bits else _call(lanes, "setzero_si{bits}")

    def _expression(self, instruction: Instruction) -> str:
        op, result, inputs, immediates, _ = instruction
        lanes = result.lanes
        names = [self._name(vector, lanes // 2 if op == "pack" else lanes) for vector in inputs]
        match op, *immediates:
            case "constant", int(value):
                return _constant(value, lanes)
            case ("xor" | "and",):
                return _call(lanes, op + "_si{bits}", *names)
            case "shift", int(count):
                return _call(lanes, "slli_epi64" if count > 0 else "srli_epi64", *names, abs(count))
            case "join", int(low), int(high):
                return _join(lanes, names, low, high, [not vector.bits for vector in inputs])
            case "clmul", int(x), int(y):
                name = "clmulepi64_si128" if lanes == 1 else "clmulepi64_epi128"
                return _call(lanes, name, *names, f"0x{y}{x}")
            case "nibbles", int(which), int(odd):
                return self._nibbles(lanes, names[0], which, odd)
            case "interleave", int(half):
                return _call(lanes, ("unpacklo_epi8", "unpackhi_epi8")[half], *names)
            case ("pack",) if lanes == 2 and names[0] == names[1]:
                return _call(lanes, "broadcastsi128_si256", names[0])
            case ("pack",):
                widened = _call(lanes, f"castsi{64 * lanes}_si{{bits}}", names[0])
                insert = "inserti128_si256" if lanes == 2 else "inserti64x4"
                return _call(lanes, insert, widened, names[1], 1)
            case "lane", int(index):
                return _lane(inputs[0].lanes, names[0], index)
        raise NotImplementedError(f"no x86 form of {op}")

    def _nibbles(self, lanes: int, x: str, which: int, odd: int) -> str:
        """Returns the square of the low or high half of each byte, times z if `odd` is 1."""
        if "gfni" in self._features:
            matrix = _call(
                lanes,
                "set1_epi64" if lanes == 4 else "set1_epi64x",
                f"{_SPREAD_MATRICES[which] >> 8 * odd:#018x}",
            )
            return _call(lanes, "gf2p8affine_epi64_epi8", x, matrix, 0)
        shifted = _call(lanes, "srli_epi64", x, 4) if which else x
        index = _call(lanes, "and_si{bits}", shifted, _call(lanes, "set1_epi8", 15))
        return _call(lanes, "shuffle_epi8", _constant(_SPREAD_TABLE << odd, lanes), index)


def _join(lanes: int, names: list[str], low: int, high: int, zero: list[bool]) -> str:
    """Returns a join by unpacking or swapping, the quickest shuffles; a zero suits either half."""
    if zero[0] or zero[1]:
        low = high = high if zero[0] else low
    if low == high:
        return _call(lanes, ("unpacklo_epi64", "unpackhi_epi64")[low], *names)
    if low == 0:
        return _call(lanes, "unpacklo_epi64", names[0], _swap(lanes, names[1]))
    if names[0] == names[1]:
        return _swap(lanes, names[0])
    return _call(lanes, "alignr_epi8", names[1], names[0], 8)


def _swap(lanes: int, x: str) -> str:
    return _call(lanes, "shuffle_epi32", x, "_MM_PERM_BADC" if lanes == 4 else "0x4e")


def _lane(lanes: int, x: str, index: int) -> str:
    if index == 0:
        return _call(lanes, "castsi{bits}_si128", x)
    return _call(lanes, "extracti128_si256" if lanes == 2 else "extracti32x4_epi32", x, index)
