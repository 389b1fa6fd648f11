/* Ed25519 in extended coordinates. The library has no routine for kP alone, so pmul is its kP + mG
 * with m = 0 or, under OWN_WINDOW, a signed window around its doubling and addition. */
#include "routines.h"

#ifdef BENCH_CURVE_ED25519

enum { X = 0, Y = WORDS, Z = 2 * WORDS, T = 3 * WORDS, POINT_WORDS = 4 * WORDS };

const size_t bench_point_size = POINT_WORDS * sizeof(uint64_t);

static const uint64_t one[WORDS] = {1};

static void extend_affine(uint64_t *r) {
    memcpy(r + Z, one, sizeof one);
    field_mul(r + T, r + X, r + Y);
}

/* Writes x and y alone. */
static void make_affine(uint64_t *r, const uint64_t *p) {
    uint64_t inverse[WORDS];
    field_inv(inverse, p + Z);
    field_mul(r + X, p + X, inverse);
    field_mul(r + Y, p + Y, inverse);
}

void bench_point_decode(void *point, const uint8_t *bytes) {
    uint64_t *r = point;
    bench_decode(r + X, bytes + 1);
    bench_decode(r + Y, bytes + 1 + BENCH_BYTES);
    extend_affine(r);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    uint64_t affine[2 * WORDS];
    make_affine(affine, p);
    bytes[0] = 1;
    bench_encode(bytes + 1, affine + X);
    bench_encode(bytes + 1 + BENCH_BYTES, affine + Y);
}

void bench_padd(void *r, const void *p, const void *q) {
    PICK(edwards25519_epadd)(r, p, q);
}

void bench_pdbl(void *r, const void *p) {
    PICK(edwards25519_epdouble)(r, p);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    uint64_t scalar[WORDS];
    bignum_frombebytes_4(scalar, k);
    PICK(edwards25519_scalarmulbase)(r, scalar);
    extend_affine(r);
}

#ifndef OWN_WINDOW

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    static const uint64_t zero[WORDS];
    uint64_t scalar[WORDS];
    bignum_frombebytes_4(scalar, k);
    PICK(edwards25519_scalarmuldouble)(r, scalar, p, zero);
    extend_affine(r);
}

#else

enum { WIDTH = 4, HALF = 1 << (WIDTH - 1), DIGITS = 64 * WORDS / WIDTH };

/* r = digit times p, for a digit from -HALF to HALF and a table of 0p, 1p, 2p... */
static void look_up(uint64_t *r, const uint64_t *table, int64_t digit) {
    const uint64_t negative = (uint64_t)digit >> 63;
    const uint64_t size = ((uint64_t)digit ^ (0 - negative)) + negative;
    uint64_t found[POINT_WORDS] = {0}; /* The library's own scan is slower on x86. */
    for (uint64_t i = 0; i <= HALF; i++) {
        uint64_t mask = 0 - (((i ^ size) - 1) >> 63);
        __asm__("" : "+r"(mask));
#pragma GCC unroll 16
        for (size_t j = 0; j < POINT_WORDS; j++)
            found[j] |= table[i * POINT_WORDS + j] & mask;
    }
    memcpy(r, found, sizeof found);
    bignum_optneg_p25519(r + X, negative, r + X);
    bignum_optneg_p25519(r + T, negative, r + T);
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    uint64_t table[HALF + 1][POINT_WORDS], sum[POINT_WORDS], term[POINT_WORDS];
    int64_t digit[DIGITS], carry = 0;
    for (int i = 0; i < DIGITS; i++) { /* k is below 2^255, so the top digit is at most HALF. */
        const int64_t window = (k[BENCH_SCALAR_BYTES - 1 - i / 2] >> i % 2 * WIDTH & 15) + carry;
        carry = i < DIGITS - 1 ? (window + HALF) >> WIDTH : 0;
        digit[i] = window - (carry << WIDTH);
    }
    memset(table[0], 0, sizeof table[0]);
    table[0][Y] = table[0][Z] = 1;
    memcpy(table[1], p, sizeof table[1]);
    for (int i = 2; i <= HALF; i++) {
        if (i % 2)
            bench_padd(table[i], table[i - 1], p);
        else
            bench_pdbl(table[i], table[i / 2]);
    }
    look_up(sum, table[0], digit[DIGITS - 1]);
    for (int i = DIGITS - 2; i >= 0; i--) {
        look_up(term, table[0], digit[i]);
        for (int j = 1; j < WIDTH; j++)
            PICK(edwards25519_pdouble)(sum, sum);
        bench_pdbl(sum, sum);
        bench_padd(sum, sum, term);
    }
    make_affine(r, sum);
    extend_affine(r);
}

#endif

#endif
