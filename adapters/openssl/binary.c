/* BN_GF2m_*. The _arr forms take the polynomial as a list of exponents, made once here. */
#include "library.h"

#ifdef OPENSSL_NO_EC2M
#error "this OpenSSL was built without binary fields (no-ec2m)"
#endif

static int exponents[MAX_BITS + 2]; /* ends with -1 */

const char *bench_init(bench_setup *setup) {
    start_openssl(setup);
    exponents[polynomial_exponents(exponents, MAX_BITS + 1, field)] = -1;

    /* Inversion refuses dense polynomials and large degrees, and would do so quickly. */
    BIGNUM *probe = new_number(field->bits);
    if (!BN_GF2m_mod_inv(probe, BN_value_one(), modulus, context)) {
        const char *reason = "BN_GF2m_mod_inv refuses this polynomial (too dense or too large)";
        bench_label("unsupported.inv", reason);
        bench_label("unsupported.div", reason);
    }
    BN_free(probe);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    decode_number(bn(r), bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    encode_number(bytes, bn(a));
}

void bench_add(void *r, const void *a, const void *b) {
    REQUIRE(BN_GF2m_add(bn(r), bn(a), bn(b)));
}

void bench_sub(void *r, const void *a, const void *b) {
    REQUIRE(BN_GF2m_sub(bn(r), bn(a), bn(b)));
}

void bench_mul(void *r, const void *a, const void *b) {
    REQUIRE(BN_GF2m_mod_mul_arr(bn(r), bn(a), bn(b), exponents, context));
}

void bench_sqr(void *r, const void *a) {
    REQUIRE(BN_GF2m_mod_sqr_arr(bn(r), bn(a), exponents, context));
}

/* Here the _arr forms are the slower ones: they rebuild the polynomial and call these. */
void bench_inv(void *r, const void *a) {
    REQUIRE(BN_GF2m_mod_inv(bn(r), bn(a), modulus, context));
}

void bench_div(void *r, const void *a, const void *b) {
    REQUIRE(BN_GF2m_mod_div(bn(r), bn(a), bn(b), modulus, context));
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(BN_GF2m_mod_sqrt_arr(bn(r), bn(a), exponents, context));
}
