/* Plain residues on bare limbs, reduced by division. */
#include "mpn.h"

static inline void remainder_of(mp_limb_t *r, const mp_limb_t *a, mp_size_t size) {
    mp_limb_t quotient[MAX_LIMBS + 2];
    mpn_tdiv_qr(quotient, r, 0, a, size, modulus, limbs);
}

const char *bench_init(bench_setup *setup) {
    limbs_init(setup);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    limbs_decode(r, bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    limbs_encode(bytes, a);
}

void bench_reduce(void *r, const void *wide) {
    remainder_of(r, wide, 2 * limbs);
}

void bench_mul(void *r, const void *a, const void *b) {
    mp_limb_t product[2 * MAX_LIMBS];
    mpn_mul_n(product, a, b, limbs);
    remainder_of(r, product, 2 * limbs);
}

void bench_sqr(void *r, const void *a) {
    mp_limb_t product[2 * MAX_LIMBS];
    mpn_sqr(product, a, limbs);
    remainder_of(r, product, 2 * limbs);
}

void bench_inv(void *r, const void *a) {
    limbs_invert(r, a);
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const mp_limb_t *x = a;
    const mp_limb_t *y = b;
    mp_limb_t sum[2 * MAX_LIMBS + 1], product[2 * MAX_LIMBS];
    mp_limb_t top = 0;
    mpn_mul_n(sum, x, y, limbs);
    for (size_t i = 1; i < n; i++) {
        mpn_mul_n(product, x + i * limbs, y + i * limbs, limbs);
        top += mpn_add_n(sum, sum, product, 2 * limbs);
    }
    sum[2 * limbs] = top;
    remainder_of(r, sum, 2 * limbs + (top != 0));
}
