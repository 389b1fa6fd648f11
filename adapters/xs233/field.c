/* GF(2^233). A value is any polynomial of 256 bits, and is reduced only when it is encoded. */
#include "element.h"

const size_t bench_element_size = sizeof(gf);

void bench_decode(void *r, const uint8_t *bytes) {
    decode_element(r, bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    encode_element(bytes, a);
}

void bench_add(void *r, const void *a, const void *b) {
    gf_add(r, a, b);
}

void bench_sub(void *r, const void *a, const void *b) {
    gf_add(r, a, b);
}

void bench_mul(void *r, const void *a, const void *b) {
    gf_mul(r, a, b);
}

void bench_div(void *r, const void *a, const void *b) {
    gf_div(r, a, b);
}

void bench_sqr(void *r, const void *a) {
    gf_sqr(r, a);
}

void bench_inv(void *r, const void *a) {
    gf_inv(r, a);
}

void bench_sqrt(void *r, const void *a) {
    gf_sqrt(r, a);
}
