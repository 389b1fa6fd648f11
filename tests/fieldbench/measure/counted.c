/* GF(2^7) addition, behind a loop that can be counted by hand. ROUNDS comes from --cflags. */
#include <fieldbench.h>

#ifndef ROUNDS
#define ROUNDS 1
#endif
#define TEXT(x) #x
#define NUMBER(x) TEXT(x)

/* One instruction to set the counter, and then so many for each round. */
#if defined(__x86_64__) || defined(__i386__) /* 2 */
#define LOOP "mov $" NUMBER(ROUNDS) ", %0\n1: dec %0\njnz 1b"
#elif defined(__aarch64__) /* 2 */
#define LOOP "mov %w0, #" NUMBER(ROUNDS) "\n1: subs %w0, %w0, #1\nb.ne 1b"
#elif defined(__mips__) /* 3, with the delay slot */
#define LOOP                                                                                       \
    ".set push\n.set noreorder\nli %0, " NUMBER(ROUNDS) "\n1: addiu %0, -1\nbnez %0, 1b\nnop\n"    \
                                                        ".set pop"
#elif defined(__sparc__) /* 3, with the delay slot */
#define LOOP "mov " NUMBER(ROUNDS) ", %0\n1: subcc %0, 1, %0\nbne 1b\nnop"
#endif

const size_t bench_element_size = 1;

void bench_decode(void *r, const uint8_t *bytes) {
    *(uint8_t *)r = *bytes;
}

void bench_encode(uint8_t *bytes, const void *a) {
    *bytes = *(const uint8_t *)a;
}

void bench_add(void *r, const void *a, const void *b) {
    unsigned counter;
    __asm__ volatile(LOOP : "=&r"(counter) : : "cc");
#ifdef BEYOND_QEMU
    __asm__ volatile("vpxord %%zmm15, %%zmm15, %%zmm15" ::: "xmm15");
#endif
#if defined(RESTARTS) && defined(__sparc__) /* 9 for each level of calls */
    __asm__ volatile("mov %0, %%o0\ncall 1f\nnop\nba 3f\nnop\n"
                     "1: nop\nsave %%sp, -192, %%sp\nsubcc %%i0, 1, %%o0\nbe 2f\nnop\n"
                     "call 1b\nnop\n2: ret\nrestore\n3:"
                     :
                     : "I"(RESTARTS)
                     : "o0", "o7", "cc", "memory");
#elif defined(RESTARTS)
    uint8_t filled[64], *next = filled;
    size_t left = RESTARTS;
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(left) : "a"(0) : "memory");
#endif
#ifdef BRANCHING
    for (volatile int i = 0; i < *(const uint8_t *)a; i++)
        continue;
#endif
    *(uint8_t *)r = *(const uint8_t *)a ^ *(const uint8_t *)b;
}

#ifdef BRANCHING
const char bench_labels[] = "constant_time=yes";
#endif
