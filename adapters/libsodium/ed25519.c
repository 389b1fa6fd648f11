/* Ed25519. A point is in the library's encoding: y, little-endian, with the parity of x on top.
 * No public call gives x back, so encode, which is never timed, finds it in our generated field. */
#include "gf.h"

#include <adapter.h>
#include <sodium.h>

enum { SIZE = crypto_core_ed25519_BYTES };

const size_t bench_point_size = SIZE;

static gf_fe curve_d;

const char *bench_init(bench_setup *setup) {
    bench_label("version", sodium_version_string());
    REQUIRE(sodium_init() >= 0);
    gf_from_bytes(&curve_d, setup->curve->b.bytes);
    return NULL;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    uint8_t *encoded = r;
    reverse_bytes(encoded, bytes + 1 + SIZE, SIZE);
    encoded[SIZE - 1] |= (uint8_t)(bytes[SIZE] << 7);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    uint8_t *x_bytes = bytes + 1, *y_bytes = bytes + 1 + SIZE;
    gf_fe x, y, one, below;
    bytes[0] = 1;
    reverse_bytes(y_bytes, p, SIZE);
    const int parity = y_bytes[0] >> 7;
    y_bytes[0] &= 0x7f;

    gf_set_one(&one); /* x^2 = (y^2 - 1) / (d y^2 + 1) */
    gf_from_bytes(&y, y_bytes);
    gf_sqr(&y, &y);
    gf_mul(&below, &y, &curve_d);
    gf_add(&below, &below, &one);
    gf_sub(&x, &y, &one);
    gf_div(&x, &x, &below);
    REQUIRE(gf_sqrt(&x, &x));
    gf_to_bytes(x_bytes, &x);
    if ((x_bytes[SIZE - 1] & 1) != parity) {
        gf_neg(&x, &x);
        gf_to_bytes(x_bytes, &x);
    }
}

void bench_padd(void *r, const void *p, const void *q) {
    REQUIRE(crypto_core_ed25519_add(r, p, q) == 0);
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    uint8_t scalar[SIZE];
    reverse_bytes(scalar, k, SIZE);
    REQUIRE(crypto_scalarmult_ed25519_noclamp(r, scalar, p) == 0);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    uint8_t scalar[SIZE];
    reverse_bytes(scalar, k, SIZE);
    REQUIRE(crypto_scalarmult_ed25519_base_noclamp(r, scalar) == 0);
}
