/* Implements p25519 in five limbs of 51 bits, weakly reduced until they are encoded.
 * With -DPMUL_ALONE it offers pmul on Curve25519 and nothing else. */
#include <string.h>

#define PER_WORD 1
#define CHAINS(X)                                                                                  \
    X(ADD_PASS, 1, 5)                                                                              \
    X(SUB_PASS, 1, 5)                                                                              \
    X(MUL_PASS, 1, 5)                                                                              \
    X(MUL_SECOND_PASS, 1, 2)                                                                       \
    X(SQR_PASS, 1, 5)                                                                              \
    X(SQR_SECOND_PASS, 1, 2)                                                                       \
    X(ENCODE_PASS, 1, 5)                                                                           \
    X(ENCODE_QUOTIENT, 1, 5)                                                                       \
    X(ENCODE_LAST_PASS, 1, 4)
#include "carries.h"

/* Every limb is below 2^51, except that a sum or a difference may leave up to 57 more in limb 0,
 * and a product may leave exactly 2^51 in limb 2. */
typedef struct {
    word limb[5];
} element;

static const word MASK = ((word)1 << 51) - 1;

/* Returns a after a carry from each of its first n limbs. That of the last wraps round, times 19.
 */
static element pass(element a, int n, int first) {
    for (int i = 0; i < n; i++) {
        a.limb[(i + 1) % 5] += kept(first + i, a.limb[i] >> 51) * (i == 4 ? 19 : 1);
        a.limb[i] &= MASK;
    }
    return a;
}

static element add(element a, element b) {
    for (int i = 0; i < 5; i++)
        a.limb[i] += b.limb[i];
    return pass(a, 5, ADD_PASS);
}

/* Returns a + 2p - b. */
static element sub(element a, element b) {
    for (int i = 0; i < 5; i++)
        a.limb[i] += 2 * (i == 0 ? MASK - 18 : MASK) - b.limb[i];
    return pass(a, 5, SUB_PASS);
}

/* Returns ab. The last column is below 2^105, so 19 times its carry fits a word. */
static element product(element a, element b, int first, int second) {
    element r;
    word carry = 0;
    for (int k = 0; k < 5; k++) {
        wide column = carry;
        for (int i = 0; i < 5; i++)
            column += (wide)a.limb[i] * (i <= k ? b.limb[k - i] : 19 * b.limb[k + 5 - i]);
        r.limb[k] = (word)column & MASK;
        carry = kept(first + k, (word)(column >> 51));
    }
    r.limb[0] += 19 * carry;
    return pass(r, 2, second);
}

static element mul(element a, element b) {
    return product(a, b, MUL_PASS, MUL_SECOND_PASS);
}

static element sqr(element a) {
    return product(a, a, SQR_PASS, SQR_SECOND_PASS);
}

static element from_bytes(const uint8_t *bytes) {
    element a = {{0}};
    for (size_t i = 0; i < 255; i++)
        a.limb[i / 51] |= (word)bit_of(bytes, 32, i) << i % 51;
    return a;
}

/* After one pass a is below 2p, and it is at least p if a + 19 carries out of 255 bits. */
static void to_bytes(uint8_t *bytes, element a) {
    a = pass(a, 5, ENCODE_PASS);
    word quotient = 19;
    for (int i = 0; i < 5; i++)
        quotient = kept(ENCODE_QUOTIENT + i, (a.limb[i] + quotient) >> 51);
    a.limb[0] += 19 * quotient;
    a = pass(a, 4, ENCODE_LAST_PASS);
    a.limb[4] &= MASK;
    for (int i = 0; i < 32; i++) {
        int limb = 8 * i / 51;
        wide pair = a.limb[limb] | (limb < 4 ? (wide)a.limb[limb + 1] << 51 : 0);
        bytes[31 - i] = (uint8_t)(pair >> 8 * i % 51);
    }
}

static size_t scalar_bytes;

const char *bench_init(bench_setup *setup) {
    scalar_bytes = setup->curve ? setup->curve->scalar_bytes : 0;
    choose_carry();
    return NULL;
}

#ifndef PMUL_ALONE
#include "field_operations.h"
#else

const size_t bench_point_size = sizeof(element);
const char bench_labels[] = "x_only=yes";

/* Returns a^(p - 2), where p - 2 = 2^255 - 21 has zeros at bits 2 and 4 alone. */
static element inverse(element a) {
    element r = a;
    for (int i = 253; i >= 0; i--)
        r = i == 2 || i == 4 ? sqr(r) : mul(sqr(r), a);
    return r;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    *(element *)r = from_bytes(bytes + 1);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    memset(bytes, 0, 65);
    bytes[0] = 1;
    to_bytes(bytes + 1, *(const element *)p);
}

/* In Montgomery's ladder, (x[0] : z[0]) is a multiple of p, and (x[1] : z[1]) is the next one. */
void bench_pmul(void *r, const void *p, const uint8_t *k) {
    const element one = {{1}}, a24 = {{121665}}, base = *(const element *)p;
    element x[2] = {one, base}, z[2] = {{{0}}, one};
    for (size_t i = 8 * scalar_bytes; i-- > 0;) {
        int doubled = bit_of(k, scalar_bytes, i), added = 1 - doubled;
        element plus = add(x[doubled], z[doubled]), minus = sub(x[doubled], z[doubled]);
        element u = mul(sub(x[added], z[added]), plus), v = mul(add(x[added], z[added]), minus);
        x[added] = sqr(add(u, v));
        z[added] = mul(base, sqr(sub(u, v)));
        element s = sqr(plus), t = sqr(minus), difference = sub(s, t);
        x[doubled] = mul(s, t);
        z[doubled] = mul(difference, add(s, mul(a24, difference)));
    }
    *(element *)r = mul(x[0], inverse(z[0]));
}

#endif
