"""Short runs of assembly on the real CPU, in which the tracer must see a leak or must not.

Each starts with the secret in rax and at [rbx], with zero in rcx and at [rbx+8] to [rbx+255], and
ends in a branch on rdx.
"""

import platform
import random
import re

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
    "and eax, 0x1000; mov edi, eax; xor esi, esi; mov eax, 28; syscall",  # madvise's address
    "and eax, 7; mov esi, eax; lea rdi, [rbx+64]; mov eax, 318; syscall",  # getrandom's length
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
    "mov r10, rax; xor edi, edi; xor esi, esi; mov eax, 28; syscall",  # not among its arguments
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
PIECES = 400

FRAME = """#include <fieldbench.h>
#include <stdio.h>
const size_t bench_element_size = 1;
void bench_decode(void *r, const uint8_t *bytes) { *(uint8_t *)r = *bytes; }
void bench_encode(uint8_t *bytes, const void *a) { *bytes = *(const uint8_t *)a; }
typedef uint64_t piece(uint64_t *);
extern piece *const pieces[];
static uint64_t run(piece *code, uint64_t secret) {
    _Alignas(64) uint64_t memory[32] = {secret};
    return code(memory);
}
static void list_those_that_vary(const char *path) {
    FILE *file = fopen(path, "w");
    for (int i = 0; pieces[i]; i++)
        for (uint64_t secret = 1; secret; secret <<= 1)
            if (run(pieces[i], 0) != run(pieces[i], secret) ||
                run(pieces[i], 0) != run(pieces[i], -secret))
                fprintf(file, "%d\\n", i);
    fclose(file);
}
const char *bench_init(bench_setup *setup) {
    if (NATIVELY)
        list_those_that_vary("varying");
    return NULL;
}
void bench_sqr(void *r, const void *a) {
    uint8_t x = *(const uint8_t *)a;
    for (int i = 0; pieces[i]; i++)
        run(pieces[i], x * 0x0101010101010101u);
    *(uint8_t *)r = RESULT;
}
"""


def traced(folder, pieces, result="x", natively=False):
    """Returns the trace of a `sqr` that runs each piece as a function named by its number."""
    source = f"#define RESULT {result}\n#define NATIVELY {natively:d}\n{FRAME}"
    for number, piece in enumerate(pieces):
        start = "push rbx; mov rbx, rdi; mov rax, [rbx]; xor ecx, ecx; xor edx, edx"
        body = f"{start}; {piece}; test rdx, rdx; jz 1f; 1: mov rax, rdx; pop rbx; ret"
        source += f'piece piece{number};\n__asm__(".intel_syntax noprefix; .text; '
        source += f'.globl piece{number}; piece{number}: {body}; .att_syntax");\n'
    names = "".join(f"piece{number}, " for number in range(len(pieces)))
    (folder / "pieces.c").write_text(f"{source}piece *const pieces[] = {{{names}0}};\n")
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
    trace = traced(tmp_path, pieces)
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
    trace = traced(tmp_path, pieces)
    assert (trace.gave_up, trace.leaks) == ("", ())


@pytest.mark.parametrize("name", BEYOND_IT)
def test_what_could_lose_the_secret_ends_the_test(name, tmp_path):
    assert name in traced(tmp_path, [BEYOND_IT[name]]).gave_up


def test_a_secret_that_never_reaches_the_result_was_not_followed(tmp_path):
    assert "not seen to reach the result" in traced(tmp_path, [], result="0").gave_up


