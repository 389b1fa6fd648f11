/* The variable-time routes, which are meant for public keys. */
#include "point.h"

void bench_pmul(void *out, const void *p, const uint8_t *k) {
    point *r = out;
    r->key = ((const point *)p)->key;
    REQUIRE(secp256k1_ec_pubkey_tweak_mul(context, &r->key, k));
}

/* The sum is made affine, so it costs an inversion. */
void bench_padd(void *r, const void *p, const void *q) {
    const secp256k1_pubkey *terms[] = {&((const point *)p)->key, &((const point *)q)->key};
    REQUIRE(secp256k1_ec_pubkey_combine(context, &((point *)r)->key, terms, 2));
}

void bench_pdbl(void *r, const void *p) {
    bench_padd(r, p, p);
}
