/* Montgomery arithmetic in plain C, without branches, for any odd prime. FAULT plants one fault. */
#include <fieldbench.h>

enum { N = BENCH_WORDS64 };
typedef uint64_t word;
typedef unsigned __int128 wide;

#ifndef FAULT
#define FAULT 0
#endif
#define RARE 0x243f6a8885a308d3

static const word P[N] = BENCH_MODULUS_WORDS64;
static word inverse, r_squared[N];
const size_t bench_element_size = sizeof P;

/* r = t + top 2^(64 N), less p unless that is negative. */
static void reduce(word *r, const word *t, word top) {
    word less[N], borrow = 0;
    for (int i = 0; i < N; i++) {
        wide difference = (wide)t[i] - P[i] - borrow;
        less[i] = (word)difference;
        borrow = (word)(difference >> 64) & 1;
    }
    word keep = (word)(((wide)top - borrow) >> 64);
    __asm__("" : "+r"(keep)); /* This keeps the compiler from making a branch of the mask. */
    for (int i = 0; i < N; i++)
        r[i] = (t[i] & keep) | (less[i] & ~keep);
}

void bench_add(void *r, const void *x, const void *y) {
    const word *a = x, *b = y;
    word t[N];
    wide sum = 0;
    for (int i = 0; i < N; i++, sum >>= 64) {
        sum += (wide)a[i] + b[i];
        t[i] = (word)sum;
    }
    reduce(r, t, (word)sum);
}

void bench_mul(void *r, const void *x, const void *y) {
    const word *a = x, *b = y;
    word t[N + 2] = {0};
    for (int i = 0; i < N; i++) {
        wide sum = 0;
        for (int j = 0; j < N; j++, sum >>= 64) {
            sum += (wide)a[j] * b[i] + t[j];
            t[j] = (word)sum;
        }
        sum += t[N];
        t[N] = (word)sum;
        t[N + 1] = FAULT == 1 ? 0 : (word)(sum >> 64);
        word m = t[0] * inverse;
        sum = ((wide)m * P[0] + t[0]) >> 64;
        for (int j = 1; j < N; j++, sum >>= 64) {
            sum += (wide)m * P[j] + t[j];
            t[j - 1] = (word)sum;
        }
        sum += t[N];
        t[N - 1] = (word)sum;
        t[N] = t[N + 1] + (word)(sum >> 64);
    }
    reduce(r, t, t[N]);
    word *out = r;
    if (FAULT == 2) /* One word in 2^64 */
        out[0] ^= a[1] == RARE;
    if (FAULT == 3) /* The same, at a word that the code does not show */
        out[0] ^= (a[1] * RARE ^ a[1] >> 7) * RARE == 1;
    if (FAULT == 4) { /* The millionth call */
        static word calls;
        out[0] ^= ++calls == 1000000;
    }
}

const char *bench_init(bench_setup *setup) {
    (void)setup;
    inverse = 1;
    for (int i = 0; i < 6; i++)
        inverse *= 2 + P[0] * inverse;
    r_squared[0] = 1;
    for (int i = 0; i < 128 * N; i++)
        bench_add(r_squared, r_squared, r_squared);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    word a[N] = {0};
    for (int i = 0; i < BENCH_BYTES; i++)
        a[i / 8] |= (word)bytes[BENCH_BYTES - 1 - i] << i % 8 * 8;
    bench_mul(r, r_squared, a);
}

void bench_encode(uint8_t *bytes, const void *a) {
    word plain[N], one[N] = {1};
    bench_mul(plain, one, a);
    for (int i = 0; i < BENCH_BYTES; i++)
        bytes[BENCH_BYTES - 1 - i] = (uint8_t)(plain[i / 8] >> i % 8 * 8);
}
