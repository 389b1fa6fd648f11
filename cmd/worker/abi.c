/* Each trampoline below loads the first MARKED entries of abi_before into their registers, and
 * saves the state that it cannot choose, such as the stack pointer, in the remaining entries. After
 * the call it saves the same things in abi_after. It finds both arrays from the program counter,
 * since the function may have changed any other register. */
#include "abi.h"

#include <stddef.h>

/* Repeats the instructions with each item of the list in place of \r. */
#define EACH(list, instructions) ".irp r," list "\n" instructions "\n.endr\n"
#define TRAMPOLINE(body)                                                                           \
    __asm__(".pushsection .text\n.balign 16\n.globl abi_trampoline\n.hidden abi_trampoline\n"      \
            ".type abi_trampoline, %function\nabi_trampoline:\n" body                              \
            ".size abi_trampoline, . - abi_trampoline\n.popsection")

/* clang-format off */
#if defined(__ELF__) && defined(__x86_64__)

#define MARKED 6
#define SAVED "rbx,rbp,r12,r13,r14,r15"
static const char *const NAMES[] = {
    "rbx", "rbp", "r12", "r13", "r14", "r15",
    "rsp", "mxcsr", "fcw (the x87 control word)", "rflags (the direction flag)",
};

#define LOAD(registers, array)                                                                     \
    "lea " array "(%rip), %r11\n" EACH(registers, "mov (%r11), %\\r; add $8, %r11")

/* The six low bits of mxcsr are status, which a function may change. */
#define SAVE_CONTROL(array)                                                                        \
    "stmxcsr " array "+56(%rip)\n"                                                                 \
    "andl $-64, " array "+56(%rip)\n"                                                              \
    "fnstcw " array "+64(%rip)\n"

TRAMPOLINE(
    EACH(SAVED, "push %\\r")
    "sub $8, %rsp\n"
    "mov %rsp, abi_before+48(%rip)\n"
    SAVE_CONTROL("abi_before")
    LOAD(SAVED, "abi_before")
    LOAD("rax,rdi,rsi,rdx,rcx", "abi_target")
    "call *%rax\n"
    "lea abi_after(%rip), %r11\n"
    EACH(SAVED ",rsp", "mov %\\r, (%r11); add $8, %r11")
    "mov abi_before+48(%rip), %rsp\n"
    SAVE_CONTROL("abi_after")
    "pushf\n"
    "pop %rax\n"
    "and $0x400, %eax\n"
    "mov %eax, abi_after+72(%rip)\n"
    "cld\n"
    "add $8, %rsp\n"
    EACH("r15,r14,r13,r12,rbp,rbx", "pop %\\r")
    "ret\n");

#elif defined(__ELF__) && defined(__i386__)

#define MARKED 4
#define SAVED "ebx,ebp,esi,edi"
static const char *const NAMES[] = {
    "ebx", "ebp", "esi", "edi",
    "esp", "fcw (the x87 control word)", "eflags (the direction flag)",
};

/* The four arguments and 12 spare bytes leave the stack on a 16-byte boundary. */
TRAMPOLINE(
    EACH(SAVED, "push %\\r")
    "sub $12, %esp\n"
    "call 1f\n"
    "1: pop %ecx\n"
    EACH("32,24,16,8", "pushl abi_target+\\r-1b(%ecx)")
    "mov %esp, abi_before+32-1b(%ecx)\n"
    "fnstcw abi_before+40-1b(%ecx)\n"
    "lea abi_before-1b(%ecx), %eax\n"
    EACH(SAVED, "mov (%eax), %\\r; add $8, %eax")
    "call *abi_target-1b(%ecx)\n"
    "call 2f\n"
    "2: pop %ecx\n"
    "lea abi_after-2b(%ecx), %eax\n"
    EACH(SAVED ",esp", "mov %\\r, (%eax); add $8, %eax")
    "mov abi_before+32-2b(%ecx), %esp\n"
    "fnstcw abi_after+40-2b(%ecx)\n"
    "pushf\n"
    "pop %eax\n"
    "and $0x400, %eax\n"
    "mov %eax, abi_after+48-2b(%ecx)\n"
    "cld\n"
    "add $28, %esp\n"
    EACH("edi,esi,ebp,ebx", "pop %\\r")
    "ret\n");

#elif defined(__ELF__) && defined(__aarch64__)

#define MARKED 19
#define SAVED "x19,x20,x21,x22,x23,x24,x25,x26,x27,x28,x29,d8,d9,d10,d11,d12,d13,d14,d15"
static const char *const NAMES[] = {
    "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29",
    "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15",
    "sp", "fpcr",
};

#define POINT_AT(array) "adrp x9, " array "\nadd x9, x9, :lo12:" array "\n"
#define LOAD(registers) EACH(registers, "ldr \\r, [x9], 8")
#define STORE(registers) EACH(registers, "str \\r, [x9], 8")
#define STORE_CONTROL "mov x10, sp\nmrs x11, fpcr\n" STORE("x10,x11")

TRAMPOLINE(
    "sub sp, sp, 160\n"
    "mov x9, sp\n"
    STORE(SAVED ",x30")
    POINT_AT("abi_before") LOAD(SAVED) STORE_CONTROL
    POINT_AT("abi_target") LOAD("x16,x0,x1,x2,x3")
    "blr x16\n"
    POINT_AT("abi_after") STORE(SAVED) STORE_CONTROL
    POINT_AT("abi_before")
    "ldr x9, [x9, 152]\n"
    "mov sp, x9\n"
    LOAD(SAVED ",x30")
    "mov sp, x9\n"
    "ret\n");

#endif
/* clang-format on */

#ifdef MARKED

enum { COMPARED = sizeof NAMES / sizeof *NAMES };

/* abi_target holds the function and then its arguments. */
__attribute__((used, visibility("hidden"))) uint64_t abi_target[1 + ABI_ARGUMENTS],
    abi_before[COMPARED], abi_after[COMPARED];
void abi_trampoline(void);

const char *abi_call(any_function function, const uintptr_t arguments[ABI_ARGUMENTS]) {
    /* The marks differ and fill their registers, so that two registers restored in the wrong order
     * show, and so does one of which only the lower half was saved. */
    if (abi_before[0] == 0)
        for (size_t i = 0; i < MARKED; i++)
            abi_before[i] = (uintptr_t)(0x9e3779b97f4a7c15u * (i + 1));
    abi_target[0] = (uintptr_t)function;
    for (size_t i = 0; i < ABI_ARGUMENTS; i++)
        abi_target[1 + i] = arguments[i];
    abi_trampoline();
    for (size_t i = 0; i < COMPARED; i++)
        if (abi_after[i] != abi_before[i])
            return NAMES[i];
    return NULL;
}

#else

const char *abi_call(any_function function, const uintptr_t arguments[ABI_ARGUMENTS]) {
    typedef void widest(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
    ((widest *)function)(arguments[0], arguments[1], arguments[2], arguments[3]);
    return NULL;
}

#endif
