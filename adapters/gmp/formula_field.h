/* fieldgen's field API on GMP's mpn functions, as much of it as the point formulas call. Elements
 * are in Montgomery form. print_formulas.py defines fg_LIMBS, fg_BYTES and the constants first:
 * fg_modulus, fg_factor (R, R^2 and R^3 mod p) and fg_NEGATED_INVERSE (-1/p modulo one limb). */
#ifndef GMP_FORMULA_FIELD_H
#define GMP_FORMULA_FIELD_H

#include <adapter.h>

#include "redc.h"

typedef struct {
    mp_limb_t w[fg_LIMBS];
} fg_fe;

/* Its upper half is below p. */
typedef struct {
    mp_limb_t w[2 * fg_LIMBS];
} fg_wide;

static inline void fg_set_zero(fg_fe *r) {
    mpn_zero(r->w, fg_LIMBS);
}

static inline void fg_set_one(fg_fe *r) {
    memcpy(r->w, fg_factor[0], sizeof r->w);
}

static inline int fg_is_zero(const fg_fe *a) {
    return mpn_zero_p(a->w, fg_LIMBS);
}

static inline int fg_equal(const fg_fe *a, const fg_fe *b) {
    return mpn_cmp(a->w, b->w, fg_LIMBS) == 0;
}

static inline void fg_select(fg_fe *r, const fg_fe *a, const fg_fe *b, int take_b) {
    *r = take_b ? *b : *a;
}

static inline void fg_add(fg_fe *r, const fg_fe *a, const fg_fe *b) {
    subtract_modulus(r->w, mpn_add_n(r->w, a->w, b->w, fg_LIMBS), fg_modulus, fg_LIMBS);
}

static inline void fg_sub(fg_fe *r, const fg_fe *a, const fg_fe *b) {
    if (mpn_sub_n(r->w, a->w, b->w, fg_LIMBS))
        mpn_add_n(r->w, r->w, fg_modulus, fg_LIMBS);
}

static inline void fg_neg(fg_fe *r, const fg_fe *a) {
    if (fg_is_zero(a))
        *r = *a;
    else
        mpn_sub_n(r->w, fg_modulus, a->w, fg_LIMBS);
}

static inline void fg_half(fg_fe *r, const fg_fe *a) {
    const mp_limb_t carry = mpn_cnd_add_n(a->w[0] & 1, r->w, a->w, fg_modulus, fg_LIMBS);
    mpn_rshift(r->w, r->w, fg_LIMBS, 1);
    r->w[fg_LIMBS - 1] |= carry << (GMP_NUMB_BITS - 1);
}

static inline void fg_imul(fg_wide *r, const fg_fe *a, const fg_fe *b) {
    mpn_mul_n(r->w, a->w, b->w, fg_LIMBS);
}

static inline void fg_isqr(fg_wide *r, const fg_fe *a) {
    mpn_sqr(r->w, a->w, fg_LIMBS);
}

static inline void fg_wide_add(fg_wide *r, const fg_wide *a, const fg_wide *b) {
    const mp_limb_t carry = mpn_add_n(r->w, a->w, b->w, 2 * fg_LIMBS);
    subtract_modulus(r->w + fg_LIMBS, carry, fg_modulus, fg_LIMBS);
}

static inline void fg_wide_sub(fg_wide *r, const fg_wide *a, const fg_wide *b) {
    if (mpn_sub_n(r->w, a->w, b->w, 2 * fg_LIMBS))
        mpn_add_n(r->w + fg_LIMBS, r->w + fg_LIMBS, fg_modulus, fg_LIMBS);
}

static inline void fg_reduce(fg_fe *r, const fg_wide *a) {
    fg_wide copy = *a;
    montgomery_reduce(r->w, copy.w, fg_modulus, fg_LIMBS, fg_NEGATED_INVERSE);
}

static inline void fg_mul(fg_fe *r, const fg_fe *a, const fg_fe *b) {
    fg_wide product;
    fg_imul(&product, a, b);
    montgomery_reduce(r->w, product.w, fg_modulus, fg_LIMBS, fg_NEGATED_INVERSE);
}

static inline void fg_sqr(fg_fe *r, const fg_fe *a) {
    fg_wide product;
    fg_isqr(&product, a);
    montgomery_reduce(r->w, product.w, fg_modulus, fg_LIMBS, fg_NEGATED_INVERSE);
}

/* r = a times the given power of R, over R. */
static inline void fg_rescale(fg_fe *r, const fg_fe *a, int power) {
    fg_fe factor;
    memcpy(factor.w, fg_factor[power - 1], sizeof factor.w);
    fg_mul(r, a, &factor);
}

/* For a other than 0. The plain inverse of aR is 1/(aR). */
static inline void fg_inv(fg_fe *r, const fg_fe *a) {
    invert_modulo(r->w, a->w, fg_modulus, fg_LIMBS);
    fg_rescale(r, r, 3);
}

static inline void fg_from_bytes(fg_fe *r, const uint8_t *bytes) {
    words_from_bytes(r->w, fg_LIMBS, sizeof(mp_limb_t), bytes, fg_BYTES);
    fg_rescale(r, r, 2);
}

static inline void fg_to_bytes(uint8_t *bytes, const fg_fe *a) {
    fg_fe plain = {{1}};
    fg_mul(&plain, &plain, a);
    bytes_from_words(bytes, fg_BYTES, plain.w, fg_LIMBS, sizeof(mp_limb_t));
}

#endif
