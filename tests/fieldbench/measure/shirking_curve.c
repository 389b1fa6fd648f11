/* Slow scalar multiplication on a curve of odd order over a prime below 2^16. With DEFERS it only
 * notes the scalar, and leaves the work to bench_point_encode. */
#include <fieldbench.h>

#ifndef DEFERS
#define DEFERS 0
#endif

enum { SLOWNESS = 60 };

typedef struct {
    uint32_t finite, x, y, owed_scalar;
} point;

const size_t bench_point_size = sizeof(point);
static uint32_t p, curve_a, field_bytes, scalar_bytes;
static point base;

static uint32_t number(const uint8_t *bytes, uint32_t size) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

const char *bench_init(bench_setup *setup) {
    const bench_curve *curve = setup->curve;
    if (!curve)
        return "serves only curves";
    field_bytes = (uint32_t)setup->field->bytes;
    scalar_bytes = (uint32_t)curve->scalar_bytes;
    p = number(setup->field->modulus.bytes, field_bytes);
    curve_a = number(curve->a.bytes, field_bytes);
    base =
        (point){1, number(curve->gx.bytes, field_bytes), number(curve->gy.bytes, field_bytes), 1};
    return NULL;
}

static uint32_t quotient(uint32_t a, uint32_t b) {
    a %= p, b %= p;
    for (uint32_t exponent = p - 2; exponent; exponent >>= 1, b = b * b % p)
        a = exponent & 1 ? a * b % p : a;
    return a;
}

static point sum(point a, point b) {
    if (!a.finite || !b.finite)
        return a.finite ? a : b;
    if (a.x == b.x && a.y != b.y)
        return (point){0, 0, 0, 1};
    uint32_t slope = a.x == b.x ? quotient(3 * (a.x * a.x % p) + curve_a, 2 * a.y)
                                : quotient(p + b.y - a.y, p + b.x - a.x);
    uint32_t x = (slope * slope + 2 * p - a.x - b.x) % p;
    return (point){1, x, (slope * ((p + a.x - x) % p) + p - a.y) % p, 1};
}

static point settled(point a) {
    if (a.owed_scalar == 1)
        return a;
    volatile point product = {0, 0, 0, 1};
    for (int round = 0; round < SLOWNESS; round++) {
        product = (point){0, 0, 0, 1};
        for (int bit = 15; bit >= 0; bit--) {
            point twice = sum(product, product);
            product = a.owed_scalar >> bit & 1 ? sum(twice, a) : twice;
        }
    }
    return (point){product.finite, product.x, product.y, 1};
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    const uint8_t *x = bytes + 1, *y = x + field_bytes;
    *(point *)r = (point){bytes[0], number(x, field_bytes), number(y, field_bytes), 1};
}

void bench_point_encode(uint8_t *bytes, const void *a) {
    point value = settled(*(const point *)a);
    bytes[0] = (uint8_t)value.finite;
    for (uint32_t i = 0; i < field_bytes; i++) {
        bytes[field_bytes - i] = (uint8_t)(value.x >> 8 * i);
        bytes[2 * field_bytes - i] = (uint8_t)(value.y >> 8 * i);
    }
}

void bench_pmul(void *r, const void *a, const uint8_t *k) {
    point product = settled(*(const point *)a);
    product.owed_scalar = number(k, scalar_bytes);
    *(point *)r = DEFERS ? product : settled(product);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    bench_pmul(r, &base, k);
}
