/* The operations on bare limbs that do not depend on how products are reduced. */
#include "mpn.h"

mp_size_t limbs;
mp_limb_t modulus[MAX_LIMBS];
static size_t element_bytes;

void limbs_init(bench_setup *setup) {
    bench_label("version", gmp_version);
    element_bytes = setup->field->bytes;
    limbs = (mp_size_t)((setup->field->bits + GMP_NUMB_BITS - 1) / GMP_NUMB_BITS);
    REQUIRE(limbs <= MAX_LIMBS);
    limbs_decode(modulus, setup->field->modulus.bytes);
    setup->element_size = limbs * sizeof(mp_limb_t);
    setup->wide_size = 2 * setup->element_size;
}

void limbs_decode(mp_limb_t *r, const uint8_t *bytes) {
    words_from_bytes(r, limbs, sizeof *r, bytes, element_bytes);
}

void limbs_encode(uint8_t *bytes, const mp_limb_t *a) {
    bytes_from_words(bytes, element_bytes, a, limbs, sizeof *a);
}

void limbs_invert(mp_limb_t *r, const mp_limb_t *a) {
    invert_modulo(r, a, modulus, limbs);
}

void bench_add(void *r, const void *a, const void *b) {
    subtract_once(r, mpn_add_n(r, a, b, limbs));
}

void bench_sub(void *r, const void *a, const void *b) {
    if (mpn_sub_n(r, a, b, limbs))
        mpn_add_n(r, r, modulus, limbs);
}

void bench_imul(void *wide, const void *a, const void *b) {
    mpn_mul_n(wide, a, b, limbs);
}

void bench_div(void *r, const void *a, const void *b) {
    mp_limb_t inverse[MAX_LIMBS];
    bench_inv(inverse, b);
    bench_mul(r, a, inverse);
}
