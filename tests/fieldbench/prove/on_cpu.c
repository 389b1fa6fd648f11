/* Runs some code on given registers, and saves what it leaves in them. */
#include <stdint.h>

#ifdef __AVX512BW__
#define EACH_VECTOR(move) ".set at,0\n.irp n,0,1,2,3,16,31\n" move "\n.set at,at+64\n.endr\n"
#define EACH_MASK(move) ".irp n,0,1,2,3\n" move "\n.set at,at+8\n.endr\n"
#define LOAD EACH_VECTOR("vmovdqu64 at(%2), %%zmm\\n") EACH_MASK("kmovq at(%2), %%k\\n")
#define SAVE EACH_VECTOR("vmovdqu64 %%zmm\\n, at(%2)") EACH_MASK("kmovq %%k\\n, at(%2)")
#define CLOBBERED "xmm0", "xmm1", "xmm2", "xmm3", "xmm16", "xmm31", "k0", "k1", "k2", "k3"
enum { VECTOR_BYTES = 6 * 64 + 4 * 8 };
#else
#define EACH_VECTOR(move) ".set at,0\n.irp n,0,1,2,3\n" move "\n.set at,at+32\n.endr\n"
#define LOAD EACH_VECTOR("vmovdqu at(%2), %%ymm\\n")
#define SAVE EACH_VECTOR("vmovdqu %%ymm\\n, at(%2)")
#define CLOBBERED "xmm0", "xmm1", "xmm2", "xmm3"
enum { VECTOR_BYTES = 4 * 32 };
#endif

typedef struct {
    uint8_t vectors_and_masks[VECTOR_BYTES];
    uint64_t ax, cx, dx, bx, flags, si, di;
} registers;

/* After LOAD or SAVE, the assembler's symbol `at` is the offset of ax. */
void run(registers *r, void (*code)(void)) {
    register registers *state __asm__("r12") = r;
    register void (*target)(void) __asm__("r13") = code;
    __asm__ volatile("sub $128, %%rsp\n" LOAD "mov at(%2), %%rax\nmov at+8(%2), %%rcx\n"
                     "mov at+16(%2), %%rdx\nmov at+24(%2), %%rbx\n"
                     "push at+32(%2)\npopf\n"
                     "call *%3\n" SAVE "pushf\npop at+32(%2)\n"
                     "mov %%rax, at(%2)\nmov %%rcx, at+8(%2)\n"
                     "mov %%rdx, at+16(%2)\nmov %%rbx, at+24(%2)\n"
                     "vzeroupper\nadd $128, %%rsp"
                     : "+S"(r->si), "+D"(r->di)
                     : "r"(state), "r"(target)
                     : "rax", "rcx", "rdx", "rbx", CLOBBERED, "cc", "memory");
}
