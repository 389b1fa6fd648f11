/* What the two routes to X25519 and X448 share. A point is a public key, made when it is decoded.
 * A scalar arrives with the call, so importing it as a private key is part of the time. */
#ifndef OPENSSL_XDH_H
#define OPENSSL_XDH_H

#include "library.h"

#include <openssl/params.h>

#ifdef USE_X448
#define ALGORITHM "X448"
enum { SIZE = 56 };
#else
#define ALGORITHM "X25519"
enum { SIZE = 32 };
#endif

typedef struct {
    uint8_t u[SIZE]; /* little-endian */
    void *key;       /* of a decoded point, in the route's own type */
} point;

/* The description of a private key, valid until the next call. Importing it computes the public
 * half, a fixed-base multiplication, only if `compute_public`; otherwise that half is a dummy. */
OSSL_PARAM *private_key_parts(const uint8_t *k, bool compute_public);

/* OpenSSL writes a result of zero and then reports it as an error. Call this with an exchange's
 * status, having made r nonzero before it, to give up on any other error. */
void require_exchanged(int status, const point *r);

#endif
