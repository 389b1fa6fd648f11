/* libsecp256k1 exports no field or group layer: a point is a public key, always affine. */
#ifndef SECP256K1_POINT_H
#define SECP256K1_POINT_H

#include <adapter.h>
#include <secp256k1.h>

enum { SIZE = 32 };

typedef struct {
    secp256k1_pubkey key;
    uint8_t xy[2 * SIZE];
    bool in_bytes; /* the point is in `xy`, as ECDH gives it, and not in `key` */
} point;

extern secp256k1_context *context;

#endif
