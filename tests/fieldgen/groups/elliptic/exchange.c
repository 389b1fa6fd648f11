/* Uses a generated header with the prefix ec as an application would.
 *
 * Reads a scalar k and a point p. Writes kp, kG, and unless X_ONLY also kp + kG, kp - kp and 2kp.
 * Under Valgrind the scalar and the decoded point are secret. */
#include "ec.h"

#include <stdio.h>

#ifdef UNDER_VALGRIND
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_UNDEFINED(start, size) (void)0
#define VALGRIND_MAKE_MEM_DEFINED(start, size) (void)0
#endif

#ifdef X_ONLY
#define COORDINATES(bytes) (bytes)
#else
#define COORDINATES(bytes) (bytes), (bytes) + ec_BYTES
#endif

static ec_base_table table;

static void put(const ec_affine *p) {
    uint8_t bytes[1 + 2 * ec_BYTES] = {0};
    bytes[0] = (uint8_t)ec_affine_to_bytes(COORDINATES(bytes + 1), p);
    VALGRIND_MAKE_MEM_DEFINED(bytes, sizeof bytes);
    fwrite(bytes, 1, sizeof bytes, stdout);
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
        put(&results[i]);
}
#endif

int main(void) {
    uint8_t k[ec_SCALAR_BYTES], bytes[2 * ec_BYTES];
    ec_affine p, of_base;
    ec_base_table_init(&table);
    while (fread(k, sizeof k, 1, stdin) && fread(bytes, sizeof bytes, 1, stdin)) {
        if (!ec_affine_from_bytes(&p, COORDINATES(bytes)))
            return 2;
        VALGRIND_MAKE_MEM_UNDEFINED(k, sizeof k);
        VALGRIND_MAKE_MEM_UNDEFINED(&p, sizeof p);
        ec_affine_mul(&p, &p, k);
        ec_base_mul(&of_base, &table, k);
        put(&p);
        put(&of_base);
#ifndef X_ONLY
        put_sums(&p, &of_base);
#endif
    }
    return 0;
}
