/* P-256, P-384, P-521, SM2 and secp256k1 in Jacobian coordinates, with z = 0 at infinity. */
#include "routines.h"

#if defined(BENCH_CURVE_NAME) && BENCH_FORM == BENCH_WEIERSTRASS

enum { X = 0, Y = WORDS, Z = 2 * WORDS, POINT_WORDS = 3 * WORDS };

const size_t bench_point_size = POINT_WORDS * sizeof(uint64_t);

/* secp256k1 has the two formulas only, and neither takes infinity. */
#ifdef point_multiply
const char bench_labels[] = "incomplete_addition=yes";
#else
const char bench_labels[] = "incomplete_addition=yes; finite_points=yes";
#endif

static uint64_t one[WORDS];

/* Makes z one, or leaves it zero, without a branch. r may be p. */
static void make_affine(uint64_t *r, const uint64_t *p) {
    uint64_t inverse[WORDS], power[WORDS];
    field_inv(inverse, p + Z);
    field_sqr(power, inverse);
    field_mul(r + X, p + X, power);
    field_mul(power, power, inverse);
    field_mul(r + Y, p + Y, power);
    bignum_mux(bignum_iszero(WORDS, p + Z), WORDS, r + Z, p + Z, one);
}

void bench_point_decode(void *point, const uint8_t *bytes) {
    uint64_t *r = point;
    bench_decode(r + X, bytes + 1);
    bench_decode(r + Y, bytes + 1 + BENCH_BYTES);
    for (size_t i = 0; i < WORDS; i++)
        r[Z + i] = bytes[0] ? one[i] : 0;
}

void bench_point_encode(uint8_t *bytes, const void *point) {
    const uint64_t *p = point;
    uint64_t affine[POINT_WORDS];
    if (!start_point(bytes, BENCH_BYTES, !bignum_iszero(WORDS, p + Z)))
        return;
    make_affine(affine, p);
    bench_encode(bytes + 1, affine + X);
    bench_encode(bytes + 1 + BENCH_BYTES, affine + Y);
}

void bench_padd(void *r, const void *p, const void *q) {
    point_add(r, p, q);
}

void bench_pdbl(void *r, const void *p) {
    point_double(r, p);
}

#ifdef point_multiply
void bench_pmul(void *r, const void *p, const uint8_t *k) {
    uint64_t scalar[WORDS];
    words_from_bytes(scalar, WORDS, sizeof *scalar, k, BENCH_SCALAR_BYTES);
    point_multiply(r, scalar, p);
    make_affine(r, r);
}
#endif

#ifdef BENCH_CURVE_P_256
/* The caller owns the table: block i holds j 2^(i BLOCK_BITS) G for j = 1 to ENTRIES. */
enum { BLOCK_BITS = 6, BLOCKS = 256 / BLOCK_BITS + 1, ENTRIES = 1 << (BLOCK_BITS - 1) };
static uint64_t table[BLOCKS][ENTRIES][2 * WORDS];

static void build_table(const bench_curve *curve) {
    uint64_t base[POINT_WORDS], multiple[POINT_WORDS];
    bench_decode(base + X, curve->gx.bytes);
    bench_decode(base + Y, curve->gy.bytes);
    memcpy(base + Z, one, sizeof one);
    for (size_t i = 0; i < BLOCKS; i++) {
        memcpy(multiple, base, sizeof base);
        for (size_t j = 0; j < ENTRIES; j++) {
            if (j == 1)
                point_double(multiple, base);
            if (j > 1)
                point_add(multiple, multiple, base);
            make_affine(multiple, multiple);
            memcpy(table[i][j], multiple, sizeof table[i][j]);
        }
        point_double(base, multiple);
    }
}

void bench_pmul_base(void *point, const uint8_t *k) {
    static const uint64_t zero[WORDS];
    uint64_t *r = point;
    uint64_t scalar[WORDS];
    words_from_bytes(scalar, WORDS, sizeof *scalar, k, BENCH_SCALAR_BYTES);
    PICK(p256_scalarmulbase)(r, scalar, BLOCK_BITS, table[0][0]);
    /* The result is plain and affine, with (0, 0) for infinity. */
    bignum_mux(bignum_iszero(Z, r), WORDS, r + Z, zero, one);
    to_montgomery(r + X, r + X);
    to_montgomery(r + Y, r + Y);
}
#endif

const char *bench_init(bench_setup *setup) {
    uint8_t bytes[BENCH_BYTES] = {[BENCH_BYTES - 1] = 1};
    bench_decode(one, bytes);
#ifdef BENCH_CURVE_P_256
    build_table(setup->curve);
#else
    (void)setup;
#endif
    return NULL;
}

#endif
