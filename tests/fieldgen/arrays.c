/* Holds the functions on arrays against the scalar ones, at lengths around their block sizes. */
#include "generated.h"

#include <assert.h>
#include <stdlib.h>

typedef void binary(P_fe *, const P_fe *, const P_fe *);
typedef void binary_batch(P_fe *, const P_fe *, const P_fe *, size_t);

/* Returns a new array of varied elements, of which every seventh is zero. */
static P_fe *elements(size_t n) {
    static P_fe x;
    P_fe one, *array = malloc(n * sizeof *array + 1);
    P_set_one(&one);
    for (size_t i = 0; i < n; i++) {
        P_sqr(&x, &x);
        if (P_is_zero(&x)) {
            const uint8_t bytes[P_BYTES] = {[P_BYTES - 1] = 6};
            P_from_bytes(&x, bytes);
        }
        P_add(&x, &x, &one);
        array[i] = x;
        if (i % 7 == 2)
            P_set_zero(&array[i]);
    }
    return array;
}

static void square(P_fe *r, const P_fe *a, const P_fe *b) {
    (void)b;
    P_sqr(r, a);
}

static void squares(P_fe *r, const P_fe *a, const P_fe *b, size_t n) {
    (void)b;
    P_sqr_batch(r, a, n);
}

static void invert(P_fe *r, const P_fe *a, const P_fe *b) {
    (void)b;
    P_inv(r, a);
}

static void inverses(P_fe *r, const P_fe *a, const P_fe *b, size_t n) {
    (void)b;
    P_inv_batch(r, a, n);
}

static void try_elements(binary_batch *batch, binary *single, size_t n) {
    P_fe *a = elements(n), *b = elements(n), *r = elements(n), expected;
    batch(r, a, b, n);
    for (size_t i = 0; i < n; i++) {
        single(&expected, &a[i], &b[i]);
        assert(P_equal(&r[i], &expected));
    }
    batch(a, a, b, n);
    for (size_t i = 0; i < n; i++)
        assert(P_equal(&a[i], &r[i]));
    free(a), free(b), free(r);
}

#ifdef P_SCALAR_BYTES
/* The first scalar is zero, so infinity stands among the points. */
static void try_points(void) {
    enum { N = P_LANES + 1 };
    static P_base_table table;
    uint8_t k[N][P_SCALAR_BYTES];
    P_affine p[N], r[N], expected;
    for (size_t i = 0; i < sizeof k; i++)
        k[i / P_SCALAR_BYTES][i % P_SCALAR_BYTES] = (uint8_t)(i / P_SCALAR_BYTES * (i + 77));
    P_base_table_init(&table);
    P_base_mul_batch(p, &table, (const uint8_t *)k, N);
    P_affine_mul_batch(r, p, (const uint8_t *)k, N);
    for (size_t i = 0; i < N; i++) {
        P_base_mul(&expected, &table, k[i]);
        assert(memcmp(&expected, &p[i], sizeof expected) == 0);
        P_affine_mul(&expected, &p[i], k[i]);
        assert(memcmp(&expected, &r[i], sizeof expected) == 0);
    }
}
#endif

int main(void) {
    for (size_t n = 0; n < 140; n += n == 20 || n == 70 ? 40 : 1) {
        try_elements(P_add_batch, P_add, n);
        try_elements(P_sub_batch, P_sub, n);
        try_elements(P_mul_batch, P_mul, n);
        try_elements(squares, square, n);
        try_elements(inverses, invert, n);
    }
#ifdef P_SCALAR_BYTES
    try_points();
#endif
    return 0;
}
