/* GF(2)[z] / (z^15 + z + 1), with a decoder that is right on little-endian machines only. */
#include <fieldbench.h>

const size_t bench_element_size = 2;

void bench_decode(void *r, const uint8_t *bytes) {
    ((uint8_t *)r)[0] = bytes[1];
    ((uint8_t *)r)[1] = bytes[0];
}

void bench_encode(uint8_t *bytes, const void *a) {
    bench_decode(bytes, a);
}

void bench_mul(void *r, const void *a, const void *b) {
    unsigned x = *(const uint16_t *)a, y = *(const uint16_t *)b, product = 0;
    for (int i = 14; i >= 0; i--)
        product = product << 1 ^ (product >> 14 & 1) * 0x8003 ^ (y >> i & 1) * x;
    *(uint16_t *)r = (uint16_t)product;
}
