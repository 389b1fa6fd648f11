/* Implements p256 by word-by-word Montgomery multiplication in portable C, with R = 2^256.
 * With -DPMUL_ALONE it offers pmul on P-256 and nothing else. */
#include <string.h>

/* Two carries leave each word: that of its own sum, and the ripple of the carry that came in.
 * The first row is added to nothing, so round 0 of PLUS_ROW adds the second. */
#define PER_WORD 2
#define CHAINS(X)                                                                                  \
    X(ADD_SUM, 1, 4)                                                                               \
    X(ADD_MINUS_P, 1, 4)                                                                           \
    X(SUB_DIFFERENCE, 1, 4)                                                                        \
    X(SUB_PLUS_P, 1, 3)                                                                            \
    X(MUL_ROW, 4, 3)                                                                               \
    X(MUL_PLUS_ROW, 3, 5)                                                                          \
    X(MUL_MULTIPLE, 4, 3)                                                                          \
    X(MUL_PLUS_MULTIPLE, 4, 5)                                                                     \
    X(MUL_MINUS_P, 1, 4)                                                                           \
    X(SQR_ROW, 4, 3)                                                                               \
    X(SQR_PLUS_ROW, 3, 5)                                                                          \
    X(SQR_MULTIPLE, 4, 3)                                                                          \
    X(SQR_PLUS_MULTIPLE, 4, 5)                                                                     \
    X(SQR_MINUS_P, 1, 4)
#include "carries.h"

/* An element is below p, and stands for its value over R. */
typedef struct {
    word w[4];
} element;

static const element P = {{UINT64_MAX, 0xffffffff, 0, 0xffffffff00000001}};
static const element R_SQUARED = {{3, 0xfffffffbffffffff, 0xfffffffffffffffe, 0x4fffffffd}};

/* Sets r = a + b over n words, and returns the carry. The chain's carries start at `first`. */
static inline word add_words(word *r, const word *a, const word *b, int n, int first) {
    word carry = 0;
    for (int i = 0; i < n; i++) {
        word sum = a[i] + b[i], own = kept(first + 2 * i, sum < a[i]);
        r[i] = sum + carry;
        carry = own | kept(first + 2 * i + 1, r[i] < sum);
    }
    return carry;
}

/* Sets r = a - b over four words, and returns the borrow. */
static inline word sub_words(word *r, const word *a, const word *b, int first) {
    word borrow = 0;
    for (int i = 0; i < 4; i++) {
        word difference = a[i] - b[i], own = kept(first + 2 * i, a[i] < b[i]);
        r[i] = difference - borrow;
        borrow = own | kept(first + 2 * i + 1, difference < borrow);
    }
    return borrow;
}

/* Returns t + 2^256 top, which is below 2p, reduced. */
static element minus_p(const word *t, word top, int first) {
    element r;
    if (sub_words(r.w, t, P.w, first) > top)
        memcpy(r.w, t, sizeof r.w);
    return r;
}

static element add(element a, element b) {
    word top = add_words(a.w, a.w, b.w, 4, ADD_SUM);
    return minus_p(a.w, top, ADD_MINUS_P);
}

static element sub(element a, element b) {
    if (sub_words(a.w, a.w, b.w, SUB_DIFFERENCE))
        a.w[3] += P.w[3] + add_words(a.w, a.w, P.w, 3, SUB_PLUS_P);
    return a;
}

/* Sets five words to a times b. */
static inline void row(word *r, const word *a, word b, int first) {
    word low[4], high[4];
    for (int i = 0; i < 4; i++) {
        low[i] = a[i] * b;
        high[i] = (word)((wide)a[i] * b >> 64);
    }
    r[0] = low[0];
    r[4] = high[3] + add_words(r + 1, low + 1, high, 3, first);
}

/* Returns ab / R. Between rounds t is below 2p. Since p = -1 modulo 2^64, the multiple of p that
 * clears t[0] is t[0] p. The carries are those of mul, with `offset` added to their numbers. */
