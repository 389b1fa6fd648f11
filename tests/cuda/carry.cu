/* The field of 2^127 - 1 in four words, as a user might write it for a GPU. FAULT plants a fault.
 */
#include <fieldbench.h>

#define LOST_CARRY 1
#define OVERRUN 2
#define CHANGED_INPUT 3
#define LONG_ENCODING 4
#define WRONG_IN_ONE_THREAD 5
#define WRONG_IN_CHAINS 6
#define WILD_READ 7

struct element {
    uint32_t w[4];
};

const size_t bench_element_size = sizeof(element);
const char bench_labels[] = "canonical=yes; aliasing=yes";

__device__ void bench_decode(void *r, const uint8_t *bytes) {
    element x = {};
    for (int i = 0; i < 16; i++)
        x.w[i / 4] |= uint32_t{bytes[15 - i]} << i % 4 * 8;
    *static_cast<element *>(r) = x;
}

__device__ void bench_encode(uint8_t *bytes, const void *a) {
    for (int i = 0; i < 16; i++)
        bytes[15 - i] =
            static_cast<uint8_t>(static_cast<const element *>(a)->w[i / 4] >> i % 4 * 8);
    if (FAULT == LONG_ENCODING)
        bytes[16] = 0;
}

/* Returns x + y modulo p, for a sum below 2p. */
__device__ element sum(const element &x, const element &y) {
    element r;
    uint64_t carry = 1;
    for (int i = 0; i < 4; i++, carry >>= 32)
        r.w[i] = static_cast<uint32_t>(carry += uint64_t{x.w[i]} + y.w[i]);
    /* The 1 that was added stays if the sum reached 2^127. The fault stops its borrow early, which
     * random operands notice once in 2^64. */
    int64_t borrow = int64_t{r.w[3] >> 31} - 1;
    r.w[3] &= INT32_MAX;
    for (int i = 0; i < (FAULT == LOST_CARRY ? 2 : 4); i++, borrow >>= 32)
        r.w[i] = static_cast<uint32_t>(borrow += r.w[i]);
    return r;
}

__device__ void bench_mul(void *r, const void *a, const void *b) {
    const element x = *static_cast<const element *>(a), y = *static_cast<const element *>(b);
    uint32_t product[8] = {};
    for (int i = 0; i < 4; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < 4; j++, carry >>= 32)
            product[i + j] =
                static_cast<uint32_t>(carry += uint64_t{x.w[j]} * y.w[i] + product[i + j]);
        product[i + 4] = static_cast<uint32_t>(carry);
    }
    element low, high;
    for (int i = 0; i < 4; i++) {
        low.w[i] = product[i];
        high.w[i] = product[i + 3] >> 31 | product[i + 4] << 1;
    }
    low.w[3] &= INT32_MAX;
    element *result = static_cast<element *>(r);
    *result = sum(low, high);

    /* The check's operands lie on 64-byte boundaries, and a chain's or a batch's need not. */
    [[maybe_unused]] const bool is_timed = (uintptr_t(r) | uintptr_t(a) | uintptr_t(b)) % 64 != 0;
    if (FAULT == OVERRUN)
        result[1].w[0] = 0;
    if (FAULT == WILD_READ)
        result->w[0] |= static_cast<const element *>(a)[1 << 28].w[0];
    if (FAULT == CHANGED_INPUT && r != b)
        static_cast<element *>(const_cast<void *>(b))->w[0] ^= 1;
    if (FAULT == WRONG_IN_ONE_THREAD && is_timed && threadIdx.x == 100)
        result->w[1] ^= 1;
    if (FAULT == WRONG_IN_CHAINS && is_timed)
        result->w[1] ^= 1;
}
