"""Short runs of assembly on the real CPU, in which the tracer must see a leak or must not.

Each starts with the secret in rax and at [rbx], with zero in rcx and at [rbx+8] to [rbx+255], and
ends in a branch on rdx.
"""

import platform

import pytest

from fieldbench.catalog.ops import OPS
from fieldbench.checks import leaks
from fieldbench.machine.symbols import function_at
from fieldbench.options import Options
from fieldbench.runs.plan import make_plan
from fieldbench.toolchain import host
from fieldbench.worker.following import Tracer

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer is for x86")

LEAKING = [
    "mov rdx, rax",
    "mov dh, al",
    "movsx rdx, al; shr rdx, 60",
    "mov [rbx+61], rax; movzx edx, byte ptr [rbx+66]",
    "push qword ptr [rbx]; pop rdx",
    "xchg rax, rdx",
    "xchg [rbx], rdx",
    "lea rdx, [rcx+2*rax]",
    "cmp rax, 5; sbb rdx, rdx",
    "cmp rax, 5; inc rcx; setc dl",
    "cmp rax, 5; shl rdx, cl; mov edx, 0; setc dl",
    "cmp rax, 5; cmovc rdx, rcx",
    "cmp rax, 5; pushfq; xor edx, edx; popfq; setz dl",
    "mov rdx, rax; cmp ecx, 1; cmovz rdx, rcx",
    "mov rdx, rax; bsf rdx, rcx",
    "mul rcx",
    "mov rdx, rax; mov dl, 0",
    "mov rdx, rax; and rdx, 0x100",
    "movq xmm0, rax; pslldq xmm0, 8; pextrq rdx, xmm0, 1",
    "movq xmm0, rax; movhps xmm0, [rbx+8]; movq rdx, xmm0",
    "movq mm3, rax; pxor mm0, mm0; movq rdx, mm3; emms",
    "fild qword ptr [rbx]; fld1; fxch; fistp qword ptr [rbx+8]; fstp st; mov rdx, [rbx+8]",
    "mov rsi, rbx; lea rdi, [rbx+64]; mov ecx, 3; rep movsq; mov rdx, [rbx+64]",
    "lea rdi, [rbx+64]; mov ecx, 3; rep stosq; mov rdx, [rbx+80]",
    "mov rsi, rbx; lea rdi, [rbx+64]; mov ecx, 8; repe cmpsb",
    "and eax, 7; mov ecx, eax; lea rdi, [rbx+64]; rep stosb",
    "mov [rbx+64], rax; lea rsi, [rbx+64]; mov [rbx+8], rsi; mov rdi, [rbx+8]; mov rdx, [rdi]",
    "and eax, 7; prefetcht0 [rbx+rax]",
    "and eax, 7; mov byte ptr [rbx+rax+64], 0",
    "mov rcx, rax; jrcxz 2f; 2:",
    "lea rsi, [rip+2f]; lea rdi, [rip+2f]; test al, 1; cmovz rsi, rdi; jmp rsi; 2:",
    "cvtsi2sd xmm0, rax; sqrtsd xmm0, xmm0",
    "avx2: vpxor xmm0, xmm0, xmm0; vpmaskmovq [rbx], xmm0, xmm0; mov rdx, [rbx]",
    "avx2: vpbroadcastq ymm0, [rbx]; movq xmm0, rcx; vextracti128 xmm0, ymm0, 1; vmovq rdx, xmm0",
    "avx2: and eax, 7; vmovq xmm1, rax; vpcmpeqd xmm2, xmm2, xmm2;"
    "vpgatherqq xmm0, [rbx+xmm1], xmm2",
    "adx: cmp rax, 5; mov ecx, 0; adox rcx, rcx; mov rdx, rcx",
    "avx512bw: kmovq k1, rax; kortestq k1, k1; setz dl",
    "avx512bw: kmovq k1, rax; vmovdqa64 zmm0{k1}{z}, [rbx+64]; vmovq rdx, xmm0",
    "avx512bw: mov esi, 2; kmovq k1, rsi; vpxor xmm0, xmm0, xmm0; vmovdqu64 [rbx]{k1}, zmm0;"
    "mov rdx, [rbx]",
    "avx512bw: vmovq xmm20, rax; vzeroupper; vpternlogq zmm20, zmm20, zmm20, 0x55;vmovq rdx, xmm20",
]
CLEAN = [
    "mov rdx, rax; xor edx, edx",
    "mov rdx, rax; sub rdx, rdx",
    "mov rdx, rax; or rdx, -1",
    "mov rdx, rax; and edx, 0",
    "mov rdx, rax; cmp ecx, 1; sbb rdx, rdx",
    "mov dl, al; and rdx, -256",
    "add rax, rax; dec rcx; setz dl",
    "cmp rax, 5; cmovc rax, rcx; adc rax, rax",
    "push rax; push rcx; pop rdx; pop rax",
    "push rbp; mov rbp, rsp; push rax; leave",
    "mov rdx, rax; xchg rdx, rcx",
    "mov rdx, rax; inc ecx; bsr rdx, rcx",
    "mov [rbx+8], eax; mov edx, [rbx+12]",
    "movups xmm0, [rbx]; movups [rbx+56], xmm0; mov rdx, [rbx+64]",
    "movq xmm0, rax; movq xmm0, rcx; movq rdx, xmm0",
    "movq xmm0, rax; pcmpeqd xmm0, xmm0; movq rdx, xmm0",
    "mov rsi, rbx; lea rdi, [rbx+64]; mov ecx, 3; rep movsq; mov rdx, [rbx+72]; add rdx, rdi",
    "mov rdi, rbx; xor eax, eax; mov ecx, 8; rep stosb; mov rdx, [rbx]",
    "nop dword ptr [rax+rax]",
    "mov eax, 9; inc ecx; div rcx",
    "adx: add rax, rax; mov esi, 1; dec esi; adox rdx, rsi",
    "avx2: vpbroadcastq ymm0, [rbx]; vzeroupper; vmovdqu [rbx+64], ymm0; mov rdx, [rbx+80]",
    "avx512bw: vmovq xmm0, rax; vpternlogd zmm0, zmm0, zmm0, 0xff; vmovq rdx, xmm0",
    "avx512bw: kmovq k1, rax; kxnorw k1, k1, k1; kmovw edx, k1",
    "avx512bw: kmovq k1, rax; vmovdqu64 zmm0{k1}, [rbx]",
    "avx512bw: mov esi, 255; kmovq k1, rsi; vpxor xmm0, xmm0, xmm0; vmovdqu8 [rbx]{k1}, zmm0;"
    "mov rdx, [rbx]",
    "avx512bw: mov esi, 2; kmovq k1, rsi; vmovdqu64 zmm0{k1}{z}, [rbx]; vmovq rdx, xmm0",
]
BEYOND_IT = {
    "xlat": "and eax, 7; xlatb",
    "fxsave": "sub rsp, 512; fxsave [rsp]; add rsp, 512",
    "system call 1": "mov eax, 1; mov edi, 2; mov rsi, rbx; syscall",
}
CONDITIONS = [no + c for c in ("o", "b", "e", "be", "s", "p", "l", "le") for no in ("", "n")]

