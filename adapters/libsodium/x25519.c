/* X25519. A point is its x coordinate, little-endian, with zero for infinity. */
#include <adapter.h>
#include <sodium.h>

enum { SIZE = crypto_scalarmult_curve25519_BYTES };

const size_t bench_point_size = SIZE;

const char *bench_init(bench_setup *setup) {
    (void)setup;
    bench_label("version", sodium_version_string());
    REQUIRE(sodium_init() >= 0); /* until this call, the library uses its portable code */
    return NULL;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    reverse_bytes(r, bytes + 1, SIZE);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    if (start_point(bytes, SIZE, !sodium_is_zero(p, SIZE)))
        reverse_bytes(bytes + 1, p, SIZE);
}

/* The library reports a result of zero as an error, and may then write nothing. */
void bench_pmul(void *r, const void *p, const uint8_t *k) {
    uint8_t scalar[SIZE];
    reverse_bytes(scalar, k, SIZE);
    if (crypto_scalarmult_curve25519(r, scalar, p) != 0)
        memset(r, 0, SIZE);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    uint8_t scalar[SIZE];
    reverse_bytes(scalar, k, SIZE);
    REQUIRE(crypto_scalarmult_curve25519_base(r, scalar) == 0);
}
