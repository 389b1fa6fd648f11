/* Multiplication modulo 2^129 - 25 in three limbs of 43 bits, of which the second may overflow. */
#include <fieldbench.h>

typedef uint64_t word;
typedef unsigned __int128 wide;

#ifndef LABELS
#define LABELS ""
#endif
#define MASK ((1ULL << 43) - 1)

const size_t bench_element_size = 3 * sizeof(word);
const char bench_labels[] = LABELS;

void bench_mul(void *out, const void *x, const void *y) {
    const word *a = x, *b = y;
    word *r = out, b1 = 25 * b[1], b2 = 25 * b[2];
    wide t0 = (wide)a[0] * b[0] + (wide)a[1] * b2 + (wide)a[2] * b1;
    wide t1 = (wide)a[0] * b[1] + (wide)a[1] * b[0] + (wide)a[2] * b2 + (word)(t0 >> 43);
    wide t2 = (wide)a[0] * b[2] + (wide)a[1] * b[1] + (wide)a[2] * b[0] + (word)(t1 >> 43);
    word low = ((word)t0 & MASK) + 25 * (word)(t2 >> 43);
    r[0] = low & MASK;
    r[1] = ((word)t1 & MASK) + (low >> 43);
    r[2] = (word)t2 & MASK;
}

void bench_decode(void *out, const uint8_t *bytes) {
    word *r = out;
    r[0] = r[1] = r[2] = 0;
    for (int i = 0; i < 129; i++)
        r[i / 43] |= (word)(bytes[16 - i / 8] >> i % 8 & 1) << i % 43;
}

/* Adds to the lowest limb, carries, and returns what passes 2^129. */
static word carried(word *t, word carry) {
    for (int i = 0; i < 3; i++) {
        carry += t[i];
        t[i] = carry & MASK;
        carry >>= 43;
    }
    return carry;
}

void bench_encode(uint8_t *bytes, const void *x) {
    const word *a = x;
    word t[3] = {a[0], a[1], a[2]};
    for (word over = carried(t, 0); over;)
        over = carried(t, 25 * over);
    word less[3] = {t[0], t[1], t[2]};
    const word *reduced = carried(less, 25) ? less : t;
    for (int i = 0; i < 17; i++)
        bytes[i] = 0;
    for (int i = 0; i < 129; i++)
        bytes[16 - i / 8] |= (uint8_t)((reduced[i / 43] >> i % 43 & 1) << i % 8);
}
