/* Multi-word integers at W = 32 or 64 bits. */
#ifndef PLANTED_WORDS_H
#define PLANTED_WORDS_H

#include <fieldbench.h>
#include <string.h>

#include "faults.h"

#ifdef WORDS32
typedef uint32_t word;
typedef uint64_t dword;
enum { W = 32, N = BENCH_WORDS32 };
static const word P[N] = BENCH_MODULUS_WORDS32;
#else
typedef uint64_t word;
typedef unsigned __int128 dword;
enum { W = 64, N = BENCH_WORDS64 };
static const word P[N] = BENCH_MODULUS_WORDS64;
#endif

/* r = a + sign b; returns the carry or the borrow. */
static inline word combine(word *r, const word *a, const word *b, int sign) {
    word carry = 0;
    for (int i = 0; i < N; i++) {
        dword t = sign > 0 ? (dword)a[i] + b[i] + carry : (dword)a[i] - b[i] - carry;
        r[i] = (word)t;
        carry = (word)(t >> W) & 1;
    }
    return carry;
}

/* Comba. The lossy one misses the carry out of the middle word when it is caused by the carry in.
 */
static inline void product(word *t, const word *a, const word *b, int lossy) {
    word low = 0, middle = 0, high = 0;
    for (int k = 0; k < 2 * N; k++) {
        for (int i = k < N ? 0 : k - N + 1; i <= k && i < N; i++) {
            dword p = (dword)a[i] * b[k - i];
            word carry = __builtin_add_overflow(low, (word)p, &low);
            high += __builtin_add_overflow(middle, (word)(p >> W), &middle);
            high += __builtin_add_overflow(middle, carry, &middle) && !lossy;
        }
        t[k] = low, low = middle, middle = high, high = 0;
    }
}

static inline void read_words(word *r, const uint8_t *bytes) {
    memset(r, 0, N * sizeof *r);
    for (int i = 0; i < BENCH_BYTES; i++)
        r[8 * i / W] |= (word)bytes[BENCH_BYTES - 1 - i] << 8 * i % W;
}

static inline void write_words(uint8_t *bytes, const word *a) {
    for (int i = 0; i < BENCH_BYTES; i++)
        bytes[BENCH_BYTES - 1 - i] = (uint8_t)(a[8 * i / W] >> 8 * i % W);
}

#endif
