"""Holds the model of every instruction against the CPU, in each form that the decoder knows."""

import ctypes
import io
import mmap
import re
import subprocess
from pathlib import Path
from random import Random

import pytest

iced = pytest.importorskip("iced_x86")

from fieldbench.machine.instruction import decode  # noqa: E402
from fieldbench.prove.graph import Graph, constant, node_of  # noqa: E402
from fieldbench.prove.verdict import Deadline, OpenError  # noqa: E402
from fieldbench.prove.x86 import avx512, call, scalar  # noqa: E402
from fieldbench.prove.x86.state import FLAGS, Memory, State  # noqa: E402
from fieldbench.toolchain import host  # noqa: E402

R = iced.Register
BITS = dict(zip(FLAGS, (0, 11, 7, 6, 2), strict=True))
GENERAL = (R.RAX, R.RCX, R.RDX, R.RBX)
BANKS = {"R8": R.AL, "R16": R.AX, "R32": R.EAX, "R64": R.RAX, "K": R.K0}
VECTOR_BANKS = {"XMM": R.XMM0, "YMM": R.YMM0, "ZMM": R.ZMM0}
SAMPLES, MEMORY, SECOND_POINTER = 12, 96, 64
FEATURES = {name.replace("_", "") for name in host.features()}
HAS_AVX512 = {"avx512f", "avx512bw", "avx512dq", "avx512vl"} <= FEATURES
# These are the vectors that on_cpu.c loads. Only EVEX can name those beyond the first four.
VECTORS = (0, 1, 2, 3, 16, 31) if HAS_AVX512 else (0, 1, 2, 3)
REGISTERS = [
    *((R.ZMM0 if HAS_AVX512 else R.YMM0) + i for i in VECTORS),
    *(R.K0 + i for i in range(4 * HAS_AVX512)),
    *GENERAL,
]
SIZES = [iced.RegisterExt.size(register) for register in REGISTERS]
# These move the stack or the program counter, so they are tried within short programs.
PROGRAMS = {
    "push": "50 6afe 59 5a",
    "pop": "ff36 8f4608",
    "leave": "55 4889e5 50 53 c9",
    "call": "e802000000 eb04 48f7d0 c3",
    "jmp": "488d0d05000000 ffe1 48f7d0 31c9",
    "ret": "",
    "movsq": "b903000000 f348a5 48a5",
    "stosq": "b902000000 f348ab 48ab",
    "endbr64": "f30f1efa",
    **{f"jump {n}": f"7{n:x}03 48f7d0" for n in range(16) if n not in (10, 11)},
    **{f"cmp, set {n}": f"4839c8 0f9{n:x}c2" for n in range(16) if n not in (10, 11)},
    "a mask": "4801c8 4819db 4821da",
    "a choice by xor": "4839c8 4819db 4889c2 4831ca 4821da 4831d0",
}


def named(module):
    return {value: name for name, value in vars(module).items() if name.isupper()}


KINDS, MNEMONICS = named(iced.OpCodeOperandKind), named(iced.Mnemonic)
CPUID = {value: name.lower().replace("_", "") for value, name in named(iced.CpuidFeature).items()}