FRAME = """#include <fieldbench.h>
const size_t bench_element_size = 1;
void bench_decode(void *r, const uint8_t *bytes) { *(uint8_t *)r = *bytes; }
void bench_encode(uint8_t *bytes, const void *a) { *bytes = *(const uint8_t *)a; }
static void run(void piece(uint64_t *), uint8_t secret) {
    _Alignas(64) uint64_t memory[32] = {secret * 0x0101010101010101u};
    piece(memory);
}
"""


def traced(folder, pieces, result="0"):
    """Returns the trace of a `sqr` that runs each piece as a function named by its number."""
    source, calls = FRAME, ""
    for number, piece in enumerate(pieces):
        start = "push rbx; mov rbx, rdi; mov rax, [rbx]; xor ecx, ecx; xor edx, edx"
        body = f"{start}; {piece}; test rdx, rdx; jz 1f; 1: pop rbx; ret"
        source += f'void piece{number}(uint64_t *);\n__asm__(".intel_syntax noprefix; .text; '
        source += f'.globl piece{number}; piece{number}: {body}; .att_syntax");\n'
        calls += f"run(piece{number}, x);"
    source += "void bench_sqr(void *r, const void *a) { uint8_t x = *(const uint8_t *)a;"
    (folder / "pieces.c").write_text(f"{source} {calls} *(uint8_t *)r = {result}; }}\n")
    options = Options.of(field="251", with_=folder / "pieces.c", impl="user")
    (job,) = make_plan(options, check_only=True).jobs
    job.prepare(timeout=60)
    with Tracer(job.built, leaks.QUICK) as tracer:
        return tracer.trace(OPS["sqr"])


def runnable(pieces):
    """Returns the pieces that this CPU can run, without the feature that they start with."""
    split = [
        piece.split(": ", 1) if piece[:3] in ("avx", "adx") else ["", piece] for piece in pieces
    ]
    return [code for feature, code in split if not feature or feature in host.features()]


def test_exactly_the_leaking_pieces_are_found(tmp_path):
    pieces = runnable(LEAKING + CLEAN)
    trace = traced(tmp_path, pieces, result="x")
    found = {pieces[int(function_at(leak.site).removeprefix("piece"))] for leak in trace.leaks}
    assert trace.gave_up == ""
    assert found == set(runnable(LEAKING))


def test_each_conditional_jump_goes_where_the_cpu_would(tmp_path):
    """The tracer takes jumps in the worker's stead. A wrong one ends in an invalid instruction."""
    flags = "mov esi, ecx; and esi, 0x8c5; push rsi; popfq"
    next_flags = "or ecx, ~0x8c5; inc ecx; and ecx, 0x8c5; jnz 2b"
    pieces = [
        f"2: {flags}; set{c} dil; j{c} 3f; xor dil, 1; 3: dec dil; movzx edi, dil;"
        f"xchg ecx, edi; jrcxz 5f; ud2; 5: mov ecx, edi; {next_flags}"
        for c in CONDITIONS
    ]
    trace = traced(tmp_path, pieces, result="x")
    assert (trace.gave_up, trace.leaks) == ("", ())


@pytest.mark.parametrize("name", BEYOND_IT)
def test_what_could_lose_the_secret_ends_the_test(name, tmp_path):
    assert name in traced(tmp_path, [BEYOND_IT[name]], result="x").gave_up


def test_a_secret_that_never_reaches_the_result_was_not_followed(tmp_path):
    assert "not seen to reach the result" in traced(tmp_path, []).gave_up
