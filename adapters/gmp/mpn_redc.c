/* Montgomery form on bare limbs: an element holds aR mod p, for R = 2^(limbs * GMP_NUMB_BITS). */
#include "mpn.h"

static mp_limb_t negated_inverse; /* -1/p modulo one limb */
static mp_limb_t r_squared[MAX_LIMBS], r_cubed[MAX_LIMBS];

/* r = t/R mod p, for t < pR. Destroys t. */
static inline void redc(mp_limb_t *r, mp_limb_t *t) {
    montgomery_reduce(r, t, modulus, limbs, negated_inverse);
}

const char *bench_init(bench_setup *setup) {
    limbs_init(setup);

    /* An odd p is its own inverse modulo 8, and each Newton step doubles the correct bits. */
    mp_limb_t inverse = modulus[0];
    for (int bits = 3; bits < GMP_NUMB_BITS; bits *= 2)
        inverse *= 2 - modulus[0] * inverse;
    negated_inverse = -inverse;

    mp_limb_t power[2 * MAX_LIMBS + 1] = {0}, quotient[MAX_LIMBS + 2];
    power[2 * limbs] = 1;
    mpn_tdiv_qr(quotient, r_squared, 0, power, 2 * limbs + 1, modulus, limbs);
    bench_sqr(r_cubed, r_squared);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    mp_limb_t plain[MAX_LIMBS];
    limbs_decode(plain, bytes);
    bench_mul(r, plain, r_squared);
}

void bench_encode(uint8_t *bytes, const void *a) {
    mp_limb_t wide[2 * MAX_LIMBS], plain[MAX_LIMBS];
    mpn_copyi(wide, a, limbs);
    mpn_zero(wide + limbs, limbs);
    redc(plain, wide);
    limbs_encode(bytes, plain);
}

void bench_reduce(void *r, const void *wide) {
    mp_limb_t copy[2 * MAX_LIMBS];
    mpn_copyi(copy, wide, 2 * limbs);
    redc(r, copy);
}

void bench_mul(void *r, const void *a, const void *b) {
    mp_limb_t product[2 * MAX_LIMBS];
    mpn_mul_n(product, a, b, limbs);
    redc(r, product);
}

void bench_sqr(void *r, const void *a) {
    mp_limb_t product[2 * MAX_LIMBS];
    mpn_sqr(product, a, limbs);
    redc(r, product);
}

/* The plain inverse of aR is 1/(aR); a Montgomery product with R^3 makes it R/a. */
void bench_inv(void *r, const void *a) {
    mp_limb_t inverse[MAX_LIMBS];
    limbs_invert(inverse, a);
    bench_mul(r, inverse, r_cubed);
}

/* The sum's upper half is kept below p, which keeps the sum below pR. */
void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const mp_limb_t *x = a;
    const mp_limb_t *y = b;
    mp_limb_t sum[2 * MAX_LIMBS], product[2 * MAX_LIMBS];
    mpn_mul_n(sum, x, y, limbs);
    for (size_t i = 1; i < n; i++) {
        mpn_mul_n(product, x + i * limbs, y + i * limbs, limbs);
        subtract_once(sum + limbs, mpn_add_n(sum, sum, product, 2 * limbs));
    }
    redc(r, sum);
}
