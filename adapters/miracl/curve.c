/* ecurve_* or, with BINARY_CURVE, ecurve2_*: a window NAF (tau-adic on Koblitz curves), and a comb
 * for the base point. */
#include "library.h"

#ifdef BINARY_CURVE
#define ECURVE(name) ecurve2_##name
#define EPOINT(name) epoint2_##name
#define multiply_base mul2_brick
static ebrick2 comb;
#else
#define ECURVE(name) ecurve_##name
#define EPOINT(name) epoint_##name
#define multiply_base mul_brick
static ebrick comb;
#endif

enum { COMB_WINDOW = 8 };

const size_t bench_point_size = sizeof(epoint *);

static const bench_curve *curve;
static big x, y, scalar;
static epoint *affine;

static inline epoint *point(const void *p) {
    return *(epoint *const *)p;
}

/* Sets the curve, and builds the comb for the base point (x, y). */
static const char *set_curve(big a, big b) {
    const int bits = (int)curve->scalar_bits;
#ifdef BINARY_CURVE
    const char *reason = set_polynomial();
    if (reason)
        return reason;
    /* Building the comb leaves the curve in affine coordinates, which are far slower. */
    BOOL done =
        ebrick2_init(&comb, x, y, a, b, basis.m, basis.a, basis.b, basis.c, COMB_WINDOW, bits) &&
        ecurve2_init(basis.m, basis.a, basis.b, basis.c, a, b, FALSE, MR_PROJECTIVE);
#else
    const char *reason = set_prime();
    if (reason)
        return reason;
    /* The shortcut for a = -3 is taken only if a is given as that small number. */
    big p = number_from(&field->modulus), negative = mirvar(0);
    subtract(a, p, negative);
    BOOL done =
        ebrick_init(&comb, x, y, size(negative) == -3 ? negative : a, b, p, COMB_WINDOW, bits);
#endif
    return done && instance->ERNUM == 0 ? NULL : "MIRACL refuses this curve's parameters";
}

const char *bench_init(bench_setup *setup) {
    start_miracl(setup);
    curve = setup->curve;
    x = number_from(&curve->gx);
    y = number_from(&curve->gy);
    scalar = mirvar(0);
    affine = epoint_init();
    return set_curve(number_from(&curve->a), number_from(&curve->b));
}

void bench_point_construct(void *p) {
    *(epoint **)p = epoint_init();
    check_miracl();
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    read_number(x, bytes + 1, field->bytes);
    read_number(y, bytes + 1 + field->bytes, field->bytes);
    REQUIRE(EPOINT(set)(bytes[0] ? x : NULL, y, 0, point(r)));
}

/* Reading a point normalises it, so that is done to a copy. */
void bench_point_encode(uint8_t *bytes, const void *p) {
    check_miracl();
    if (!start_point(bytes, field->bytes, !point_at_infinity(point(p))))
        return;
    EPOINT(copy)(point(p), affine);
    EPOINT(get)(affine, x, y);
    encode_number(bytes + 1, x);
    encode_number(bytes + 1 + field->bytes, y);
}

/* MIRACL adds and doubles in place, so a copy is part of the time. */
void bench_padd(void *r, const void *p, const void *q) {
    EPOINT(copy)(point(p), point(r));
    ECURVE(add)(point(q), point(r));
}

void bench_pdbl(void *r, const void *p) {
    EPOINT(copy)(point(p), point(r));
    ECURVE(add)(point(r), point(r));
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    read_number(scalar, k, curve->scalar_bytes);
    ECURVE(mult)(scalar, point(p), point(r));
    REQUIRE(EPOINT(norm)(point(r)));
}

/* The comb returns bare coordinates, with (0, 0) for infinity. */
void bench_pmul_base(void *r, const uint8_t *k) {
    epoint *result = point(r);
    read_number(scalar, k, curve->scalar_bytes);
    multiply_base(&comb, scalar, result->X, result->Y);
    check_miracl();
    const bool finite = size(result->X) != 0 || size(result->Y) != 0;
    result->marker = finite ? MR_EPOINT_NORMALIZED : MR_EPOINT_INFINITY;
#ifndef BINARY_CURVE
    nres(result->X, result->X);
    nres(result->Y, result->Y);
#endif
}
