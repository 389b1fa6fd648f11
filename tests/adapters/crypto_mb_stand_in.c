/* The calls of crypto_mb that the adapter makes, done by OpenSSL, for a CPU without IFMA. Like the
 * library, it reads and writes only the bytes that a number has. */
#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <stdint.h>
#include <string.h>

enum { LANES = 8, X25519_BYTES = 32, MISMATCH = 1, LOW_ORDER = 4 };

typedef uint32_t status; /* It has four bits for each lane. */

const void *mbx_getversion(void) {
    static const int version[8] = {2, 3, 0};
    return version;
}

uint64_t mbx_get_cpu_features(void) {
    return UINT64_MAX;
}

uint64_t mbx_get_algo_info(int algorithm) {
    (void)algorithm;
    return LANES;
}

/* Sets (x, y) to k times itself, or times the base point. Returns whether that is a finite point.
 */
static int multiply(const EC_GROUP *group, BIGNUM *x, BIGNUM *y, const BIGNUM *k, int on_base) {
    EC_POINT *p = EC_POINT_dup(EC_GROUP_get0_generator(group), group);
    int ok = (on_base || EC_POINT_set_affine_coordinates(group, p, x, y, NULL)) &&
             EC_POINT_mul(group, p, NULL, p, k, NULL) &&
             EC_POINT_get_affine_coordinates(group, p, x, y, NULL);
    EC_POINT_free(p);
    return ok;
}

/* A shared key is big-endian, and every other number little-endian. */
static status on_curve(int name, int size, uint8_t **shared, uint8_t **k, uint8_t **x,
                       uint8_t **y) {
    EC_GROUP *group = EC_GROUP_new_by_curve_name(name);
    status all = 0;
    for (int i = 0; i < LANES; i++) {
        BIGNUM *u = BN_lebin2bn(x[i], size, NULL), *v = BN_lebin2bn(y[i], size, NULL);
        BIGNUM *scalar = BN_lebin2bn(k[i], size, NULL);
        if (!multiply(group, u, v, scalar, !shared))
            all |= (status)MISMATCH << 4 * i;
        if (shared)
            BN_bn2binpad(u, shared[i], size);
        else
            BN_bn2lebinpad(u, x[i], size), BN_bn2lebinpad(v, y[i], size);
        BN_free(u), BN_free(v), BN_free(scalar);
    }
    EC_GROUP_free(group);
    return all;
}

#define CURVE(bits, name)                                                                          \
    status mbx_nistp##bits##_ecdh_mb8(uint8_t **shared, uint8_t **k, uint8_t **x, uint8_t **y) {   \
        return on_curve(name, ((bits) + 7) / 8, shared, k, x, y);                                  \
    }                                                                                              \
    status mbx_nistp##bits##_ecpublic_key_mb8(uint8_t **x, uint8_t **y, void *z, uint8_t **k) {    \
        return z ? MISMATCH : on_curve(name, ((bits) + 7) / 8, NULL, k, x, y);                     \
    }

CURVE(256, NID_X9_62_prime256v1)
CURVE(384, NID_secp384r1)
CURVE(521, NID_secp521r1)

status mbx_x25519_mb8(uint8_t **shared, uint8_t **k, uint8_t **x) {
    status all = 0;
    for (int i = 0; i < LANES; i++) {
        size_t size = X25519_BYTES;
        EVP_PKEY *own = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, k[i], size);
        EVP_PKEY *other = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, x[i], size);
        EVP_PKEY_CTX *exchange = EVP_PKEY_CTX_new(own, NULL);
        EVP_PKEY_derive_init(exchange);
        EVP_PKEY_derive_set_peer(exchange, other);
        if (EVP_PKEY_derive(exchange, shared[i], &size) <= 0) {
            memset(shared[i], 0, X25519_BYTES);
            all |= (status)LOW_ORDER << 4 * i;
        }
        EVP_PKEY_CTX_free(exchange), EVP_PKEY_free(own), EVP_PKEY_free(other);
    }
    return all;
}

status mbx_x25519_public_key_mb8(uint8_t **x, uint8_t **k) {
    static uint8_t base[X25519_BYTES] = {9};
    return mbx_x25519_mb8(x, k, (uint8_t *[]){base, base, base, base, base, base, base, base});
}
