/* Montgomery form: an element holds aR mod p. */
#include "library.h"

static BN_MONT_CTX *montgomery;
static BIGNUM *p_times_r, *sum, *product, *plain;

const char *bench_init(bench_setup *setup) {
    start_openssl(setup);
    montgomery = BN_MONT_CTX_new();
    REQUIRE(montgomery && BN_MONT_CTX_set(montgomery, modulus, context));
    bench_wide_construct(&p_times_r);
    bench_wide_construct(&sum);
    bench_wide_construct(&product);
    bench_construct(&plain);
    int words = (BN_num_bits(modulus) + BN_BITS2 - 1) / BN_BITS2;
    REQUIRE(BN_lshift(p_times_r, modulus, words * BN_BITS2));
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    decode_number(plain, bytes);
    REQUIRE(BN_to_montgomery(bn(r), plain, montgomery, context));
}

void bench_encode(uint8_t *bytes, const void *a) {
    REQUIRE(BN_from_montgomery(plain, bn(a), montgomery, context));
    encode_number(bytes, plain);
}

void bench_reduce(void *r, const void *wide) {
    REQUIRE(BN_from_montgomery(bn(r), bn(wide), montgomery, context));
}

void bench_mul(void *r, const void *a, const void *b) {
    REQUIRE(BN_mod_mul_montgomery(bn(r), bn(a), bn(b), montgomery, context));
}

void bench_sqr(void *r, const void *a) {
    bench_mul(r, a, a);
}

void bench_inv(void *r, const void *a) {
    REQUIRE(BN_from_montgomery(plain, bn(a), montgomery, context));
    REQUIRE(BN_mod_inverse(product, plain, modulus, context));
    REQUIRE(BN_to_montgomery(bn(r), product, montgomery, context));
}

void bench_div(void *r, const void *a, const void *b) {
    bench_inv(&sum, b);
    bench_mul(r, a, &sum);
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(BN_from_montgomery(plain, bn(a), montgomery, context));
    REQUIRE(BN_mod_sqrt(product, plain, modulus, context));
    REQUIRE(BN_to_montgomery(bn(r), product, montgomery, context));
}

/* BN_from_montgomery needs a sum below pR. */
void bench_dot(void *r, const void *a, const void *b, size_t n) {
    BIGNUM *const *x = a;
    BIGNUM *const *y = b;
    REQUIRE(BN_mul(sum, x[0], y[0], context));
    for (size_t i = 1; i < n; i++) {
        REQUIRE(BN_mul(product, x[i], y[i], context) && BN_uadd(sum, sum, product));
        if (BN_ucmp(sum, p_times_r) >= 0)
            REQUIRE(BN_usub(sum, sum, p_times_r));
    }
    bench_reduce(r, &sum);
}