class Cpu:
    def __init__(self, folder):
        source, library = Path(__file__).with_name("on_cpu.c"), folder / "on_cpu.so"
        flags = ["-O1", "-shared", "-fPIC", *["-mavx512bw"] * HAS_AVX512]
        subprocess.run(["cc", *flags, source, "-o", library], check=True)
        self._run = ctypes.CDLL(str(library)).run
        self._page = mmap.mmap(-1, 8192, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
        self.code = ctypes.addressof(ctypes.c_char.from_buffer(self._page))
        self.data = self.code + 4096

    def load(self, code):
        self._page[: len(code)] = code

    def run(self, values):
        """Takes and returns the registers, the memory, and the flags one by one."""
        count = len(REGISTERS)
        flags = sum(bit << at for bit, at in zip(values[count + 1 :], BITS.values(), strict=True))
        words, sizes = (
            (*values[:count], flags, self.data, self.data + SECOND_POINTER),
            [*SIZES, 8, 8, 8],
        )
        packed = b"".join(w.to_bytes(size, "little") for w, size in zip(words, sizes, strict=True))
        state = ctypes.create_string_buffer(packed)
        self._page[4096 : 4096 + MEMORY] = values[count].to_bytes(MEMORY, "little")
        self._run(state, ctypes.c_void_p(self.code))
        saved = io.BytesIO(state.raw)
        *after, flags = (int.from_bytes(saved.read(size), "little") for size in sizes[:-2])
        memory = int.from_bytes(self._page[4096 : 4096 + MEMORY], "little")
        return [*after, memory, *(flags >> at & 1 for at in BITS.values())]


@pytest.fixture(scope="module")
def cpu(tmp_path_factory):
    if not {"avx2", "adx", "bmi2", "pclmulqdq"} <= set(host.features()):
        pytest.skip("this CPU lacks instructions that are modelled")
    return Cpu(tmp_path_factory.mktemp("cpu"))


def hard(width, rng):
    if width > 64:
        return sum(hard(64, rng) << at for at in range(0, width, 64))
    edges = (0, 1, -1, 1 << 63, (1 << 63) - 1, 1 << 31, (1 << 32) - 1, rng.randrange(70))
    edges += ((1 << 52) - 1, 1 << 52)
    return (rng.choice(edges) if rng.random() < 0.5 else rng.getrandbits(64)) % (1 << width)


def agrees(cpu, code, rng, symbolic):
    """Asserts that the model gives what the CPU does. Returns False if the model declines."""
    code += b"\xc3"
    graph, widths = Graph(), [8 * size for size in (*SIZES, MEMORY)] + [1] * len(BITS)
    words, columns, inputs = [], [], {}
    for width in widths:
        if rng.random() < symbolic:
            words.append(graph.unknown(width))
            columns.append([hard(width, rng) for _ in range(SAMPLES)])
            inputs[node_of(words[-1][0])] = columns[-1]
        else:
            columns.append([hard(width, rng)] * SAMPLES)
            words.append(constant(columns[-1][0], width))
    state = State(graph, Memory(graph, None))
    pointers = {R.RSI: constant(cpu.data, 64), R.RDI: constant(cpu.data + SECOND_POINTER, 64)}
    for register, word in (dict(zip(REGISTERS, words, strict=False)) | pointers).items():
        state.set_register(register, word)
    state.memory.writable.append(range(cpu.data, cpu.data + MEMORY))
    state.memory.put(cpu.data, words[len(REGISTERS)])
    state.flags = {
        flag: word[0].__int__ for flag, word in zip(BITS, words[-len(BITS) :], strict=True)
    }
    try:
        call.follow(
            state, lambda at: decode(code[at - cpu.code :], at, 64), cpu.code, (), Deadline(9)
        )
    except OpenError:
        return False
    outputs = [*map(state.register, REGISTERS), state.memory.read(cpu.data, MEMORY)]
    outputs += [(state.flag(flag),) if flag in state.flags else () for flag in BITS]
    modelled = graph.evaluate(outputs, inputs, SAMPLES)
    cpu.load(code)
    for before, after in zip(zip(*columns, strict=True), zip(*modelled, strict=True), strict=True):
        real = [value if word else 0 for value, word in zip(cpu.run(before), outputs, strict=True)]
        assert list(after) == real, f"{decode(code, 0, 64).text()} on {list(map(hex, before))}"
    return True


def encoded(info, rng, in_memory, masking="", broadcast=False):
    """Returns the instruction with random operands, or None if it has one of an unusual kind."""
    made = iced.Instruction()
    made.code, made.is_broadcast = info.code, broadcast
    if masking:
        made.op_mask, made.zeroing_masking = R.K1 + rng.randrange(3), masking == "zeroing"
    vectors = VECTORS if info.encoding == iced.EncodingKind.EVEX else VECTORS[:4]
    for i, kind in enumerate(KINDS[kind] for kind in info.op_kinds()):
        bank = kind.partition("_")[0]
        if kind == "MEM" or (in_memory and kind.endswith("_OR_MEM")):
            made.set_op_kind(i, iced.OpKind.MEMORY)
            made.memory_base, made.memory_displ_size = R.RDI, 1
            made.memory_displacement = -SECOND_POINTER % (1 << 64)
            if info.mnemonic == iced.Mnemonic.LEA:
                made.memory_base, made.memory_index = rng.choices(GENERAL, k=2)
                made.memory_index_scale = rng.choice((1, 2, 4, 8))
                made.memory_displacement = rng.randrange(-128, 128) % (1 << 64)
        elif bank in VECTOR_BANKS:
            made.set_op_register(i, VECTOR_BANKS[bank] + rng.choice(vectors))
        elif bank in BANKS and "MPX" not in kind:
            with_high_bytes = bank == "R8" and info.operand_size != 64
            made.set_op_register(i, BANKS[bank] + rng.randrange(8 if with_high_bytes else 4))
        elif kind in ("AL", "CL", "AX", "EAX", "RAX"):
            made.set_op_register(i, getattr(R, kind))
        elif match := re.fullmatch(r"IMM(\d+)(?:SEX(\d+))?(_CONST_1)?", kind):
            name = f"IMMEDIATE{match[1]}" + (f"TO{match[2]}" if match[2] else "")
            made.set_op_kind(i, getattr(iced.OpKind, name))
            half = 1 << int(match[1]) - 1
            value = 1 if match[3] else rng.choice((0, rng.randrange(33), rng.randrange(2 * half)))
            if match[2]:
                made.set_immediate_i64(i, (value + half) % (2 * half) - half)
            else:
                made.set_immediate_u64(i, value)
        else:
            return None
    encoder = iced.Encoder(64)
    encoder.encode(made, 0)
    return encoder.take_buffer()


def forms():
    features = set(host.features())
    for code in named(iced.Code):
        info = iced.OpCodeInfo(code)
        name = MNEMONICS[info.mnemonic].lower()
        is_plain = info.encoding in (iced.EncodingKind.LEGACY, iced.EncodingKind.VEX)
        lacking = (
            code == iced.Code.VEX_VPCLMULQDQ_YMM_YMM_YMMM256_IMM8 and "vpclmulqdq" not in features
        )
        if (
            name in call.MODELS
            and name not in PROGRAMS
            and is_plain
            and info.mode64
            and not lacking
        ):
            yield name, info


@pytest.mark.parametrize("rounds", [1, pytest.param(4, marks=pytest.mark.sweep)])
def test_every_form_of_every_model_agrees_with_the_cpu(cpu, rounds):
    rng, tried = Random(rounds), set()
    for name, info in forms():
        for in_memory in (False, True) * rounds:
            # A count or a mask must be known, so a model that declines gets more constants.
            for symbolic in (1, 0.5, 0.5, 0)[rounds > 1 and rng.random() < 0.5 :]:
                if (code := encoded(info, rng, in_memory)) and agrees(cpu, code, rng, symbolic):
                    tried.add(name)
                    break
    assert tried == call.MODELS.keys() - PROGRAMS.keys()


def newer_forms():
    """Returns, by name, the forms with a model that came with AVX-512 or GFNI and run here."""
    found = {}
    for info in map(iced.OpCodeInfo, named(iced.Code)):
        (made := iced.Instruction()).code = info.code
        name = MNEMONICS[info.mnemonic].lower()
        is_newer = name in call.MODELS and info.encoding == iced.EncodingKind.EVEX
        runs = {CPUID[feature] for feature in made.cpuid_features()} <= FEATURES
        if (is_newer or name in avx512.NAMES) and info.mode64 and runs:
            found.setdefault(name, []).append(info)
    return found


def uses_of(info):
    """Yields each choice of a source in memory, of masking, and of a broadcast."""
    kinds = [KINDS[kind] for kind in info.op_kinds()]
    for in_memory in (False, True)[: 1 + any(kind.endswith("_OR_MEM") for kind in kinds)]:
        stores = kinds[0] == "MEM" or (in_memory and kinds[0].endswith("_OR_MEM"))
        zeroing = ["zeroing"] * (info.can_use_zeroing_masking and not stores)
        for masking in ("", *["merging"] * info.can_use_op_mask_register, *zeroing):
            for broadcast in (False, True)[: 1 + (in_memory and info.can_broadcast)]:
                yield in_memory, masking, broadcast


@pytest.mark.parametrize("most", [2, pytest.param(None, marks=pytest.mark.sweep)])
def test_the_models_of_avx512_agree_with_the_cpu(cpu, most):
    """The sweep tries every length and use of each instruction, and the quick test a few."""
    if not HAS_AVX512:
        pytest.skip("this CPU lacks AVX-512")
    rng, tried, offered = Random(most or 0), set(), newer_forms()
    for name, infos in offered.items():
        cases = [(info, use) for info in infos for use in uses_of(info)]
        compared = 0
        for info, use in rng.sample(cases, len(cases)):
            code = encoded(info, rng, *use)
            if code and any(agrees(cpu, code, rng, share) for share in (1, 0.5, 0)):
                tried.add(name)
                if (compared := compared + 1) == most:
                    break
    assert tried >= offered.keys() & avx512.NAMES
    if {"avx512ifma", "avx512vbmi", "avx512vbmi2", "gfni"} <= FEATURES:
        assert tried >= avx512.NAMES


def test_a_wrong_width_of_a_mask_is_noticed(cpu, monkeypatch):
    if not HAS_AVX512:
        pytest.skip("this CPU lacks AVX-512")
    monkeypatch.setitem(avx512._MASKABLE, "vpaddq", (32, call.MODELS["vpaddq"]))
    with pytest.raises(AssertionError, match="vpaddq"):
        agrees(cpu, bytes.fromhex("62f1f549d4c2"), Random(1), 1)


@pytest.mark.parametrize("name", PROGRAMS)
def test_short_programs_agree_with_the_cpu(cpu, name):
    rng, code = Random(name), bytes.fromhex(PROGRAMS[name])
    for _ in range(12 if name.startswith("jump") else 2):
        assert agrees(cpu, code, rng, 0 if name.startswith("jump") else 1)


def test_a_wrong_model_is_noticed(cpu, monkeypatch):
    monkeypatch.setitem(call.MODELS, "adc", scalar.MODELS["add"])
    with pytest.raises(AssertionError, match="adc"):
        agrees(cpu, bytes.fromhex("4811c8"), Random(1), 1)


@pytest.mark.parametrize("code", ["48f7f1", "0f31", "c5fd58c1", "7200", "488b00", "48d3e0"])
def test_what_is_not_modelled_or_depends_on_data_is_declined(cpu, code):
    assert not agrees(cpu, bytes.fromhex(code), Random(1), 1)
