/* p25519 in five limbs of 51 bits. */
#include "words.h"

enum { LIMBS = 5, BITS = 51 };
static const word MASK = ((word)1 << BITS) - 1;

const size_t bench_element_size = LIMBS * sizeof(word);
#ifdef DECLARED
const char bench_labels[] = "max_additions=3; canonical=no";
#endif

/* Afterwards only the second limb may pass 51 bits, and then by little. */
static void carry(word *r, dword *t) {
    for (int i = 0; i <= LIMBS; i++) {
        t[(i + 1) % LIMBS] += (t[i % LIMBS] >> BITS) * (i == LIMBS - 1 ? 19 : 1);
        t[i % LIMBS] &= MASK;
    }
    for (int i = 0; i < LIMBS; i++)
        r[i] = (word)t[i];
    if (planted(LIMB_OVERLAP))
        r[1] &= MASK;
}

void bench_decode(void *r, const uint8_t *bytes) {
    memset(r, 0, bench_element_size);
    for (int i = 0; i < 255; i++)
        ((word *)r)[i / BITS] |= (word)(bytes[31 - i / 8] >> i % 8 & 1) << i % BITS;
}

void bench_encode(uint8_t *bytes, const void *a) {
    word sum[N] = {0}, less[N];
    for (int i = 64 + BITS * (LIMBS - 1) - 1; i >= 0; i--) { /* bit by bit, by Horner's rule */
        word bits[N] = {0};
        for (int limb = 0; limb < LIMBS; limb++)
            if (i >= BITS * limb && i < BITS * limb + 64)
                bits[0] += ((const word *)a)[limb] >> (i - BITS * limb) & 1;
        combine(sum, sum, sum, 1);
        combine(sum, sum, bits, 1);
        while (!combine(less, sum, P, -1))
            memcpy(sum, less, sizeof sum);
    }
    write_words(bytes, sum);
}

void bench_add(void *r, const void *a, const void *b) {
    dword t[LIMBS];
    for (int i = 0; i < LIMBS; i++)
        t[i] = ((word *)r)[i] = ((const word *)a)[i] + ((const word *)b)[i];
    if (!planted(LAZY_ADDITION) && !planted(LIMB_OVERLAP))
        carry(r, t);
}

void bench_mul(void *r, const void *a, const void *b) {
    dword t[LIMBS] = {0};
    for (int i = 0; i < LIMBS; i++)
        for (int j = 0; j < LIMBS; j++)
            t[(i + j) % LIMBS] += (dword)((const word *)a)[i] *
                                  (word)(((const word *)b)[j] * (i + j < LIMBS ? 1 : 19));
    carry(r, t);
}
