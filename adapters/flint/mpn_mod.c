/* mpn_mod: primes of 2 to 16 words, in arrays of fixed size. It came with FLINT 3.2. */
#include "library.h"

#if !__has_include(<flint/mpn_mod.h>) || __FLINT_VERSION < 3

const char *bench_init(bench_setup *setup) {
    (void)setup;
    start_flint();
    return "this FLINT has no mpn_mod, which came with FLINT 3.2";
}

#else

#include <flint/mpn_mod.h>

static size_t words, element_bytes;
static gr_ctx_t ring;

const char *bench_init(bench_setup *setup) {
    ulong p[MPN_MOD_MAX_LIMBS];
    start_flint();
    words = (setup->field->bits + FLINT_BITS - 1) / FLINT_BITS;
    if (words < MPN_MOD_MIN_LIMBS || words > MPN_MOD_MAX_LIMBS)
        return "mpn_mod takes primes of " EXPAND(MPN_MOD_MIN_LIMBS) " to " EXPAND(
            MPN_MOD_MAX_LIMBS) " words";
    element_bytes = setup->field->bytes;
    setup->element_size = words * sizeof *p;
    bench_decode(p, setup->field->modulus.bytes);
    REQUIRE(_gr_ctx_init_mpn_mod(ring, p, (slong)words) == GR_SUCCESS);
    REQUIRE(mpn_mod_ctx_set_is_field(ring, T_TRUE) == GR_SUCCESS);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    words_from_bytes(r, words, sizeof(ulong), bytes, element_bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    bytes_from_words(bytes, element_bytes, a, words, sizeof(ulong));
}

/* Ring operations cannot fail, so only the inversions have their status looked at. */
void bench_add(void *r, const void *a, const void *b) {
    (void)mpn_mod_add(r, a, b, ring);
}

void bench_sub(void *r, const void *a, const void *b) {
    (void)mpn_mod_sub(r, a, b, ring);
}

void bench_mul(void *r, const void *a, const void *b) {
    (void)mpn_mod_mul(r, a, b, ring);
}

void bench_sqr(void *r, const void *a) {
    (void)mpn_mod_sqr(r, a, ring);
}

void bench_inv(void *r, const void *a) {
    REQUIRE(mpn_mod_inv(r, a, ring) == GR_SUCCESS);
}

void bench_div(void *r, const void *a, const void *b) {
    REQUIRE(mpn_mod_div(r, a, b, ring) == GR_SUCCESS);
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    (void)_mpn_mod_vec_dot(r, NULL, 0, a, b, (slong)n, ring);
}

#endif