static element product(element a, element b, int offset) {
    word t[5], x[5];
    row(t, a.w, b.w[0], offset + MUL_ROW);
    for (int i = 0; i < 4; i++) {
        word top = 0;
        if (i > 0) {
            row(x, a.w, b.w[i], offset + MUL_ROW + 6 * i);
            top = add_words(t, t, x, 5, offset + MUL_PLUS_ROW + 10 * (i - 1));
        }
        row(x, P.w, t[0], offset + MUL_MULTIPLE + 6 * i);
        top += add_words(t, t, x, 5, offset + MUL_PLUS_MULTIPLE + 10 * i);
        for (int j = 0; j < 4; j++)
            t[j] = t[j + 1];
        t[4] = top;
    }
    return minus_p(t, t[4], offset + MUL_MINUS_P);
}

static element mul(element a, element b) {
    return product(a, b, 0);
}

static element sqr(element a) {
    return product(a, a, SQR_ROW - MUL_ROW);
}

static element from_bytes(const uint8_t *bytes) {
    element a = {{0}};
    for (int i = 0; i < 32; i++)
        a.w[i / 8] |= (word)bytes[31 - i] << 8 * (i % 8);
    return mul(a, R_SQUARED);
}

static void to_bytes(uint8_t *bytes, element a) {
    a = mul(a, (element){{1}});
    for (int i = 0; i < 32; i++)
        bytes[31 - i] = (uint8_t)(a.w[i / 8] >> 8 * (i % 8));
}

const char *bench_init(bench_setup *setup) {
    (void)setup;
    choose_carry();
    return NULL;
}

#ifndef PMUL_ALONE
#include "field_operations.h"
#else

/* A point is in Jacobian coordinates, and z = 0 at infinity. */
typedef struct {
    element x, y, z;
} point;

static const element ONE = {{1, 0xffffffff00000000, UINT64_MAX, 0xfffffffe}};
const size_t bench_point_size = sizeof(point);

static int is_zero(element a) {
    return (a.w[0] | a.w[1] | a.w[2] | a.w[3]) == 0;
}

static element twice(element a) {
    return add(a, a);
}

/* Returns 2p, for a = -3. */
static point doubled(point p) {
    element zz = sqr(p.z), yy = twice(sqr(p.y)), s = twice(mul(p.x, yy));
    element third = mul(sub(p.x, zz), add(p.x, zz)), slope = add(twice(third), third);
    element x = sub(sqr(slope), twice(s));
    return (point){x, sub(mul(slope, sub(s, x)), twice(sqr(yy))), twice(mul(p.y, p.z))};
}

/* Returns p + q, where q is finite and affine. */
static point sum(point p, point q) {
    if (is_zero(p.z))
        return q;
    element zz = sqr(p.z), h = sub(mul(q.x, zz), p.x), slope = sub(mul(q.y, mul(zz, p.z)), p.y);
    if (is_zero(h) && is_zero(slope))
        return doubled(q);
    element hh = sqr(h), hhh = mul(hh, h), v = mul(p.x, hh);
    element x = sub(sub(sqr(slope), hhh), twice(v));
    return (point){x, sub(mul(slope, sub(v, x)), mul(p.y, hhh)), mul(p.z, h)};
}

/* Returns a^(p - 2). */
static element inverse(element a) {
    element r = ONE, exponent = P;
    exponent.w[0] -= 2;
    for (int i = 255; i >= 0; i--)
        r = exponent.w[i / 64] >> i % 64 & 1 ? mul(sqr(r), a) : sqr(r);
    return r;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    point p = {from_bytes(bytes + 1), from_bytes(bytes + 33), bytes[0] ? ONE : (element){{0}}};
    *(point *)r = p;
}

void bench_point_encode(uint8_t *bytes, const void *given) {
    const point *p = given;
    bytes[0] = !is_zero(p->z);
    to_bytes(bytes + 1, p->x);
    to_bytes(bytes + 33, p->y);
}

void bench_pmul(void *r, const void *given, const uint8_t *k) {
    const point *p = given;
    point q = {{{0}}, {{0}}, {{0}}};
    for (size_t i = 256; i-- > 0 && !is_zero(p->z);) {
        q = is_zero(q.z) ? q : doubled(q);
        q = bit_of(k, 32, i) ? sum(q, *p) : q;
    }
    element z = inverse(q.z), zz = sqr(z);
    *(point *)r = (point){mul(q.x, zz), mul(q.y, mul(zz, z)), is_zero(z) ? z : ONE};
}

#endif
