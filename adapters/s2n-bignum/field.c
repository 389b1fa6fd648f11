/* The fields with special code. p256, p384 and p-sm2 are in Montgomery form. */
#include "routines.h"

const size_t bench_element_size = WORDS * sizeof(uint64_t);

void bench_decode(void *r, const uint8_t *bytes) {
    words_from_bytes(r, WORDS, sizeof(uint64_t), bytes, BENCH_BYTES);
#ifdef to_montgomery
    to_montgomery(r, r);
#endif
}

void bench_encode(uint8_t *bytes, const void *a) {
#ifdef from_montgomery
    uint64_t plain[WORDS];
    from_montgomery(plain, a);
    a = plain;
#endif
    bytes_from_words(bytes, BENCH_BYTES, a, WORDS, sizeof(uint64_t));
}

void bench_add(void *r, const void *a, const void *b) {
    field_add(r, a, b);
}

void bench_sub(void *r, const void *a, const void *b) {
    field_sub(r, a, b);
}

void bench_mul(void *r, const void *a, const void *b) {
    field_mul(r, a, b);
}

void bench_sqr(void *r, const void *a) {
    field_sqr(r, a);
}

void bench_inv(void *r, const void *a) {
    field_inv(r, a);
}

void bench_div(void *r, const void *a, const void *b) {
    uint64_t inverse[WORDS];
    field_inv(inverse, b);
    field_mul(r, a, inverse);
}

#ifdef field_sqrt
void bench_sqrt(void *r, const void *a) {
    REQUIRE(field_sqrt(r, a) >= 0);
}
#endif
