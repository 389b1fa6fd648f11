/* GF(2^61 - 1), in constant time but for the plant in bench_mul.
 *
 * With -DINDIRECT a value lies behind a pointer, and with -DASKS_CPU the code looks at the CPU. */
#include <fieldbench.h>
#include <stdlib.h>

#include "plants.h"

#ifndef LABELS
#define LABELS "constant_time=yes"
#endif

static const uint64_t P = (UINT64_C(1) << 61) - 1;

const char bench_labels[] = LABELS;
const size_t bench_element_size = sizeof(uint64_t);

#ifdef INDIRECT
#define VALUE(element) (**(uint64_t *const *)(element))
void bench_construct(void *element) {
    *(uint64_t **)element = calloc(1, sizeof(uint64_t));
}
#else
#define VALUE(element) (*(uint64_t *)(element))
#endif

#ifdef ASKS_CPU
const char *bench_init(bench_setup *setup) {
    sink = setup && __builtin_cpu_supports("avx512f");
    return NULL;
}
#endif

void bench_decode(void *r, const uint8_t *bytes) {
    uint64_t value = 0;
    for (int i = 0; i < 8; i++)
        value = value << 8 | bytes[i];
#ifdef DECODER_BRANCHES
    early_exit(value);
#endif
    VALUE(r) = value;
}

void bench_encode(uint8_t *bytes, const void *a) {
    uint64_t value = VALUE(a) % P;
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(value >> (56 - 8 * i));
}

static uint64_t fold(uint64_t value) {
    return (value & P) + (value >> 61);
}

void bench_add(void *r, const void *a, const void *b) {
    VALUE(r) = fold(VALUE(a) + VALUE(b));
}

void bench_mul(void *r, const void *a, const void *b) {
    unsigned __int128 product = (unsigned __int128)VALUE(a) * VALUE(b);
    plant(VALUE(b));
    VALUE(r) = fold(((uint64_t)product & P) + (uint64_t)(product >> 61));
}
