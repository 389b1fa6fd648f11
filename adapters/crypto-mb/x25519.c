/* X25519. */
#include "library.h"

#include <crypto_mb/x25519.h>
#include <x25519_points.h>

const char *bench_init(bench_setup *setup) {
    (void)setup;
    return start_library(MBX_ALGO_X25519);
}

/* A result of zero is written like any other, and then flagged. */
void bench_pmul(void *r, const void *p, const uint8_t *k) {
    uint8_t scalars[LANES][SIZE], (*results)[SIZE] = r;
    const uint8_t(*points)[SIZE] = p;
    decode_scalars(scalars, k);
    mbx_status status =
        mbx_x25519_mb8((int8u *[])EACH_LANE(results), (const int8u *[])EACH_LANE(scalars),
                       (const int8u *[])EACH_LANE(points));
    REQUIRE((status & ~MBX_SET_STS_ALL(MBX_STATUS_LOW_ORDER_ERR)) == MBX_STATUS_OK);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    uint8_t scalars[LANES][SIZE], (*results)[SIZE] = r;
    decode_scalars(scalars, k);
    REQUIRE(mbx_x25519_public_key_mb8((int8u *[])EACH_LANE(results),
                                      (const int8u *[])EACH_LANE(scalars)) == MBX_STATUS_OK);
}
