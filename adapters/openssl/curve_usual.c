/* EC_POINT_mul with one scalar, as in ECDH and key generation: the curve's special code if it has
 * any, or else a Montgomery ladder. */
#include "curve.h"

const char *bench_init(bench_setup *setup) {
    /* EC_POINT_invert takes (x, 0) for its own negative, which is false on a binary curve, so the
     * ladder gives 3P = P for the point (1, 0) of order 4 on K-233. */
    if (setup->curve->form == BENCH_BINARY_CURVE)
        bench_label("subgroup_only", "yes");
    const char *reason = start_curve(setup);
    if (reason)
        return reason;
    if (has_special_code())
        bench_label("note", "special code, which still branches on the scalar's length");
    else
        bench_label("note", "a ladder on OpenSSL's generic, variable-time arithmetic");
    return NULL;
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    multiply(r, NULL, ((const point *)p)->point, scalar(k));
}

void bench_pmul_base(void *r, const uint8_t *k) {
    multiply(r, scalar(k), NULL, NULL);
}
