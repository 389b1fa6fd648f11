/* Prints what wiping adds to each scalar multiplication of ec.h, as docs/shipping.md describes.
 * Both sides run the same body, by turns, so the median of their ratios resists a busy machine.
 * The pairs run at many depths of the stack, since a body's speed depends on its addresses. */
#include "ec.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEPTHS = 256, ROUNDS = 32, QUIET_ROUNDS = 2, LEAST_NANOSECONDS = 50000 };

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

static pair median(pair *pairs, size_t count) {
    qsort(pairs, count, sizeof *pairs, by_ratio);
    return pairs[count / 2];
}

static double percent(pair times) {
    return 100 * (times.wiped / times.unwiped - 1);
}

/* Returns enough calls for a timing to be long beside the clock's step, which may be 10 ns. */
static int calls_to_time(void (*multiply)(int)) {
    double least = nanoseconds(multiply, 0, 1);
    for (int i = 0; i < 100; i++) {
        const double next = nanoseconds(multiply, 0, 1);
        least = next < least ? next : least;
    }
    return 1 + (int)(LEAST_NANOSECONDS / least);
}

static pair timed_at(size_t depth, void (*multiply)(int), int first, int calls) {
    double times[2];
    volatile char gap[1 + 16 * depth];
    gap[0] = 0;
    (void)gap[0];
    times[first] = nanoseconds(multiply, first, calls) / calls;
    times[!first] = nanoseconds(multiply, !first, calls) / calls;
    return (pair){times[0], times[1]};
}

/* Stores cost more while the core's other thread is busy, so each depth's fastest pairs are shown
 * apart. Their time is printed, since a whole run may be busy. */
static void report(const char *name, void (*multiply)(int)) {
    static pair all[DEPTHS * ROUNDS], quiet[DEPTHS * QUIET_ROUNDS];
    const int calls = calls_to_time(multiply);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t depth = 0; depth < DEPTHS; depth++)
            all[depth * ROUNDS + round] = timed_at(depth, multiply, round & 1, calls);
    for (size_t depth = 0; depth < DEPTHS; depth++) {
        qsort(&all[depth * ROUNDS], ROUNDS, sizeof *all, by_total);
        memcpy(&quiet[depth * QUIET_ROUNDS], &all[depth * ROUNDS], QUIET_ROUNDS * sizeof *all);
    }
    const pair of_quiet = median(quiet, sizeof quiet / sizeof *quiet);
    const pair of_all = median(all, sizeof all / sizeof *all);
    printf("%s %+.2f%% of %.0f ns in the fastest pairs, %+.2f%% in all\n", name, percent(of_quiet),
           of_quiet.unwiped, percent(of_all));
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
