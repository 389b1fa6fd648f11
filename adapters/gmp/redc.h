/* Modular arithmetic on n bare limbs, for a modulus p of that length. */
#ifndef GMP_REDC_H
#define GMP_REDC_H

#include <adapter.h>
#include <gmp.h>

enum { MAX_LIMBS = MAX_BITS / GMP_NUMB_BITS };

/* Brings r, with a carry above it, from [0, 2p) to [0, p). */
static inline void subtract_modulus(mp_limb_t *r, mp_limb_t carry, const mp_limb_t *p,
                                    mp_size_t n) {
    if (carry || mpn_cmp(r, p, n) >= 0)
        mpn_sub_n(r, r, p, n);
}

/* r = t/R mod p, for t < pR, where `factor` is -1/p modulo one limb. Destroys t.
 * It is built on mpn_addmul_1, since GMP's own mpn_redc_1 is not public. */
static inline void montgomery_reduce(mp_limb_t *r, mp_limb_t *t, const mp_limb_t *p, mp_size_t n,
                                     mp_limb_t factor) {
    /* Each step clears limb i, which then keeps that step's carry until the end. */
    for (mp_size_t i = 0; i < n; i++)
        t[i] = mpn_addmul_1(t + i, p, n, t[i] * factor);
    subtract_modulus(r, mpn_add_n(r, t + n, t, n), p, n);
}

/* r = 1/a mod p, for a != 0. */
static inline void invert_modulo(mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *p,
                                 mp_size_t n) {
    /* mpn_gcdext destroys both operands, and gives a signed cofactor below p/2 in size. */
    mp_limb_t u[MAX_LIMBS + 1], v[MAX_LIMBS + 1], gcd[MAX_LIMBS], cofactor[MAX_LIMBS + 1];
    mp_size_t size = 0;
    mpn_copyi(u, a, n);
    mpn_copyi(v, p, n);
    REQUIRE(mpn_gcdext(gcd, cofactor, &size, u, n, v, n) == 1 && gcd[0] == 1);
    if (size < 0) {
        mpn_sub(r, p, n, cofactor, -size);
    } else {
        mpn_zero(r, n);
        mpn_copyi(r, cofactor, size);
    }
}

#endif