# In these, R, E, W and L stand for a random register of 64, 32, 16 and 8 bits, X, Y and Z for a
# vector, K for a mask, M for memory, C for a condition and N for a small number.
FORMS = {
    "": "mov R, R|mov E, E|mov W, W|mov L, L|mov ah, cl|mov cl, ah|mov R, M|mov M, R|mov M, L|"
    "movzx E, L|movsx R, W|movsxd R, E|xchg R, R|xchg L, L|xchg E, E|xchg M, R|xadd R, R|"
    "cmpxchg R, R|add R, R|add L, L|adc R, R|sbb R, R|sbb E, E|sub E, E|cmp R, R|neg R|not W|inc R|"
    "dec L|and R, R|and E, 0xff00|or R, -256|or M, R|xor E, E|xor L, L|test R, R|test E, 256|"
    "shl R, cl|shr E, N|sar R, N|rol R, cl|rcl R, 1|shld R, R, cl|shrd R, R, N|bt R, R|bts R, N|"
    "bswap R|mul R|mul L|imul R, R|imul E, E, N|cqo|cdqe|bsf R, R|bsr E, E|setC L|cmovC R, R|"
    "cmovC E, M|lea R, [R+R]|push R; pop R|lahf|sahf|cmc|movq X, R|movd X, E|movq R, X|movq X, X|"
    "movups X, M|movups M, X|movhps X, M|movlps M, X|movsd X, X|movss X, M|movhlps X, X|pxor X, X|"
    "pandn X, X|paddq X, X|psubq X, X|pcmpeqd X, X|pcmpgtb X, X|pshufd X, X, N|punpcklqdq X, X|"
    "pinsrw X, E, N|pmovmskb E, X|psrldq X, N|cvtsi2sd X, R",
    "adx": "adcx R, R|adox R, R|mulx R, R, R|andn R, R, R|shlx R, R, R|tzcnt R, R|bzhi R, R, R",
    "avx2": "vmovdqu Y, M|vmovdqu M, Y|vmovdqa X, X|vpxor Y, Y, Y|vpor X, X, M|vpermq Y, Y, N|"
    "vextracti128 X, Y, 1|vinserti128 Y, Y, X, 1|vzeroupper|vptest Y, Y|vpblendvb Y, Y, Y, Y|"
    "vpmaskmovq M, Y, Y|vpmaskmovd Y, Y, M|pclmulqdq X, X, N|pblendvb X, X",
    "avx512vl": "kmovw K, E|kmovb E, K|kmovq M, K|kxnorw K, K, K|kandnq K, K, K|kortestw K, K|"
    "vpcmpeqb K, Z, Z|vptestnmq K{K}, Y, Y|vmovdqu8 M{K}, Z|vmovdqu32 Y{K}, M|vmovdqu16 Z{K}{z}, M|"
    "vmovdqa64 Z{K}, Z|vpxorq Z{K}, Z, Z|vpsubq Z{K}{z}, Z, Z|vpternlogq Z, Z, Z, N|"
    "vpcompressq M{K}, Z|vpexpandd Z{K}, M|vpbroadcastq Z, R|vpmovqb M{K}, Z|valignq Z, Z, Z, N",
}
CHOICES = {
    "R": ["rax", "rcx", "rdx"],
    "E": ["eax", "ecx", "edx"],
    "W": ["ax", "cx", "dx"],
    "L": ["al", "cl", "dl"],
    "X": ["xmm0", "xmm1"],
    "Y": ["ymm0", "ymm1"],
    "Z": ["zmm0", "zmm1"],
    "K": ["k1", "k2"],
    "M": [f"[rbx+{offset}]" for offset in (0, 4, 8, 16, 60)],
    "C": CONDITIONS,
    "N": ["0", "1", "3", "7"],
}
ENDINGS = ["mov rdx, R", "movzx edx, L", "setC dl; movzx edx, dl", "mov rdx, M", "movq rdx, X"]


def random_piece(rng):
    """Returns a start from known registers, some random instructions, and a result in rdx."""
    usable = [feature for feature in FORMS if not feature or feature in host.features()]
    forms = [form for feature in usable for form in FORMS[feature].split("|")]
    start = ["mov ecx, 0x35", "pxor xmm1, xmm1", "movups xmm0, M"]
    start[:0] = ["vzeroall"] * ("avx2" in usable)
    start += ["kmovq k1, rcx", "kmovq k2, R"] * ("avx512vl" in usable)
    text = "; ".join([*start, "cmp R, 9", *rng.choices(forms, k=5), rng.choice(ENDINGS)])
    return re.sub("[A-Z]", lambda letter: rng.choice(CHOICES[letter[0]]), text)


def test_whatever_the_cpu_makes_depend_on_the_secret_is_secret(tmp_path):
    """The CPU runs each random piece on many secrets, and so judges the decoder's tables and us."""
    rng = random.Random(1)
    pieces = [random_piece(rng) for _ in range(PIECES)]
    trace = traced(tmp_path, pieces, natively=True)
    found = {int(function_at(leak.site).removeprefix("piece")) for leak in trace.leaks}
    varying = set(map(int, (tmp_path / "varying").read_text().split()))
    assert trace.gave_up == ""
    assert [pieces[number] for number in varying - found] == []
    assert PIECES / 5 < len(varying) <= len(found) < 2 * len(varying)
