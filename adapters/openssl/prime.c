/* The operations in a prime field that are the same with and without Montgomery form. */
#include "library.h"

const size_t bench_wide_size = sizeof(BIGNUM *);

void bench_wide_construct(void *wide) {
    bench_construct(wide);
}

void bench_add(void *r, const void *a, const void *b) {
    REQUIRE(BN_mod_add_quick(bn(r), bn(a), bn(b), modulus));
}

void bench_sub(void *r, const void *a, const void *b) {
    REQUIRE(BN_mod_sub_quick(bn(r), bn(a), bn(b), modulus));
}

void bench_imul(void *wide, const void *a, const void *b) {
    REQUIRE(BN_mul(bn(wide), bn(a), bn(b), context));
}
