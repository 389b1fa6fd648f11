/* The points and scalars of RFC 7748's function, LANES to a value. A point is its x coordinate,
 * little-endian, with zero for infinity. */
#ifndef X25519_POINTS_H
#define X25519_POINTS_H

#include <adapter.h>

#ifndef LANES
#define LANES 1
#endif

enum { SIZE = 32, ENCODED_POINT = 1 + 2 * SIZE };

const size_t bench_lanes = LANES;
const size_t bench_point_size = sizeof(uint8_t[LANES][SIZE]);

void bench_point_decode(void *r, const uint8_t *bytes) {
    for (size_t i = 0; i < LANES; i++)
        reverse_bytes((uint8_t *)r + i * SIZE, bytes + i * ENCODED_POINT + 1, SIZE);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    static const uint8_t zero[SIZE];
    for (size_t i = 0; i < LANES; i++, bytes += ENCODED_POINT) {
        const uint8_t *x = (const uint8_t *)p + i * SIZE;
        if (start_point(bytes, SIZE, memcmp(x, zero, SIZE) != 0))
            reverse_bytes(bytes + 1, x, SIZE);
    }
}

static inline void decode_scalars(uint8_t scalars[LANES][SIZE], const uint8_t *k) {
    for (size_t i = 0; i < LANES; i++)
        reverse_bytes(scalars[i], k + i * SIZE, SIZE);
}

#endif
