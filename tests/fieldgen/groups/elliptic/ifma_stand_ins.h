/* The intrinsics of AVX-512 that the ladder in four lanes uses, in C, after Intel's description. */
#include <immintrin.h>
#include <stdint.h>

#define LOW_52(x) ((uint64_t)(x) & ((UINT64_C(1) << 52) - 1))

static inline __m256i add_product_52(__m256i total, __m256i x, __m256i y, int shift) {
    for (int i = 0; i < 4; i++)
        total[i] += LOW_52((unsigned __int128)LOW_52(x[i]) * LOW_52(y[i]) >> shift);
    return total;
}

static inline __m256i under_mask(__m256i otherwise, int mask, __m256i x) {
    for (int i = 0; i < 4; i++)
        x[i] = mask >> i & 1 ? x[i] : otherwise[i];
    return x;
}

static inline __m256i permuted(__m256i sources, __m256i x) {
    return (__m256i){x[sources[0] & 3], x[sources[1] & 3], x[sources[2] & 3], x[sources[3] & 3]};
}

#undef _mm256_madd52lo_epu64
#undef _mm256_madd52hi_epu64
#define _mm256_madd52lo_epu64(total, x, y) add_product_52(total, x, y, 0)
#define _mm256_madd52hi_epu64(total, x, y) add_product_52(total, x, y, 52)
#define _mm256_mask_add_epi64(other, mask, x, y) under_mask(other, mask, _mm256_add_epi64(x, y))
#define _mm256_mask_sub_epi64(other, mask, x, y) under_mask(other, mask, _mm256_sub_epi64(x, y))
#define _mm256_permutexvar_epi64 permuted
