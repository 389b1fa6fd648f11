/* Runs some code on given registers, and saves what it leaves in them. */
#include <stdint.h>

typedef struct {
    uint8_t vectors[4][32];
    uint64_t ax, cx, dx, bx, si, di, flags;
} registers;

void run(registers *r, void (*code)(void)) {
    register registers *state __asm__("r12") = r;
    register void (*target)(void) __asm__("r13") = code;
    __asm__ volatile("sub $128, %%rsp\n"
                     ".irp n,0,1,2,3\nvmovdqu 32*\\n(%2), %%ymm\\n\n.endr\n"
                     "mov 128(%2), %%rax\nmov 136(%2), %%rcx\n"
                     "mov 144(%2), %%rdx\nmov 152(%2), %%rbx\n"
                     "push 176(%2)\npopf\n"
                     "call *%3\n"
                     "pushf\npop 176(%2)\n"
                     "mov %%rax, 128(%2)\nmov %%rcx, 136(%2)\n"
                     "mov %%rdx, 144(%2)\nmov %%rbx, 152(%2)\n"
                     ".irp n,0,1,2,3\nvmovdqu %%ymm\\n, 32*\\n(%2)\n.endr\n"
                     "vzeroupper\nadd $128, %%rsp"
                     : "+S"(r->si), "+D"(r->di)
                     : "r"(state), "r"(target)
                     : "rax", "rcx", "rdx", "rbx", "xmm0", "xmm1", "xmm2", "xmm3", "cc", "memory");
}
