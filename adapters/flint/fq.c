/* fq: quadratic extensions of any prime. An element is a polynomial over the integers. */
#include "library.h"

#include <flint/fmpz.h>
#include <flint/fmpz_mod.h>
#include <flint/fmpz_mod_poly.h>
#include <flint/fmpz_poly.h>
#include <flint/fq.h>

enum { MAX_WORDS = MAX_BITS / FLINT_BITS };

const size_t bench_element_size = sizeof(fq_struct);
const size_t bench_wide_size = sizeof(fmpz_poly_struct);

static size_t size; /* of a coefficient, in bytes */
static fq_ctx_t ring;
static fq_t product;
static fmpz_t number;

static void read_number(const uint8_t *bytes) {
    ulong words[MAX_WORDS];
    words_from_bytes(words, MAX_WORDS, sizeof *words, bytes, size);
    fmpz_set_ui_array(number, words, MAX_WORDS);
}

const char *bench_init(bench_setup *setup) {
    fmpz_mod_ctx_t base;
    fmpz_mod_poly_t f;
    start_flint();
    size = setup->field->modulus.size;
    read_number(setup->field->modulus.bytes);
    fmpz_mod_ctx_init(base, number);
    fmpz_mod_poly_init(f, base);
    fmpz_mod_poly_set_coeff_ui(f, 2, 1, base);
    read_number(setup->field->non_residue.bytes);
    fmpz_mod_neg(number, number, base);
    fmpz_mod_poly_set_coeff_fmpz(f, 0, number, base);
    fq_ctx_init_modulus(ring, f, base, "z");
    fmpz_mod_poly_clear(f, base);
    fmpz_mod_ctx_clear(base);
    bench_construct(product);
    return NULL;
}

/* FLINT multiplies into the result and reduces it there. */
void bench_construct(void *element) {
    fq_init(element, ring);
    fmpz_poly_fit_length(element, 3);
}

void bench_wide_construct(void *wide) {
    bench_construct(wide);
}

void bench_decode(void *r, const uint8_t *bytes) {
    fmpz_poly_zero(r);
    for (slong i = 1; i >= 0; i--, bytes += size) {
        read_number(bytes);
        fmpz_poly_set_coeff_fmpz(r, i, number);
    }
}

void bench_encode(uint8_t *bytes, const void *a) {
    ulong words[MAX_WORDS];
    REQUIRE(fmpz_poly_degree(a) < 2);
    for (slong i = 1; i >= 0; i--, bytes += size) {
        fmpz_poly_get_coeff_fmpz(number, a, i);
        REQUIRE(fmpz_sgn(number) >= 0 && fmpz_bits(number) <= MAX_BITS);
        fmpz_get_ui_array(words, MAX_WORDS, number);
        bytes_from_words(bytes, size, words, MAX_WORDS, sizeof *words);
    }
}

void bench_add(void *r, const void *a, const void *b) {
    fq_add(r, a, b, ring);
}

void bench_sub(void *r, const void *a, const void *b) {
    fq_sub(r, a, b, ring);
}

void bench_mul(void *r, const void *a, const void *b) {
    fq_mul(r, a, b, ring);
}

void bench_div(void *r, const void *a, const void *b) {
    fq_inv(product, b, ring);
    fq_mul(r, a, product, ring);
}

void bench_sqr(void *r, const void *a) {
    fq_sqr(r, a, ring);
}

void bench_inv(void *r, const void *a) {
    fq_inv(r, a, ring);
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(fq_sqrt(r, a, ring));
}

void bench_imul(void *wide, const void *a, const void *b) {
    fmpz_poly_mul(wide, a, b);
}

void bench_reduce(void *r, const void *wide) {
    fmpz_poly_set(r, wide);
    fq_reduce(r, ring);
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const fq_struct *x = a;
    const fq_struct *y = b;
    fmpz_poly_mul(r, x, y);
    for (size_t i = 1; i < n; i++) {
        fmpz_poly_mul(product, x + i, y + i);
        fmpz_poly_add(r, r, product);
    }
    fq_reduce(r, ring);
}
