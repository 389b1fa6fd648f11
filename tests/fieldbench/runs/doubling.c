/* Doubling on a Weierstrass curve over a prime below 2^32, and that field's addition.
 *
 * Doubling never calls bench_add, so only the field's own check can show a fault there. */
#include <fieldbench.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(NEEDS_CURVE_MACROS) && !defined(BENCH_CURVE_NAME)
#error "this file is for curves"
#endif

static const uint64_t modulus[] = BENCH_MODULUS_WORDS64;
static uint64_t curve_a;

const size_t bench_element_size = sizeof(uint64_t), bench_point_size = 3 * sizeof(uint64_t);

void bench_decode(void *r, const uint8_t *bytes) {
    uint64_t value = 0;
    for (int i = 0; i < BENCH_BYTES; i++)
        value = value << 8 | bytes[i];
    *(uint64_t *)r = value;
}

void bench_encode(uint8_t *bytes, const void *a) {
    uint64_t value = *(const uint64_t *)a;
    for (int i = BENCH_BYTES; i-- > 0; value >>= 8)
        bytes[i] = (uint8_t)value;
}

const char *bench_init(bench_setup *setup) {
#ifdef NEEDS_CURVE_AT_START
    if (!setup->curve)
        __builtin_trap();
#endif
    if (setup->curve)
        bench_decode(&curve_a, setup->curve->a.bytes);
    return NULL;
}

#ifndef NO_FIELD
void bench_add(void *r, const void *a, const void *b) {
#ifdef FIELD_CANNOT_RUN /* This is how the simulator refuses an instruction that it lacks. */
    fputs("fieldbench-unsupported no such instruction\n", stderr);
    exit(1);
#endif
    uint64_t sum = *(const uint64_t *)a + *(const uint64_t *)b;
#ifdef WRONG_FIELD
    *(uint64_t *)r = sum > modulus[0] ? sum - modulus[0] : sum;
#else
    *(uint64_t *)r = sum % modulus[0];
#endif
}
#endif

/* A point is three words: whether it is finite, x and y. */
void bench_point_decode(void *r, const uint8_t *bytes) {
    uint64_t *point = r;
    point[0] = bytes[0];
    bench_decode(point + 1, bytes + 1);
    bench_decode(point + 2, bytes + 1 + BENCH_BYTES);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    const uint64_t *point = p;
    bytes[0] = (uint8_t)point[0];
    bench_encode(bytes + 1, point + 1);
    bench_encode(bytes + 1 + BENCH_BYTES, point + 2);
}

static uint64_t times(uint64_t a, uint64_t b) {
    return a % modulus[0] * (b % modulus[0]) % modulus[0];
}

static uint64_t inverse(uint64_t a) {
    uint64_t power = 1;
    for (uint64_t exponent = modulus[0] - 2; exponent; exponent >>= 1, a = times(a, a))
        power = exponent & 1 ? times(power, a) : power;
    return power;
}

void bench_pdbl(void *r, const void *p) {
    const uint64_t *point = p, x = point[1], y = point[2];
    uint64_t *twice = r, slope = times(3 * times(x, x) + curve_a, inverse(2 * y));
    twice[0] = point[0] && y;
    twice[1] = times(twice[0], times(slope, slope) + 2 * (modulus[0] - x));
    twice[2] = times(twice[0], times(slope, x + modulus[0] - twice[1]) + modulus[0] - y);
}
