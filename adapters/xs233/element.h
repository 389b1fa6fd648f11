/* The library's field, which lives wholly in its header, with big-endian bytes. */
#ifndef XS233_ELEMENT_H
#define XS233_ELEMENT_H

#include <adapter.h>
#include <gf233.h>

static inline void decode_element(gf *r, const uint8_t *bytes) {
    uint8_t reversed[BENCH_BYTES];
    reverse_bytes(reversed, bytes, BENCH_BYTES);
    REQUIRE(gf_decode(r, reversed));
}

static inline void encode_element(uint8_t *bytes, const gf *a) {
    uint8_t reversed[BENCH_BYTES];
    gf_encode(reversed, a);
    reverse_bytes(bytes, reversed, BENCH_BYTES);
}

#endif
