/* The two x86 extensions that neither an older CPU nor QEMU runs, in terms of those that it does.
 * Each follows Intel's description, and is used only if the compiler was not given the real one. */
#ifndef __VPCLMULQDQ__
#undef _mm256_clmulepi64_epi128
#undef _mm512_clmulepi64_epi128
#define IN_LANE(x, y, which, i)                                                                    \
    _mm_clmulepi64_si128(_mm256_extracti128_si256(x, i), _mm256_extracti128_si256(y, i), which)
#define _mm256_clmulepi64_epi128(x, y, which)                                                      \
    _mm256_set_m128i(IN_LANE(x, y, which, 1), IN_LANE(x, y, which, 0))
#define IN_HALF(x, y, which, i)                                                                    \
    _mm256_clmulepi64_epi128(_mm512_extracti64x4_epi64(x, i), _mm512_extracti64x4_epi64(y, i),     \
                             which)
#define _mm512_clmulepi64_epi128(x, y, which)                                                      \
    _mm512_inserti64x4(_mm512_castsi256_si512(IN_HALF(x, y, which, 0)), IN_HALF(x, y, which, 1), 1)
#endif

#ifndef __GFNI__
#undef _mm_gf2p8affine_epi64_epi8
#define _mm_gf2p8affine_epi64_epi8 affine_bytes
static inline __m128i affine_bytes(__m128i x, __m128i matrices, int addend) {
    uint8_t in[16], rows[16], out[16];
    memcpy(in, &x, sizeof in);
    memcpy(rows, &matrices, sizeof rows);
    for (int j = 0; j < 16; j++) {
        out[j] = (uint8_t)addend;
        for (int i = 0; i < 8; i++)
            out[j] ^= (uint8_t)(__builtin_parity(rows[j / 8 * 8 + 7 - i] & in[j]) << i);
    }
    memcpy(&x, out, sizeof out);
    return x;
}
#endif
