/* Any prime, by a product of fixed size and then a Montgomery reduction. The reduction is
 * bignum_emontredc, or with BLOCKS_OF_EIGHT bignum_emontredc_8n on a modulus padded with zeros. */
#include <adapter.h>
#include <s2n-bignum.h>

/* The modulus has WORDS words, and R = 2^(64 WORDS). */
#ifdef BLOCKS_OF_EIGHT
#define WORDS ((BENCH_WORDS64 + 7) / 8 * 8)
#define montgomery_reduce bignum_emontredc_8n
#else
#define WORDS BENCH_WORDS64
#define montgomery_reduce bignum_emontredc
#endif

/* An element is padded with zeros to STORED words, the size of the smallest product that fits. */
#if WORDS <= 4
#define STORED 4
#define multiply bignum_mul_4_8
#define square bignum_sqr_4_8
#elif WORDS <= 6
#define STORED 6
#define multiply bignum_mul_6_12
#define square bignum_sqr_6_12
#elif WORDS <= 8
#define STORED 8
#define multiply bignum_mul_8_16
#define square bignum_sqr_8_16
#elif WORDS <= 16
#define STORED 16
#define multiply(z, x, y) bignum_kmul_16_32(z, x, y, scratch)
#define square(z, x) bignum_ksqr_16_32(z, x, scratch)
#elif WORDS <= 32
#define STORED 32
#define multiply(z, x, y) bignum_kmul_32_64(z, x, y, scratch)
#define square(z, x) bignum_ksqr_32_64(z, x, scratch)
#else
#define STORED WORDS
#define multiply(z, x, y) bignum_mul(2 * WORDS, z, WORDS, x, WORDS, y)
#define square(z, x) bignum_sqr(2 * WORDS, z, WORDS, x)
#endif

const size_t bench_element_size = STORED * sizeof(uint64_t);

static const uint64_t p[STORED] = BENCH_MODULUS_WORDS64;
static uint64_t r_squared[STORED], scratch[3 * STORED];
static uint64_t factor; /* -1/p modulo 2^64 */

const char *bench_init(bench_setup *setup) {
    (void)setup;
#ifdef BLOCKS_OF_EIGHT
    if (BENCH_WORDS64 < 5)
        return "a block of eight words is at least twice as long as this prime";
#else
    if (BENCH_WORDS64 < 3)
        return "the smallest fixed product is at least twice as long as this prime";
    if (BENCH_WORDS64 % 8 == 0)
        return "this prime fills blocks of eight words: see s2n-bignum/fixed-8n";
#endif
    bignum_montifier(WORDS, r_squared, p, scratch);
    factor = word_negmodinv(p[0]);
    return NULL;
}

static inline void clear_padding(uint64_t *r, size_t used) {
    memset(r + used, 0, (STORED - used) * sizeof *r);
}

/* r = product / R mod p. The reduction leaves a value below 2p in the upper half and the carry.
 * Of a padded modulus, that value fills at most one word more than the prime does. */
static inline void reduce(uint64_t *r, uint64_t *product) {
    enum { USED = BENCH_WORDS64 + (WORDS > BENCH_WORDS64) };
    const uint64_t *upper = product + WORDS;
    uint64_t carry = montgomery_reduce(WORDS, product, p, factor);
    (void)bignum_optsub(USED, r, upper, carry | bignum_ge(USED, upper, USED, p), p);
    clear_padding(r, USED);
}

void bench_mul(void *r, const void *a, const void *b) {
    uint64_t product[2 * STORED];
    multiply(product, a, b);
    reduce(r, product);
}

void bench_sqr(void *r, const void *a) {
    uint64_t product[2 * STORED];
    square(product, a);
    reduce(r, product);
}

void bench_add(void *r, const void *a, const void *b) {
    bignum_modadd(BENCH_WORDS64, r, a, b, p);
    clear_padding(r, BENCH_WORDS64);
}

void bench_sub(void *r, const void *a, const void *b) {
    bignum_modsub(BENCH_WORDS64, r, a, b, p);
    clear_padding(r, BENCH_WORDS64);
}

void bench_decode(void *r, const uint8_t *bytes) {
    uint64_t plain[STORED];
    words_from_bytes(plain, STORED, sizeof *plain, bytes, BENCH_BYTES);
    bench_mul(r, plain, r_squared);
}

void bench_encode(uint8_t *bytes, const void *a) {
    uint64_t plain[WORDS];
    bignum_demont(WORDS, plain, a, p);
    bytes_from_words(bytes, BENCH_BYTES, plain, WORDS, sizeof *plain);
}
