"""Prints a lane program of four lanes in AVX2 intrinsics, and one of eight in AVX-512's."""

from fieldgen.ir.lane.program import FREE, IFMA_BITS, WORD, Instruction, LaneProgram, Value

_SIGN = 1 << 63
# A program of up to this length has registers to spare, and its loads are much of its time.
_MOST_SHORT_INSTRUCTIONS = 32
_INTRINSICS = {
    "add": "add_epi64",
    "sub": "sub_epi64",
    "and": "and_si{bits}",
    "xor": "xor_si{bits}",
    "shl": "slli_epi64",
    "shr": "srli_epi64",
    "mul": "mul_epu32",
    "add_low": "madd52lo_epu64",
    "add_high": "madd52hi_epu64",
    "add_halves": "add_epi32",
    "sub_halves": "sub_epi32",
    "mul_halves": "mullo_epi32",
    "min_halves": "min_epu32",
}


def statements(code: LaneProgram) -> list[str]:
    instructions = code.instructions()
    printer = _Printer(code.lanes, is_short=len(instructions) <= _MOST_SHORT_INSTRUCTIONS)
    instructions = _without_needless_masks(instructions)
    body = [line for each in instructions for line in printer.statements(each)]
    return printer.table() + body


def _without_needless_masks(instructions: list[Instruction]) -> list[Instruction]:
    """Returns them less each mask of 52 bits on a mere factor of IFMA, which reads no more."""
    whole = {
        value
        for op, _, inputs, _, _ in instructions
        for value in (inputs[:1] if op in ("add_low", "add_high") else inputs)
    }

    def is_needless(op: str, result: Value, inputs: tuple[Value, ...]) -> bool:
        masks = op == "and" and inputs[1].low == inputs[1].high == (1 << IFMA_BITS) - 1
        return masks and result not in whole

    return [
        each._replace(op="assume", inputs=each.inputs[:1]) if is_needless(*each[:3]) else each
        for each in instructions
    ]


