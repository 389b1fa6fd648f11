/* What the CUDA adapters share: the modulus in 32-bit words, and their conversion to bytes. */
#ifndef DEVICE_WORDS_CUH
#define DEVICE_WORDS_CUH

#include <fieldbench.h>

constexpr int WORDS = BENCH_WORDS32;
constexpr uint32_t host_modulus[WORDS] = BENCH_MODULUS_WORDS32;

/* Returns -1/p modulo 2^32. Each of Newton's steps doubles the bits that are right. */
constexpr uint32_t negated_inverse() {
    uint32_t inverse = 1;
    for (int bits = 1; bits < 32; bits *= 2)
        inverse *= 2 - host_modulus[0] * inverse;
    return 0 - inverse;
}

/* Returns word `index` of an encoded element, which is zero beyond its end. */
__device__ inline uint32_t read_word(const uint8_t *bytes, int index) {
    uint32_t word = 0;
    for (int i = 4 * index; i < 4 * index + 4 && i < BENCH_BYTES; i++)
        word |= uint32_t{bytes[BENCH_BYTES - 1 - i]} << i % 4 * 8;
    return word;
}

__device__ inline void write_word(uint8_t *bytes, int index, uint32_t word) {
    for (int i = 4 * index; i < 4 * index + 4 && i < BENCH_BYTES; i++)
        bytes[BENCH_BYTES - 1 - i] = static_cast<uint8_t>(word >> i % 4 * 8);
}

#endif
