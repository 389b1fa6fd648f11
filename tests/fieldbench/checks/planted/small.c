/* A prime below 2^32, in LANES lanes, with every way for a worker to misbehave. */
#include <fieldbench.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "faults.h"

#ifndef LANES
#define LANES 1
#endif

static const uint32_t P[] = BENCH_MODULUS_WORDS32;
const size_t bench_element_size = LANES * sizeof(uint32_t);
const size_t bench_lanes = LANES;
#ifdef LABELS
const char bench_labels[] = LABELS;
#endif

/* The check encodes after a few calls at most, so a long run without that is a timed loop. */
static unsigned calls_in_a_row;

const char *bench_init(bench_setup *setup) {
    while (planted(HANGS_AT_START))
        pause();
    if (planted(REFUSES))
        bench_fail("the library says: error 7");
    return setup->field->bits > 32 ? "takes primes of up to 32 bits" : NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t value = 0;
        for (int i = 0; i < BENCH_BYTES; i++)
            value = value << 8 | *bytes++;
        ((uint32_t *)r)[lane] = value;
    }
}

void bench_encode(uint8_t *bytes, const void *a) {
    calls_in_a_row = 0;
    for (int lane = 0; lane < LANES; lane++)
        for (int i = BENCH_BYTES - 1; i >= 0; i--)
            *bytes++ = (uint8_t)(((const uint32_t *)a)[lane] >> 8 * (i % 4));
    if (planted(OVERRUNS))
        *bytes = 0;
}

void bench_add(void *r, const void *a, const void *b) {
    for (int i = 0; i < LANES; i++)
        ((uint32_t *)r)[i] = ((uint64_t)((const uint32_t *)a)[i] + ((const uint32_t *)b)[i]) % P[0];
}

static void misbehave(uint32_t operand) {
    if ((planted(CRASHES) && operand == 2) || (planted(CRASHES_WHEN_TIMED) && calls_in_a_row > 99))
        abort();
    if (planted(EXITS))
        exit(0);
    if (planted(GIVES_UP))
        bench_fail("out of scratch space");
    do
        if (planted(PRINTS) || planted(FLOODS))
            puts("debugging");
    while (planted(FLOODS));
}

void bench_mul(void *r, const void *a, const void *b) {
    const uint32_t *x = a, *y = b;
    misbehave(x[0]);
    calls_in_a_row++;
    if (calls_in_a_row > 99 && (planted(SKIPS_WHEN_TIMED) ||
                                (planted(SKIPS_EVERY_OTHER_WHEN_TIMED) && calls_in_a_row % 2)))
        return;
    for (int i = 0; i < LANES; i++) {
        if (planted(ALIASING))
            ((volatile uint32_t *)r)[i] = 0;
        ((uint32_t *)r)[i] = (uint64_t)x[i] * y[planted(WRONG_LANE) && i == 2 ? 3 : i] % P[0];
    }
}
