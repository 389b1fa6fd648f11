/* Uses a generated header with the prefix ec as an application would.
 *
 * Reads a scalar k and a point p. Writes kp, kG, and unless X_ONLY also kp + kG, kp - kp and 2kp.
 * With LEAK_TEST it is part of a worker, which supplies a secret k, and p is kG. */
#include "ec.h"

#include <stdio.h>

#ifndef LEAK_TEST
#define put(bytes, size) fwrite(bytes, 1, size, stdout)
#endif

#ifdef X_ONLY
#define COORDINATES(bytes) (bytes)
#else
#define COORDINATES(bytes) (bytes), (bytes) + ec_BYTES
#endif

static ec_base_table table;

static void put_point(const ec_affine *p) {
    uint8_t bytes[1 + 2 * ec_BYTES] = {0};
    bytes[0] = (uint8_t)ec_affine_to_bytes(COORDINATES(bytes + 1), p);
    put(bytes, sizeof bytes);
}

#ifndef X_ONLY
static void put_sums(const ec_affine *a, const ec_affine *b) {
    ec_point p, sums[3];
    ec_affine results[3];
    ec_point_from_affine(&p, a);
    ec_point_add_affine(&sums[0], &p, b);
    ec_point_neg(&sums[1], &p);
    ec_point_add(&sums[1], &p, &sums[1]);
    ec_point_add(&sums[2], &p, &p);
    ec_points_to_affine(results, sums, 3);
    for (int i = 0; i < 3; i++)
        put_point(&results[i]);
}
#endif

static void exchange(ec_affine *p, const uint8_t *k) {
    ec_affine of_base;
    ec_affine_mul(p, p, k);
    ec_base_mul(&of_base, &table, k);
    put_point(p);
    put_point(&of_base);
#ifndef X_ONLY
    put_sums(p, &of_base);
#endif
}

#ifdef LEAK_TEST

const char *bench_init(bench_setup *setup) {
    (void)setup;
    ec_base_table_init(&table);
    return NULL;
}

static void exercise(void) {
    uint8_t k[ec_SCALAR_BYTES];
    ec_affine p;
    get(k, sizeof k);
    ec_base_mul(&p, &table, k);
    exchange(&p, k);
}

#else

int main(void) {
    uint8_t k[ec_SCALAR_BYTES], bytes[2 * ec_BYTES];
    ec_affine p;
    ec_base_table_init(&table);
    while (fread(k, sizeof k, 1, stdin) && fread(bytes, sizeof bytes, 1, stdin)) {
        if (!ec_affine_from_bytes(&p, COORDINATES(bytes)))
            return 2;
        exchange(&p, k);
    }
    return 0;
}

#endif
