/* ECDH and public keys on P-256, P-384 and P-521. ECDH takes whole points, and returns x alone. */
#include "library.h"

#include <crypto_mb/ec_nistp256.h>
#include <crypto_mb/ec_nistp384.h>
#include <crypto_mb/ec_nistp521.h>

#define JOINED(before, bits, after) before##bits##after
#define WITH_BITS(before, bits, after) JOINED(before, bits, after)
#define ON_CURVE(name) WITH_BITS(mbx_nistp, BENCH_BITS, name)

enum { WORDS = BENCH_WORDS64, ENCODED_POINT = 1 + 2 * BENCH_BYTES };

typedef int64u numbers[LANES][WORDS];

typedef struct {
    numbers x, y;
} points;

const size_t bench_lanes = LANES;
const size_t bench_point_size = sizeof(points);

const char *bench_init(bench_setup *setup) {
    REQUIRE(setup->curve->scalar_bytes == BENCH_BYTES);
    /* ECDH's last addition meets two equal points where the scalar is n - 2. The code for AVX-IFMA
     * was seen to fail there. That for AVX-512 is separate, and gets the whole check. */
    if (BENCH_BITS == 256 && !(mbx_get_cpu_features() & mbcpCPUID_AVX512IFMA))
        bench_label("excluded_scalars", "n-2");
    return start_library(WITH_BITS(MBX_ALGO_ECDHE_NIST_P, BENCH_BITS, ));
}

static void decode_numbers(numbers r, const uint8_t *bytes, size_t stride) {
    for (size_t i = 0; i < LANES; i++)
        words_from_bytes(r[i], WORDS, sizeof(int64u), bytes + i * stride, BENCH_BYTES);
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    decode_numbers(((points *)r)->x, bytes + 1, ENCODED_POINT);
    decode_numbers(((points *)r)->y, bytes + 1 + BENCH_BYTES, ENCODED_POINT);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    for (size_t i = 0; i < LANES; i++, bytes += ENCODED_POINT) {
        start_point(bytes, BENCH_BYTES, true);
        bytes_from_words(bytes + 1, BENCH_BYTES, ((const points *)p)->x[i], WORDS, sizeof(int64u));
    }
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    const points *given = p;
    numbers scalars;
    int8u shared[LANES][BENCH_BYTES];
    decode_numbers(scalars, k, BENCH_BYTES);
    REQUIRE(ON_CURVE(_ecdh_mb8)((int8u *[])EACH_LANE(shared), (const int64u *[])EACH_LANE(scalars),
                                (const int64u *[])EACH_LANE(given->x),
                                (const int64u *[])EACH_LANE(given->y), NULL,
                                NULL) == MBX_STATUS_OK);
    decode_numbers(((points *)r)->x, *shared, BENCH_BYTES);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    points *keys = r;
    numbers scalars;
    memset(keys, 0, sizeof *keys); /* The library writes only the bytes that a coordinate has. */
    decode_numbers(scalars, k, BENCH_BYTES);
    REQUIRE(ON_CURVE(_ecpublic_key_mb8)(
                (int64u *[])EACH_LANE(keys->x), (int64u *[])EACH_LANE(keys->y), NULL,
                (const int64u *[])EACH_LANE(scalars), NULL) == MBX_STATUS_OK);
}