class _Printer:
    def __init__(self, lanes: int, is_short: bool) -> None:
        self._lanes, self._bits, self._is_short = lanes, 64 * lanes, is_short
        self._type = f"__m{self._bits}i"
        self._names: dict[Value, str] = {}
        self._constants: dict[tuple[int, ...], str] = {}
        self._products: set[Value] = set()

    def table(self) -> list[str]:
        """Returns the constants. They are hidden, or gcc 12 builds each anew from a register.

        A short program loads each once, and a long one reads them where it needs them.
        """
        rows = (", ".join(f"{n & WORD:#x}" for n in row) for row in self._constants)
        aligned = f"__attribute__((aligned({self._bits // 8})))"
        lines = [
            f"static const uint64_t constants[][{self._lanes}] {aligned} = {{",
            *(f"    {{{row}}}," for row in rows),
            "};",
        ]
        table = f"(const {self._type} *)constants"
        if self._is_short:
            lines.append(f"{self._type} constant[{len(self._constants)}];")
            lines += (
                f'__asm__("vmovaps {{%1, %0|%0, %1}}" : "=v"({name}) : "m"(({table})[{i}]));'
                for i, name in enumerate(self._constants.values())
            )
        else:
            lines += f"const {self._type} *constant = {table};", '__asm__("" : "+r"(constant));'
        return lines if self._constants else []

    def statements(self, instruction: Instruction) -> list[str]:
        op, result, inputs, immediates, array = instruction
        if op == "store":
            place = f"({self._type} *){array} + {immediates[0]}"
            return [f"{self._call('storeu_si{bits}', place, self._names[inputs[0]])};"]
        if op in FREE:
            self._names[result] = self._names[inputs[0]] if inputs else self._constant(immediates)
            return []
        name = self._names[result] = f"t{result.number}"
        line = f"{self._type} {name} = {self._expression(instruction)};"
        if op == "mul":
            self._products.add(result)
        if op == "add" and self._products.intersection(inputs):
            # Left to itself, gcc reorders a long sum so that all its products are live at once.
            return [line, f'__asm__("" : "+v"({name}));']
        return [line]

    def _constant(self, numbers: tuple[int, ...]) -> str:
        if not any(numbers):
            return self._call("setzero_si{bits}")
        return self._constants.setdefault(numbers, f"constant[{len(self._constants)}]")

    def _call(self, name: str, *arguments: object) -> str:
        return f"_mm{self._bits}_{name.format(bits=self._bits)}({', '.join(map(str, arguments))})"

    def _expression(self, instruction: Instruction) -> str:
        op, _, inputs, immediates, array = instruction
        names, wide = [self._names[value] for value in inputs], self._lanes == 8
        match op:
            case "load":
                place = f"(const {self._type} *){array} + {immediates[0]}"
                return self._call("loadu_si{bits}", place)
            case "flag":
                spread = self._call("set1_epi32", array)
                moved = self._call("srlv_epi64", spread, self._constant((*range(self._lanes),)))
                return self._call("and_si{bits}", moved, self._constant((1,) * self._lanes))
            case "if_below" if wide:
                below = self._call("cmplt_epu64_mask", *names[:2])
                return self._call("mask_blend_epi64", below, names[3], names[2])
            case "if_below":
                return self._if_below_in_avx2(inputs)
            case "high_twice":
                # Straight from memory, this shuffle costs no more than a load.
                floats = self._call("castsi{bits}_ps", *names)
                return self._call("castps_si{bits}", self._call("movehdup_ps", floats))
            case "halves" if wide:
                return self._call("mask_blend_epi32", "0xaaaa", *names)
            case "halves":
                return self._call("blend_epi32", *names, "0xaa")
            case "permute":
                return self._permute(names[0], immediates)
            case "permute_by":
                return self._call("permutexvar_epi64", names[1], names[0])
            case "add_where" | "sub_where":
                mask = sum(taken << lane for lane, taken in enumerate(immediates))
                return self._call(f"mask_{op[:3]}_epi64", names[2], f"{mask:#x}", *names[:2])
            case "clmul":
                return self._call("clmulepi64_epi128", *names, f"0x{immediates[1]}{immediates[0]}")
            case "shuffle":
                return self._shuffle(names, immediates)
            case "blend":
                taken = sum(3 * side << 2 * lane for lane, side in enumerate(immediates))
                return self._call("blend_epi32", *names, f"{taken:#x}")
        return self._call(_INTRINSICS[op], *names, *immediates)

    def _if_below_in_avx2(self, inputs: tuple[Value, ...]) -> str:
        """Returns the choice. AVX2 compares signed numbers only, so large ones are offset."""
        x, y, then, otherwise = (self._names[value] for value in inputs)
        if max(inputs[0].high, inputs[1].high) >= _SIGN:
            sign = self._constant((_SIGN,) * self._lanes)
            x, y = (self._call("xor_si{bits}", name, sign) for name in (x, y))
        below = self._call("cmpgt_epi64", y, x)
        if inputs[3].low == inputs[3].high == 0:
            return self._call("and_si{bits}", below, then)
        return self._call("blendv_epi8", otherwise, then, below)

    def _shuffle(self, names: list[str], sources: tuple[int, ...]) -> str:
        if sources in ((0, 4, 2, 6), (1, 5, 3, 7)):
            return self._call(("unpacklo_epi64", "unpackhi_epi64")[sources[0]], *names)
        low, high = sources[0] // 2, sources[2] // 2
        if sources != (2 * low, 2 * low + 1, 2 * high, 2 * high + 1):
            raise ValueError(f"no instruction takes the lanes {sources}")
        return self._call("permute2x128_si256", *names, f"{low | high << 4:#x}")

    def _permute(self, x: str, sources: tuple[int, ...]) -> str:
        """Returns the permutation, which is quicker if it does the same within each 128 bits."""
        first, second = sources[:2]
        if max(first, second) < 2 and sources[2:] == (first + 2, second + 2):
            order = (0x4, 0xE)[first] | (0x40, 0xE0)[second]
            return self._call("shuffle_epi32", x, f"{order:#x}")
        order = sum(source << 2 * lane for lane, source in enumerate(sources))
        return self._call("permute4x64_epi64", x, f"{order:#x}")
