#include "library.h"

const size_t bench_element_size = sizeof(big);
const size_t bench_wide_size = sizeof(big);

const bench_field *field;
miracl *instance;

void start_miracl(const bench_setup *setup) {
    bench_label("options", "MIRACL=" EXPAND(MIRACL)
#ifdef MR_COMBA
                               " MR_COMBA=" EXPAND(MR_COMBA)
#endif
#ifdef MR_SPECIAL
                                   " MR_SPECIAL"
#endif
#ifdef MR_GENERALIZED_MERSENNE
                                   " MR_GENERALIZED_MERSENNE"
#endif
#ifdef MR_PSEUDO_MERSENNE
                                   " MR_PSEUDO_MERSENNE"
#endif
#ifdef MR_KCM
                                   " MR_KCM=" EXPAND(MR_KCM)
#endif
#ifdef MR_COMBA2
                                       " MR_COMBA2=" EXPAND(MR_COMBA2)
#endif
#ifdef MR_NOASM
                                           " MR_NOASM"
#endif
    );
    label_format("word_bits", "%d", MIRACL);
    field = setup->field;
    instance = mirsys(2 * words_for(field->bits) + 4, 0);
    REQUIRE(instance);
    instance->ERCON = TRUE; /* report errors in ERNUM rather than exit */
}

void bench_construct(void *element) {
    *(big *)element = mirvar(0);
    check_miracl();
}

void bench_wide_construct(void *wide) {
    bench_construct(wide);
}

void read_number(big r, const uint8_t *bytes, size_t size) {
    zero(r);
    r->len = words_for(8 * size);
    words_from_bytes(r->w, r->len, sizeof *r->w, bytes, size);
    mr_lzero(r);
}

big number_from(const bench_number *number) {
    big r;
    bench_construct(&r);
    read_number(r, number->bytes, number->size);
    return r;
}

void encode_number(uint8_t *bytes, big a) {
    check_miracl();
    REQUIRE(exsign(a) == PLUS);
    bytes_from_words(bytes, field->bytes, a->w, a->len, sizeof *a->w);
}

big probe_operand(unsigned seed) {
    uint8_t bytes[MAX_BYTES] = {0};
    for (size_t i = 0; i < field->bytes; i++) {
        seed = seed * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(seed >> 24);
    }
    const unsigned top = 1U << ((field->bits - 1) % 8);
    bytes[0] = (uint8_t)((bytes[0] & (top - 1)) | top);
    return number_from(&(bench_number){.bytes = bytes, .size = field->bytes});
}
