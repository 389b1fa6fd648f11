/* X25519. A point is its x coordinate, with zero for infinity. */
#include "routines.h"

#ifdef BENCH_CURVE_CURVE25519

const size_t bench_point_size = WORDS * sizeof(uint64_t);
const char bench_labels[] = "x_only=yes; clamped_scalars=yes";

void bench_point_decode(void *r, const uint8_t *bytes) {
    bench_decode(r, bytes + 1);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    if (start_point(bytes, BENCH_BYTES, !bignum_iszero(WORDS, p)))
        bench_encode(bytes + 1, p);
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    uint64_t scalar[WORDS];
    bignum_frombebytes_4(scalar, k);
    PICK(curve25519_x25519)(r, scalar, p);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    uint64_t scalar[WORDS];
    bignum_frombebytes_4(scalar, k);
    PICK(curve25519_x25519base)(r, scalar);
}

#endif
