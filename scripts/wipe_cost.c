/* Prints what wiping adds to each scalar multiplication of ec.h, as docs/shipping.md describes.
 * Both sides run the same body, by turns, so the median of their ratios resists a busy machine.
 * Each pair runs at another depth of the stack, since a body's speed depends on its addresses. */
#include "ec.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAIRS = 8001, QUIET_PAIRS = PAIRS / 20, LEAST_NANOSECONDS = 50000 };

static uint8_t k[ec_SCALAR_BYTES];
static ec_affine point, product;
static uintptr_t mark;

static void any_point(int wiped) {
    (void)(wiped ? ec_affine_mul(&product, &point, k)
                 : ec_affine_mul_in_frame(&product, &point, k, &mark));
}

#ifndef ec_POINT_BYTES /* A Kummer surface has no table. */
static ec_base_table table;

static void base_point(int wiped) {
    wiped ? ec_base_mul(&product, &table, k) : ec_base_mul_in_frame(&product, &table, k, &mark);
}
#endif

static double nanoseconds(void (*multiply)(int), int wiped, int calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < calls; i++)
        multiply(wiped);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

typedef struct {
    double unwiped, wiped;
} pair;

static int compare(double x, double y) {
    return (x > y) - (x < y);
}

static int by_total(const void *a, const void *b) {
    const pair *x = a, *y = b;
    return compare(x->unwiped + x->wiped, y->unwiped + y->wiped);
}

static int by_ratio(const void *a, const void *b) {
    const pair *x = a, *y = b;
    return compare(x->wiped / x->unwiped, y->wiped / y->unwiped);
}

static double median_percent(pair *pairs, size_t count) {
    qsort(pairs, count, sizeof *pairs, by_ratio);
    return 100 * (pairs[count / 2].wiped / pairs[count / 2].unwiped - 1);
}

static void report(const char *name, void (*multiply)(int)) {
    static pair pairs[PAIRS];
    int calls = 1; /* A timing must be long beside the clock's step, which may be 10 ns. */
    nanoseconds(multiply, 1, 100);
    while (nanoseconds(multiply, 0, calls) < LEAST_NANOSECONDS)
        calls *= 2;
    for (int i = 0; i < PAIRS; i++) {
        double times[2];
        volatile char depth[1 + i * 97 % 256 * 16];
        depth[0] = 0;
        (void)depth[0];
        times[i & 1] = nanoseconds(multiply, i & 1, calls);
        times[~i & 1] = nanoseconds(multiply, ~i & 1, calls);
        pairs[i] = (pair){times[0], times[1]};
    }
    /* Stores cost more while the core's other thread is busy, so the quiet pairs are shown apart. */
    qsort(pairs, PAIRS, sizeof *pairs, by_total);
    const double quiet = median_percent(pairs, QUIET_PAIRS);
    printf("%s %+.2f%% quiet, %+.2f%% in all\n", name, quiet, median_percent(pairs, PAIRS));
}

int main(void) {
    memset(k, 0x6b, sizeof k);
    ec_affine_set_base(&point);
    report("affine_mul", any_point);
#ifndef ec_POINT_BYTES
    ec_base_table_init(&table);
    report("base_mul", base_point);
#endif
    return 0;
}
