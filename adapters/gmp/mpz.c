/* GMP's usual interface. Every mpz_t is allocated at its final size before anything is timed. */
#include <adapter.h>
#include <gmp.h>

const size_t bench_element_size = sizeof(mpz_t);
const size_t bench_wide_size = sizeof(mpz_t);

static const bench_field *field;
static mpz_t p, product, inverse;

void bench_construct(void *element) {
    mpz_init2(element, field->bits + 2 * (size_t)GMP_NUMB_BITS);
}

void bench_wide_construct(void *wide) {
    mpz_init2(wide, 2 * field->bits + 3 * (size_t)GMP_NUMB_BITS);
}

const char *bench_init(bench_setup *setup) {
    field = setup->field;
    bench_label("version", gmp_version);
    REQUIRE(mpz_init_set_str(p, field->modulus.hex, 16) == 0);
    bench_wide_construct(product);
    bench_construct(inverse);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    mpz_import(r, field->bytes, 1, 1, 1, 0, bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    REQUIRE(mpz_sgn((mpz_srcptr)a) >= 0);
    bytes_from_words(bytes, field->bytes, mpz_limbs_read(a), mpz_size(a), sizeof(mp_limb_t));
}

void bench_add(void *r, const void *a, const void *b) {
    mpz_add(r, a, b);
    if (mpz_cmp(r, p) >= 0)
        mpz_sub(r, r, p);
}

void bench_sub(void *r, const void *a, const void *b) {
    mpz_sub(r, a, b);
    if (mpz_sgn((mpz_srcptr)r) < 0)
        mpz_add(r, r, p);
}

void bench_imul(void *wide, const void *a, const void *b) {
    mpz_mul(wide, a, b);
}

void bench_reduce(void *r, const void *wide) {
    mpz_tdiv_r(r, wide, p);
}

void bench_mul(void *r, const void *a, const void *b) {
    mpz_mul(product, a, b);
    mpz_tdiv_r(r, product, p);
}

/* mpz_mul squares when its operands are the same object. */
void bench_sqr(void *r, const void *a) {
    bench_mul(r, a, a);
}

void bench_inv(void *r, const void *a) {
    REQUIRE(mpz_invert(r, a, p));
}

void bench_div(void *r, const void *a, const void *b) {
    bench_inv(inverse, b);
    bench_mul(r, a, inverse);
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    mpz_srcptr x = a;
    mpz_srcptr y = b;
    mpz_mul(product, x, y);
    for (size_t i = 1; i < n; i++)
        mpz_addmul(product, x + i, y + i);
    mpz_tdiv_r(r, product, p);
}
