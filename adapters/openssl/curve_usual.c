/* EC_POINT_mul with one scalar, as in ECDH and key generation: the curve's special code if it has
 * any, or else a Montgomery ladder. */
#include "curve.h"

const char *bench_init(bench_setup *setup) {
    return start_curve(setup);
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    multiply(r, NULL, ((const point *)p)->point, scalar(k));
}

void bench_pmul_base(void *r, const uint8_t *k) {
    multiply(r, scalar(k), NULL, NULL);
}
