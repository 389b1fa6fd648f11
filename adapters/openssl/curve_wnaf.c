/* EC_POINT_mul with two scalars, as in signature verification, one of them zero. The generic code
 * then takes its variable-time wNAF path instead of the ladder. */
#include "curve.h"

static BIGNUM *zero;

const char *bench_init(bench_setup *setup) {
    const char *reason = start_curve(setup);
    if (reason)
        return reason;
    if (has_special_code())
        return "this curve has special code: see openssl/ec";
    zero = new_number(0);
    REQUIRE(EC_GROUP_precompute_mult(group, context));
    return NULL;
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    multiply(r, zero, ((const point *)p)->point, scalar(k));
}

void bench_pmul_base(void *r, const uint8_t *k) {
    multiply(r, scalar(k), EC_GROUP_get0_generator(group), zero);
}
