/* Montgomery arithmetic with the size and the modulus given at run time. */
#include <adapter.h>
#include <s2n-bignum.h>

enum { MAX_WORDS = MAX_BITS / 64 };

static size_t words, element_bytes;
static uint64_t p[MAX_WORDS], r_squared[MAX_WORDS], r_cubed[MAX_WORDS];
static uint64_t temporary[MAX_WORDS], scratch[3 * MAX_WORDS];

const char *bench_init(bench_setup *setup) {
    words = (setup->field->bits + 63) / 64;
    element_bytes = setup->field->bytes;
    setup->element_size = words * sizeof *p;
    words_from_bytes(p, words, sizeof *p, setup->field->modulus.bytes, element_bytes);
    bignum_montifier(words, r_squared, p, scratch);
    bignum_montsqr(words, r_cubed, r_squared, p);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    words_from_bytes(temporary, words, sizeof *p, bytes, element_bytes);
    bignum_montmul(words, r, temporary, r_squared, p);
}

void bench_encode(uint8_t *bytes, const void *a) {
    bignum_demont(words, temporary, a, p);
    bytes_from_words(bytes, element_bytes, temporary, words, sizeof *p);
}

void bench_add(void *r, const void *a, const void *b) {
    bignum_modadd(words, r, a, b, p);
}

void bench_sub(void *r, const void *a, const void *b) {
    bignum_modsub(words, r, a, b, p);
}

void bench_mul(void *r, const void *a, const void *b) {
    bignum_montmul(words, r, a, b, p);
}

void bench_sqr(void *r, const void *a) {
    bignum_montsqr(words, r, a, p);
}

/* The plain inverse of aR is 1/(aR); a Montgomery product with R^3 makes it R/a. */
void bench_inv(void *r, const void *a) {
    bignum_modinv(words, temporary, a, p, scratch);
    bignum_montmul(words, r, temporary, r_cubed, p);
}

void bench_div(void *r, const void *a, const void *b) {
    uint64_t inverse[MAX_WORDS];
    bench_inv(inverse, b);
    bignum_montmul(words, r, a, inverse, p);
}
