/* The library's routines for the field being compiled, under one set of names. */
#ifndef S2N_ROUTINES_H
#define S2N_ROUTINES_H

#include <adapter.h>
#include <s2n-bignum.h>

/* The library does no dispatch: its _alt routines are the ones that avoid BMI2 and ADX. */
#ifdef ALT_ROUTINES
#define PICK(name) name##_alt
#else
#define PICK(name) name
#endif

enum { WORDS = BENCH_WORDS64 };

#if defined(BENCH_FIELD_P256)
#define field_add bignum_add_p256
#define field_sub bignum_sub_p256
#define field_mul PICK(bignum_montmul_p256)
#define field_sqr PICK(bignum_montsqr_p256)
#define field_inv bignum_montinv_p256
#define to_montgomery PICK(bignum_tomont_p256)
#define from_montgomery PICK(bignum_demont_p256)
#define point_add PICK(p256_montjadd)
#define point_double PICK(p256_montjdouble)
#define point_multiply PICK(p256_montjscalarmul)

#elif defined(BENCH_FIELD_P384)
#define field_add bignum_add_p384
#define field_sub bignum_sub_p384
#define field_mul PICK(bignum_montmul_p384)
#define field_sqr PICK(bignum_montsqr_p384)
#define field_inv bignum_montinv_p384
#define to_montgomery PICK(bignum_tomont_p384)
#define from_montgomery PICK(bignum_demont_p384)
#define point_add PICK(p384_montjadd)
#define point_double PICK(p384_montjdouble)
#define point_multiply PICK(p384_montjscalarmul)

#elif defined(BENCH_FIELD_P521)
#define field_add bignum_add_p521
#define field_sub bignum_sub_p521
#define field_mul PICK(bignum_mul_p521)
#define field_sqr PICK(bignum_sqr_p521)
#define field_inv bignum_inv_p521
#define point_add PICK(p521_jadd)
#define point_double PICK(p521_jdouble)
#define point_multiply PICK(p521_jscalarmul)

#elif defined(BENCH_FIELD_P_SM2)
#define field_add bignum_add_sm2
#define field_sub bignum_sub_sm2
#define field_mul PICK(bignum_montmul_sm2)
#define field_sqr PICK(bignum_montsqr_sm2)
#define field_inv bignum_montinv_sm2
#define to_montgomery bignum_tomont_sm2
#define from_montgomery bignum_demont_sm2
#define point_add PICK(sm2_montjadd)
#define point_double PICK(sm2_montjdouble)
#define point_multiply PICK(sm2_montjscalarmul)

#elif defined(BENCH_FIELD_P25519)
#define field_add bignum_add_p25519
#define field_sub bignum_sub_p25519
#define field_mul PICK(bignum_mul_p25519)
#define field_sqr PICK(bignum_sqr_p25519)
#define field_inv bignum_inv_p25519
#define field_sqrt PICK(bignum_sqrt_p25519)

#elif defined(BENCH_FIELD_SECP256K1)
#define field_add bignum_add_p256k1
#define field_sub bignum_sub_p256k1
#define field_mul PICK(bignum_mul_p256k1)
#define field_sqr PICK(bignum_sqr_p256k1)
#define point_add PICK(secp256k1_jadd)
#define point_double PICK(secp256k1_jdouble)

static inline void field_inv(uint64_t *r, const uint64_t *a) {
    static const uint64_t p[WORDS] = BENCH_MODULUS_WORDS64;
    uint64_t scratch[3 * WORDS];
    bignum_modinv(WORDS, r, a, p, scratch);
}

#else
#error "s2n-bignum has no special code for this field"
#endif

#endif
