/* What the two routes to EC_POINT_mul share. */
#ifndef OPENSSL_CURVE_H
#define OPENSSL_CURVE_H

/* Version 3 deprecates, with no successor, the calls that tell which code serves a group and that
 * build a table for its generator. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "library.h"
#include <openssl/ec.h>

typedef struct {
    EC_POINT *point;
    BIGNUM *x, *y; /* valid if `affine` */
    bool affine;
} point;

extern EC_GROUP *group;

/* Sets `group`: OpenSSL's own if it knows these parameters. Returns NULL, or why it cannot. */
const char *start_curve(const bench_setup *setup);

/* Whether OpenSSL has code of its own for this prime curve. */
bool has_special_code(void);

/* k as a number, valid until the next call. */
const BIGNUM *scalar(const uint8_t *k);

/* r = mG + kp, with its affine coordinates. m, or both p and k, may be NULL. */
void multiply(point *r, const BIGNUM *m, const EC_POINT *p, const BIGNUM *k);

#endif
