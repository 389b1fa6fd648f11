/* X25519, which OpenSSL offers through EVP only. A point is a public key, made when it is decoded.
 * A scalar arrives with the call, so importing it as a private key is part of the time. */
#include "library.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

enum { SIZE = 32 };

typedef struct {
    uint8_t u[SIZE]; /* little-endian */
    EVP_PKEY *key;   /* of a decoded point */
} point;

const size_t bench_point_size = sizeof(point);

static EVP_PKEY_CTX *importer;
static const uint8_t zero[SIZE];

const char *bench_init(bench_setup *setup) {
    start_openssl(setup);
    importer = EVP_PKEY_CTX_new_from_name(NULL, "X25519", NULL);
    if (!importer || EVP_PKEY_fromdata_init(importer) <= 0)
        return "no loaded provider has X25519";
    return NULL;
}

void bench_point_decode(void *out, const uint8_t *bytes) {
    point *r = out;
    reverse_bytes(r->u, bytes + 1, SIZE);
    EVP_PKEY_free(r->key);
    r->key = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, r->u, SIZE);
    REQUIRE(r->key);
}

void bench_point_encode(uint8_t *bytes, const void *in) {
    const point *p = in;
    if (start_point(bytes, SIZE, memcmp(p->u, zero, SIZE) != 0))
        reverse_bytes(bytes + 1, p->u, SIZE);
}

/* OpenSSL computes the public half, a fixed-base multiplication, unless it is given one. */
static EVP_PKEY *private_key(const uint8_t *k, bool compute_public) {
    uint8_t secret[SIZE], unused[SIZE] = {0};
    reverse_bytes(secret, k, SIZE);
    OSSL_PARAM parts[] = {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, unused, SIZE),
                          OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, secret, SIZE),
                          OSSL_PARAM_END};
    EVP_PKEY *key = NULL;
    REQUIRE(EVP_PKEY_fromdata(importer, &key, EVP_PKEY_KEYPAIR, &parts[compute_public]) > 0);
    return key;
}

void bench_pmul(void *out, const void *p, const uint8_t *k) {
    point *r = out;
    size_t size = SIZE;
    EVP_PKEY *key = private_key(k, false);
    EVP_PKEY_CTX *exchange = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    REQUIRE(exchange && EVP_PKEY_derive_init(exchange) > 0);
    REQUIRE(EVP_PKEY_derive_set_peer_ex(exchange, ((const point *)p)->key, 0) > 0);

    /* A result of zero is written and then reported as an error. Any other error leaves the 1. */
    r->u[0] = 1;
    if (EVP_PKEY_derive(exchange, r->u, &size) <= 0) {
        REQUIRE(memcmp(r->u, zero, SIZE) == 0);
        ERR_clear_error();
    }
    EVP_PKEY_CTX_free(exchange);
    EVP_PKEY_free(key);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    size_t size = SIZE;
    EVP_PKEY *key = private_key(k, true);
    REQUIRE(EVP_PKEY_get_raw_public_key(key, ((point *)r)->u, &size) > 0);
    EVP_PKEY_free(key);
}
