/* The exchange through EVP, as applications call it. A context is tied to its private key. */
#include "xdh.h"

#include <openssl/evp.h>

static EVP_PKEY_CTX *importer;

const char *bench_init(bench_setup *setup) {
    start_openssl(setup);
    importer = EVP_PKEY_CTX_new_from_name(NULL, ALGORITHM, NULL);
    if (!importer || EVP_PKEY_fromdata_init(importer) <= 0)
        return "no loaded provider has " ALGORITHM;
    return NULL;
}

void bench_point_decode(void *out, const uint8_t *bytes) {
    point *r = out;
    reverse_bytes(r->u, bytes + 1, SIZE);
    EVP_PKEY_free(r->key);
    r->key = EVP_PKEY_new_raw_public_key_ex(NULL, ALGORITHM, NULL, r->u, SIZE);
    REQUIRE(r->key);
}

static EVP_PKEY *private_key(const uint8_t *k, bool compute_public) {
    EVP_PKEY *key = NULL;
    OSSL_PARAM *parts = private_key_parts(k, compute_public);
    REQUIRE(EVP_PKEY_fromdata(importer, &key, EVP_PKEY_KEYPAIR, parts) > 0);
    return key;
}

void bench_pmul(void *out, const void *p, const uint8_t *k) {
    point *r = out;
    size_t size = SIZE;
    EVP_PKEY *key = private_key(k, false);
    EVP_PKEY_CTX *exchange = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    REQUIRE(exchange && EVP_PKEY_derive_init(exchange) > 0);
    REQUIRE(EVP_PKEY_derive_set_peer_ex(exchange, ((const point *)p)->key, 0) > 0);
    r->u[0] = 1;
    require_exchanged(EVP_PKEY_derive(exchange, r->u, &size), r);
    EVP_PKEY_CTX_free(exchange);
    EVP_PKEY_free(key);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    size_t size = SIZE;
    EVP_PKEY *key = private_key(k, true);
    REQUIRE(EVP_PKEY_get_raw_public_key(key, ((point *)r)->u, &size) > 0);
    EVP_PKEY_free(key);
}
