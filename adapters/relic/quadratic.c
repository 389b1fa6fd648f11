/* fp2_*, by the methods that the build was configured with. */
#include "quadratic.h"

#ifndef HAS_QUADRATIC_FIELDS

const char *start_route(const bench_setup *setup) {
    (void)setup;
    return refuse_build("the FPX module");
}

#else

#include <relic/low/relic_fpx_low.h>

const size_t bench_element_size = sizeof(fp2_t);
const size_t bench_wide_size = sizeof(dv2_t);

const char *start_route(const bench_setup *setup) {
#if FP_RDC != MONTY
    bench_label("unsupported.dot", "RELIC's lazy sums need Montgomery reduction");
#endif
    return set_quadratic(setup->field);
}

void bench_decode(void *r, const uint8_t *bytes) {
    read_fp2(r, bytes);
    check_relic();
}

void bench_encode(uint8_t *bytes, const void *a) {
    write_fp2(bytes, a);
    check_relic();
}

void bench_add(void *r, const void *a, const void *b) {
    fp2_add(r, a, b);
}

void bench_sub(void *r, const void *a, const void *b) {
    fp2_sub(r, a, b);
}

void bench_mul(void *r, const void *a, const void *b) {
    fp2_mul(r, a, b);
}

void bench_sqr(void *r, const void *a) {
    fp2_sqr(r, a);
}

void bench_inv(void *r, const void *a) {
    fp2_inv(r, a);
    check_relic();
}

void bench_div(void *r, const void *a, const void *b) {
    fp2_t inverse;
    bench_inv(inverse, b);
    fp2_mul(r, a, inverse);
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(fp2_srt(r, a));
}

void bench_imul(void *wide, const void *a, const void *b) {
    fp2_muln_low(wide, a, b);
}

/* A reduction destroys its input. */
void bench_reduce(void *r, const void *wide) {
    const dv_t *halves = wide;
    dv2_t copy;
    for (int i = 0; i < 2; i++)
        memcpy(copy[i], halves[i], 2 * sizeof(dig_t) * RLC_FP_DIGS);
    fp2_rdcn_low(r, copy);
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const fp2_t *x = a;
    const fp2_t *y = b;
    dv2_t sum, product;
    fp2_muln_low(sum, x[0], y[0]);
    for (size_t i = 1; i < n; i++) {
        fp2_muln_low(product, x[i], y[i]);
        fp2_addc_low(sum, sum, product);
    }
    fp2_rdcn_low(r, sum);
}

#endif
