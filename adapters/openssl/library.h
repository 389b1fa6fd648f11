/* What every OpenSSL route needs. */
#ifndef OPENSSL_LIBRARY_H
#define OPENSSL_LIBRARY_H

#include <adapter.h>
#include <openssl/bn.h>

extern const bench_field *field;
extern BIGNUM *modulus; /* the prime or the polynomial */
extern BN_CTX *context;

/* Sets the three variables above and the labels. */
void start_openssl(const bench_setup *setup);

/* A zero with memory for this many bits, so that no timed call has to enlarge it. */
BIGNUM *new_number(size_t bits);

BIGNUM *number_from(const bench_number *number);
void decode_number(BIGNUM *r, const uint8_t *bytes);
void encode_number(uint8_t *bytes, const BIGNUM *a);

/* BIGNUM is opaque, so an element or a wide value is a pointer to one. */
static inline BIGNUM *bn(const void *element) {
    return *(BIGNUM *const *)element;
}

#endif
