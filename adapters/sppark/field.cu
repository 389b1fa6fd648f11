/* Prime fields through sppark's mont_t, which exists only while device code is compiled. */
#include "device_words.cuh"

#if BENCH_WORDS32 % 2 || BENCH_WORDS32 < 4 || BENCH_WORDS32 > 16

const char *bench_init(bench_setup *) {
    return "mont_t takes primes of 4, 6, 8 ... 16 words of 32 bits";
}

#else

#include <type_traits>

#include <ff/mont_t.cuh>

/* sppark advises hiding a factor of -1 from the compiler. Whether the modulus is better hidden too
 * depends on the prime, so each way is a variant. */
#ifdef OPAQUE_MODULUS
#define KNOWN
#else
#define KNOWN const
#endif
constexpr uint32_t quotient_factor = negated_inverse();
static __constant__ __align__(16) KNOWN uint32_t modulus[WORDS] = BENCH_MODULUS_WORDS32;
static __constant__ std::conditional_t<quotient_factor == UINT32_MAX, uint32_t, KNOWN uint32_t>
    factor = quotient_factor;

/* These serve only conversion and inversion, and are filled in bench_init. */
static __constant__ __align__(16) uint32_t radix[WORDS], radix_squared[WORDS], left_aligned[WORDS];

/* mont_t aligns itself to 32 bytes if it spans an even number of 128-bit blocks. */
const size_t bench_element_size = (WORDS + 3) / 4 % 2 ? 4 * WORDS : (WORDS + 7) / 8 * 32;

/* Doubles x, and returns the bit that falls out. */
static uint32_t shift_left(uint32_t *x) {
    uint32_t carry = 0;
    for (int i = 0; i < WORDS; i++) {
        const uint32_t out = x[i] >> 31;
        x[i] = x[i] << 1 | carry;
        carry = out;
    }
    return carry;
}

/* Multiplies x by 2^(32 WORDS) modulo p, a bit at a time. */
static void times_radix(uint32_t *x) {
    for (int bit = 0; bit < 32 * WORDS; bit++) {
        const int64_t top = shift_left(x);
        uint32_t less[WORDS];
        int64_t borrow = 0;
        for (int i = 0; i < WORDS; i++, borrow >>= 32)
            less[i] = static_cast<uint32_t>(borrow += int64_t{x[i]} - host_modulus[i]);
        if (top + borrow >= 0)
            memcpy(x, less, sizeof less);
    }
}

const char *bench_init(bench_setup *) {
    uint32_t one[WORDS] = {1}, square[WORDS], shifted[WORDS] = BENCH_MODULUS_WORDS32;
    times_radix(one);
    memcpy(square, one, sizeof one);
    times_radix(square);
    for (int bit = BENCH_BITS; bit < 32 * WORDS; bit++)
        shift_left(shifted);
    const bool failed = cudaMemcpyToSymbol(radix, one, sizeof one) ||
                        cudaMemcpyToSymbol(radix_squared, square, sizeof square) ||
                        cudaMemcpyToSymbol(left_aligned, shifted, sizeof shifted);
    return failed ? "its constants could not be copied to the device" : nullptr;
}

#ifdef __CUDA_ARCH__
using element = mont_t<BENCH_BITS, modulus, factor, radix_squared, radix, left_aligned>;
static_assert(sizeof(element) == bench_element_size);
#define ON_DEVICE(...) __VA_ARGS__
#else
#define ON_DEVICE(...)
#endif
#define OUT *static_cast<element *>(r)
#define IN(pointer) (*static_cast<const element *>(pointer))

__device__ void bench_decode(void *r, const uint8_t *bytes) {
    ON_DEVICE(element x; for (int i = 0; i < WORDS; i++) x[i] = read_word(bytes, i); x.to();
              OUT = x;)
}

__device__ void bench_encode(uint8_t *bytes, const void *a) {
    ON_DEVICE(element x = IN(a); x.from();
              for (int i = 0; i < WORDS; i++) write_word(bytes, i, x[i]);)
}

__device__ __forceinline__ void bench_add(void *r, const void *a, const void *b) {
    ON_DEVICE(OUT = IN(a) + IN(b);)
}

__device__ __forceinline__ void bench_sub(void *r, const void *a, const void *b) {
    ON_DEVICE(OUT = IN(a) - IN(b);)
}

__device__ __forceinline__ void bench_mul(void *r, const void *a, const void *b) {
    ON_DEVICE(OUT = IN(a) * IN(b);)
}

__device__ __forceinline__ void bench_sqr(void *r, const void *a) {
    ON_DEVICE(OUT = sqr(IN(a));)
}

/* Two neighbouring threads share one inversion. */
__device__ void bench_inv(void *r, const void *a) {
    ON_DEVICE(OUT = IN(a).reciprocal();)
}

__device__ void bench_div(void *r, const void *a, const void *b) {
    ON_DEVICE(OUT = IN(a) / IN(b);)
}

#endif
