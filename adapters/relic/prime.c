/* fp_*, with the back end's own inversion or, with REGULAR, the one by jump division steps. */
#include "library.h"

#if !defined(HAS_PRIME_FIELDS) || (defined(REGULAR) && !HAS_METHOD(FP_INV, JMPDS))

const char *start_route(const bench_setup *setup) {
    (void)setup;
    return refuse_build("the FP module or this inversion");
}

#else

#include <relic/low/relic_fp_low.h>

#if defined(REGULAR)
#define invert fp_inv_jmpds
#elif HAS_METHOD(FP_INV, LOWER)
#define invert fp_inv_lower
#else
#define invert fp_inv
#endif

/* An assembly back end may touch a little more than the product itself. */
typedef rlc_align dig_t wide_t[2 * RLC_FP_DIGS + 2];

const size_t bench_element_size = sizeof(fp_t);
const size_t bench_wide_size = sizeof(wide_t);

const char *start_route(const bench_setup *setup) {
    const char *reason = set_prime(setup->field);
#ifdef REGULAR
    label_regular(prime_is_constant_time());
#endif
#if FP_RDC != MONTY
    bench_label("unsupported.dot", "RELIC's lazy sums need Montgomery reduction");
#endif
    return reason;
}

void bench_decode(void *r, const uint8_t *bytes) {
    fp_read_bin(r, bytes, RLC_FP_BYTES);
    check_relic();
}

void bench_encode(uint8_t *bytes, const void *a) {
    fp_write_bin(bytes, RLC_FP_BYTES, a);
    check_relic();
}

/* The operations without a check cannot fail, and the error code stays set until encode. */
void bench_add(void *r, const void *a, const void *b) {
    fp_add(r, a, b);
}

void bench_sub(void *r, const void *a, const void *b) {
    fp_sub(r, a, b);
}

void bench_mul(void *r, const void *a, const void *b) {
    fp_mul(r, a, b);
}

void bench_sqr(void *r, const void *a) {
    fp_sqr(r, a);
}

void bench_inv(void *r, const void *a) {
    invert(r, a);
    check_relic();
}

void bench_inv_batch(void *r, const void *a, size_t n) {
    fp_inv_sim(r, a, (int)n);
    check_relic();
}

void bench_div(void *r, const void *a, const void *b) {
    fp_t inverse;
    bench_inv(inverse, b);
    fp_mul(r, a, inverse);
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(fp_srt(r, a));
}

void bench_imul(void *wide, const void *a, const void *b) {
    fp_muln_low(wide, a, b);
}

/* fp_rdc destroys its input. */
void bench_reduce(void *r, const void *wide) {
    wide_t copy;
    memcpy(copy, wide, sizeof copy);
    fp_rdc(r, copy);
}

/* fp_addc_low works modulo pR, so the sum stays fit for a Montgomery reduction. */
void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const fp_t *x = a;
    const fp_t *y = b;
    wide_t sum, product;
    fp_muln_low(sum, x[0], y[0]);
    for (size_t i = 1; i < n; i++) {
        fp_muln_low(product, x[i], y[i]);
        fp_addc_low(sum, sum, product);
    }
    fp_rdc(r, sum);
}

#endif
