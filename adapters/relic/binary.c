/* fb_*, with the back end's own inversion or, with REGULAR, Itoh and Tsujii's. */
#include "library.h"

#if !defined(HAS_BINARY_FIELDS) || (defined(REGULAR) && !HAS_METHOD(FB_INV, ITOHT))

const char *start_route(const bench_setup *setup) {
    (void)setup;
    return refuse_build("the FB module or this inversion");
}

#else

#include <relic/low/relic_fb_low.h>

#if defined(REGULAR)
#define invert fb_inv_itoht
#elif HAS_METHOD(FB_INV, LOWER)
#define invert fb_inv_lower
#else
#define invert fb_inv
#endif

typedef rlc_align dig_t wide_t[2 * RLC_FB_DIGS + 2];

const size_t bench_element_size = sizeof(fb_t);
const size_t bench_wide_size = sizeof(wide_t);

const char *start_route(const bench_setup *setup) {
    return set_polynomial(setup->field);
}

void bench_decode(void *r, const uint8_t *bytes) {
    words_from_bytes(r, RLC_FB_DIGS, sizeof(dig_t), bytes, RLC_FB_BYTES);
}

void bench_encode(uint8_t *bytes, const void *a) {
    check_relic();
    bytes_from_words(bytes, RLC_FB_BYTES, a, RLC_FB_DIGS, sizeof(dig_t));
}

/* The operations without a check cannot fail, and the error code stays set until encode. */
void bench_add(void *r, const void *a, const void *b) {
    fb_add(r, a, b);
}

void bench_sub(void *r, const void *a, const void *b) {
    fb_add(r, a, b);
}

void bench_mul(void *r, const void *a, const void *b) {
    fb_mul(r, a, b);
}

void bench_sqr(void *r, const void *a) {
    fb_sqr(r, a);
}

void bench_inv(void *r, const void *a) {
#ifndef REGULAR
    /* RELIC's Euclidean inversions give 1 + f for 1, and its others take several times as long. */
    if (*(const dig_t *)a == 1 && fb_bits(a) == 1) {
        fb_copy(r, a);
        return;
    }
#endif
    invert(r, a);
    check_relic();
}

void bench_div(void *r, const void *a, const void *b) {
    fb_t inverse;
    bench_inv(inverse, b);
    fb_mul(r, a, inverse);
}

void bench_sqrt(void *r, const void *a) {
    fb_srt(r, a);
}

void bench_imul(void *wide, const void *a, const void *b) {
    fb_muln_low(wide, a, b);
}

/* fb_rdc destroys its input. */
void bench_reduce(void *r, const void *wide) {
    wide_t copy;
    memcpy(copy, wide, sizeof copy);
    fb_rdc(r, copy);
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const fb_t *x = a;
    const fb_t *y = b;
    wide_t sum, product;
    fb_muln_low(sum, x[0], y[0]);
    for (size_t i = 1; i < n; i++) {
        fb_muln_low(product, x[i], y[i]);
        fb_addd_low(sum, sum, product, (size_t)2 * RLC_FB_DIGS);
    }
    fb_rdc(r, sum);
}

#endif
