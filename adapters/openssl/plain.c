/* Plain residues, reduced by division or, with NIST_REDUCTION, by BN_nist_mod_*. */
#include "library.h"

static BIGNUM *sum, *product, *inverse;

#ifdef NIST_REDUCTION
static int (*nist_mod)(BIGNUM *, const BIGNUM *, const BIGNUM *, BN_CTX *);
#endif

static inline void reduce(BIGNUM *r, const BIGNUM *wide) {
#ifdef NIST_REDUCTION
    REQUIRE(nist_mod(r, wide, modulus, context));
#else
    REQUIRE(BN_mod(r, wide, modulus, context));
#endif
}

const char *bench_init(bench_setup *setup) {
    start_openssl(setup);
    bench_wide_construct(&sum);
    bench_wide_construct(&product);
    bench_construct(&inverse);
#ifdef NIST_REDUCTION
    nist_mod = BN_nist_mod_func(modulus);
    if (!nist_mod)
        return "BN_nist_mod serves the five NIST primes only";
#endif
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    decode_number(bn(r), bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    encode_number(bytes, bn(a));
}

void bench_reduce(void *r, const void *wide) {
    reduce(bn(r), bn(wide));
}

/* What BN_mod_mul does, without borrowing a temporary each time. */
void bench_mul(void *r, const void *a, const void *b) {
    REQUIRE(BN_mul(product, bn(a), bn(b), context));
    reduce(bn(r), product);
}

void bench_sqr(void *r, const void *a) {
    REQUIRE(BN_sqr(product, bn(a), context));
    reduce(bn(r), product);
}

void bench_inv(void *r, const void *a) {
    REQUIRE(BN_mod_inverse(bn(r), bn(a), modulus, context));
}

void bench_div(void *r, const void *a, const void *b) {
    bench_inv(&inverse, b);
    bench_mul(r, a, &inverse);
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(BN_mod_sqrt(bn(r), bn(a), modulus, context));
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    BIGNUM *const *x = a;
    BIGNUM *const *y = b;
    REQUIRE(BN_mul(sum, x[0], y[0], context));
    for (size_t i = 1; i < n; i++)
        REQUIRE(BN_mul(product, x[i], y[i], context) && BN_add(sum, sum, product));
    reduce(bn(r), sum);
}
