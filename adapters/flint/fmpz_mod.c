/* fmpz_mod: any prime. A zeroed fmpz is a valid one, and FLINT allocates as its value grows. */
#include "library.h"

#include <flint/fmpz.h>
#include <flint/fmpz_mod.h>

enum { MAX_WORDS = MAX_BITS / FLINT_BITS };

const size_t bench_element_size = sizeof(fmpz);
const size_t bench_wide_size = sizeof(fmpz);

static const bench_field *field;
static slong words;
static fmpz_mod_ctx_t ring;
static fmpz_t p, sum, inverse;

const char *bench_init(bench_setup *setup) {
    start_flint();
    field = setup->field;
    words = (slong)((field->bits + FLINT_BITS - 1) / FLINT_BITS);
    bench_decode(p, field->modulus.bytes);
    fmpz_mod_ctx_init(ring, p);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    ulong value[MAX_WORDS];
    words_from_bytes(value, words, sizeof *value, bytes, field->bytes);
    fmpz_set_ui_array(r, value, words);
}

void bench_encode(uint8_t *bytes, const void *a) {
    ulong value[MAX_WORDS];
    REQUIRE(fmpz_sgn(a) >= 0 && (slong)fmpz_size(a) <= words);
    fmpz_get_ui_array(value, words, a);
    bytes_from_words(bytes, field->bytes, value, words, sizeof *value);
}

void bench_add(void *r, const void *a, const void *b) {
    fmpz_mod_add(r, a, b, ring);
}

void bench_sub(void *r, const void *a, const void *b) {
    fmpz_mod_sub(r, a, b, ring);
}

void bench_mul(void *r, const void *a, const void *b) {
    fmpz_mod_mul(r, a, b, ring);
}

void bench_sqr(void *r, const void *a) {
    fmpz_mod_mul(r, a, a, ring);
}

void bench_inv(void *r, const void *a) {
    REQUIRE(fmpz_invmod(r, a, p));
}

void bench_div(void *r, const void *a, const void *b) {
    bench_inv(inverse, b);
    fmpz_mod_mul(r, a, inverse, ring);
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(fmpz_sqrtmod(r, a, p));
}

void bench_imul(void *wide, const void *a, const void *b) {
    fmpz_mul(wide, a, b);
}

void bench_reduce(void *r, const void *wide) {
    fmpz_mod_set_fmpz(r, wide, ring);
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const fmpz *x = a;
    const fmpz *y = b;
    fmpz_mul(sum, x, y);
    for (size_t i = 1; i < n; i++)
        fmpz_addmul(sum, x + i, y + i);
    fmpz_mod_set_fmpz(r, sum, ring);
}
