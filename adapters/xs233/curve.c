/* The groups xsb233 and xsk233, as the subgroups of B-233 and K-233.
 *
 * With b the square root of NIST's constant, adding b to y gives the curve
 * y^2 + xy = x^3 + ax^2 + bx, on which N = (0, 0) has order 2. The library stands for P by P + N,
 * and holds x and s = y^2 / x of that point. */
#include "element.h"

#include <xs233.h>

#ifdef BENCH_CURVE_K_233
#define GROUP(name) xsk233_##name
#else
#define GROUP(name) xsb233_##name
#endif

#if defined(FROBENIUS)
#define multiply GROUP(mul_frob)
#define multiply_base GROUP(mulgen_frob)
#elif defined(LADDER)
#define multiply GROUP(mul_ladder)
#else
#define multiply GROUP(mul)
#define multiply_base GROUP(mulgen)
#endif

/* The coordinates mean x = sqrt(b) X / Z and s = sqrt(b) S / Z^2, with T = XZ. The public type is
 * opaque, so bench_init tests this layout on the generator. */
typedef union {
    GROUP(point) opaque;
    struct {
        gf x, s, z, t;
    };
} point;

const size_t bench_point_size = sizeof(point);

static gf a, b, root_of_b;

/* (x, y) += N, which gives (b / x, b (x + y) / x^2). */
static void add_n(gf *x, gf *y) {
    gf inverse;
    gf_inv(&inverse, x);
    gf_add(y, y, x);
    gf_mul(x, &b, &inverse);
    gf_mul(y, y, x);
    gf_mul(y, y, &inverse);
}

static void decode_affine(point *r, const uint8_t *x_bytes, const uint8_t *y_bytes) {
    gf x, y, s;
    decode_element(&x, x_bytes);
    decode_element(&y, y_bytes);
    gf_add(&y, &y, &b);
    add_n(&x, &y);
    gf_sqr(&s, &y);
    gf_div(&s, &s, &x);
    gf_div(&r->x, &x, &root_of_b);
    gf_div(&r->s, &s, &root_of_b);
    r->z = GF_ONE;
    r->t = r->x;
}

/* Makes Z one. It is never zero, even in the neutral element. */
static void make_affine(point *r) {
    gf inverse;
    gf_inv(&inverse, &r->z);
    gf_mul(&r->x, &r->x, &inverse);
    gf_sqr(&inverse, &inverse);
    gf_mul(&r->s, &r->s, &inverse);
    r->z = GF_ONE;
    r->t = r->x;
}

const char *bench_init(bench_setup *setup) {
    const bench_curve *curve = setup->curve;
    point generator;
    decode_element(&a, curve->a.bytes);
    decode_element(&b, curve->b.bytes);
    gf_sqrt(&b, &b);
    gf_sqrt(&root_of_b, &b);
    decode_affine(&generator, curve->gx.bytes, curve->gy.bytes);
    if (!GROUP(equals)(&generator.opaque, &GROUP(generator)))
        return "this build of c-xs233 lays its points out differently: build it with PCLMUL";
    return NULL;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    if (bytes[0])
        decode_affine(r, bytes + 1, bytes + 1 + BENCH_BYTES);
    else
        ((point *)r)->opaque = GROUP(neutral);
}

void bench_point_encode(uint8_t *bytes, const void *in) {
    point p = *(const point *)in;
    gf x, y, term;
    if (!start_point(bytes, BENCH_BYTES, !GROUP(is_neutral)(&p.opaque)))
        return;
    make_affine(&p);
    gf_mul(&x, &p.x, &root_of_b);
    gf_mul(&y, &p.s, &root_of_b);

    /* By the curve's equation, y = s + (x + a) x + b. */
    gf_add(&term, &x, &a);
    gf_mul(&term, &term, &x);
    gf_add(&y, &y, &term);
    gf_add(&y, &y, &b);

    add_n(&x, &y);
    gf_add(&y, &y, &b);
    encode_element(bytes + 1, &x);
    encode_element(bytes + 1 + BENCH_BYTES, &y);
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    uint8_t scalar[BENCH_SCALAR_BYTES];
    reverse_bytes(scalar, k, sizeof scalar);
    multiply(r, p, scalar, sizeof scalar);
    make_affine(r);
}

#ifdef multiply_base
void bench_pmul_base(void *r, const uint8_t *k) {
    uint8_t scalar[BENCH_SCALAR_BYTES];
    reverse_bytes(scalar, k, sizeof scalar);
    multiply_base(r, scalar, sizeof scalar);
    make_affine(r);
}
#endif

#if !defined(FROBENIUS) && !defined(LADDER)
void bench_padd(void *r, const void *p, const void *q) {
    GROUP(add)(r, p, q);
}

void bench_pdbl(void *r, const void *p) {
    GROUP(double)(r, p);
}
#endif
