/* fq_nmod: extensions of a one-word prime field. Over GF(2) too it spends a word on each
 * coefficient; FLINT has no packed binary fields. */
#include "library.h"

#include <flint/fq_nmod.h>
#include <flint/nmod_poly.h>

const size_t bench_element_size = sizeof(fq_nmod_struct);
const size_t bench_wide_size = sizeof(nmod_poly_struct);

static const bench_field *field;
static slong degree;
static fq_nmod_ctx_t ring;
static fq_nmod_t product;

/* Reads `count` coefficients, the highest first: bits over GF(2), or else numbers. */
static void read_polynomial(nmod_poly_t r, slong count, const uint8_t *bytes, size_t size) {
    const size_t step = field->modulus.size;
    nmod_poly_zero(r);
    for (slong i = 0; i < count; i++) {
        if (field->family == BENCH_BINARY)
            nmod_poly_set_coeff_ui(r, i, (bytes[size - 1 - i / 8] >> (i % 8)) & 1);
        else
            nmod_poly_set_coeff_ui(r, i, word_from_bytes(bytes + size - (i + 1) * step, step));
    }
}

const char *bench_init(bench_setup *setup) {
    start_flint();
    field = setup->field;
    degree = (slong)field->degree;
    nmod_poly_t f;
    if (field->family == BENCH_BINARY) {
        nmod_poly_init(f, 2);
        read_polynomial(f, degree + 1, field->modulus.bytes, field->modulus.size);
    } else {
        if (field->bits > FLINT_BITS)
            return "fq_nmod takes primes of one word";
        ulong p = word_from_bytes(field->modulus.bytes, field->modulus.size);
        nmod_poly_init(f, p);
        nmod_poly_set_coeff_ui(f, degree, 1);
        nmod_poly_set_coeff_ui(f, 0, p - field->constant);
    }
    fq_nmod_ctx_init_modulus(ring, f, "z");
    nmod_poly_clear(f);
    bench_construct(product);
    return NULL;
}

/* FLINT multiplies into the result and reduces it there. */
void bench_construct(void *element) {
    fq_nmod_init(element, ring);
    nmod_poly_fit_length(element, 2 * degree);
}

void bench_wide_construct(void *wide) {
    bench_construct(wide);
}

void bench_decode(void *r, const uint8_t *bytes) {
    read_polynomial(r, degree, bytes, field->bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    const size_t size = field->bytes;
    const size_t step = field->modulus.size;
    REQUIRE(nmod_poly_degree(a) < degree);
    memset(bytes, 0, size);
    for (slong i = 0; i < degree; i++) {
        ulong coefficient = nmod_poly_get_coeff_ui(a, i);
        if (field->family == BENCH_BINARY)
            bytes[size - 1 - i / 8] |= (uint8_t)(coefficient << (i % 8));
        else
            bytes_from_word(bytes + size - (i + 1) * step, step, coefficient);
    }
}

void bench_add(void *r, const void *a, const void *b) {
    fq_nmod_add(r, a, b, ring);
}

void bench_sub(void *r, const void *a, const void *b) {
    fq_nmod_sub(r, a, b, ring);
}

void bench_mul(void *r, const void *a, const void *b) {
    fq_nmod_mul(r, a, b, ring);
}

void bench_div(void *r, const void *a, const void *b) {
    fq_nmod_inv(product, b, ring);
    fq_nmod_mul(r, a, product, ring);
}

void bench_sqr(void *r, const void *a) {
    fq_nmod_sqr(r, a, ring);
}

void bench_inv(void *r, const void *a) {
    fq_nmod_inv(r, a, ring);
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(fq_nmod_sqrt(r, a, ring));
}

void bench_imul(void *wide, const void *a, const void *b) {
    nmod_poly_mul(wide, a, b);
}

void bench_reduce(void *r, const void *wide) {
    nmod_poly_set(r, wide);
    fq_nmod_reduce(r, ring);
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const fq_nmod_struct *x = a;
    const fq_nmod_struct *y = b;
    nmod_poly_mul(r, x, y);
    for (size_t i = 1; i < n; i++) {
        nmod_poly_mul(product, x + i, y + i);
        nmod_poly_add(r, r, product);
    }
    fq_nmod_reduce(r, ring);
}
