/* The constant-time routes: ECDH without its hash, and key generation. */
#include "point.h"

#include <secp256k1_ecdh.h>

static int copy_coordinates(uint8_t *xy, const uint8_t *x, const uint8_t *y, void *unused) {
    (void)unused;
    memcpy(xy, x, SIZE);
    memcpy(xy + SIZE, y, SIZE);
    return 1;
}

void bench_pmul(void *out, const void *p, const uint8_t *k) {
    point *r = out;
    r->in_bytes = true;
    REQUIRE(secp256k1_ecdh(context, r->xy, &((const point *)p)->key, k, copy_coordinates, NULL));
}

void bench_pmul_base(void *out, const uint8_t *k) {
    point *r = out;
    r->in_bytes = false;
    REQUIRE(secp256k1_ec_pubkey_create(context, &r->key, k));
}
