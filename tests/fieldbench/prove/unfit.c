/* Arithmetic modulo 2^31 - 1 that passes every check. Each FAULT makes `mul` unfit for a proof. */
#include <fieldbench.h>

typedef uint64_t word;

enum { NONE, REGISTER, BELOW_STACK, READ_PAST, SHARED_STATE, STATE_OF_INV, LAZY_ADD };
#ifndef FAULT
#define FAULT NONE
#endif
#define P 0x7fffffffULL

const size_t bench_element_size = sizeof(word);
static volatile word calls;

/* Takes a number below 2 P. */
static word reduced(word x) {
    word less = x - P;
    return less + (P & -(less >> 63));
}

static word folded(word x) {
    return (x & P) + (x >> 31);
}

void bench_decode(void *r, const uint8_t *bytes) {
    *(word *)r = (word)bytes[0] << 24 | (word)bytes[1] << 16 | (word)bytes[2] << 8 | bytes[3];
}

void bench_encode(uint8_t *bytes, const void *a) {
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(*(const word *)a % P >> (24 - 8 * i));
}

void bench_add(void *r, const void *a, const void *b) {
    word sum = *(const word *)a + *(const word *)b;
    if (FAULT == SHARED_STATE)
        calls++;
    /* The lazy sum is beyond all bounds that the prover tries. */
    *(word *)r = FAULT == LAZY_ADD ? sum % P + (sum & 1) * 64 * P : reduced(sum);
}

void bench_inv(void *r, const void *a) {
    word power = 1;
    for (int i = 30; i >= 0; i--)
        power = power * power % P * ((P - 2) >> i & 1 ? *(const word *)a % P : 1) % P;
    if (FAULT == STATE_OF_INV)
        calls++;
    *(word *)r = power;
}

void bench_mul(void *r, const void *x, const void *y) {
    word a = *(const word *)x, b = *(const word *)y;
    if (FAULT == REGISTER) /* The caller's r15 would be lost, if this product were ever 1. */
        __asm__ volatile("cmp $1, %0; cmove %0, %%r15" : : "r"((a + 2) * (b + 2)) : "cc");
    if (FAULT == BELOW_STACK) /* A signal would overwrite this place. */
        __asm__ volatile("mov %0, -512(%%rsp); mov -512(%%rsp), %0" : "+r"(a));
    if (FAULT == READ_PAST) /* An operand at the end of a page would crash this. */
        (void)((const volatile word *)y)[1];
    *(word *)r = reduced(folded(folded(a) * folded(b))) ^ (calls == 1ULL << 40);
}
