/* eb_*: a window NAF (tau-adic on Koblitz curves); with HALVING, point halving; with REGULAR, the
 * Lopez-Dahab ladder. All return affine points. */
#include "library.h"

#if defined(REGULAR)
#define METHOD LODAH
#define multiply eb_mul_lodah
#elif defined(HALVING)
#define METHOD HALVE
#define multiply eb_mul_halve
#else
#define METHOD LWNAF
#define multiply eb_mul_lwnaf
#endif

#if !defined(HAS_BINARY_FIELDS) || !defined(WITH_EB) || !HAS_METHOD(EB_MUL, METHOD)

const char *start_route(const bench_setup *setup) {
    (void)setup;
    return refuse_build("the EB module or this point multiplication");
}

#else

const size_t bench_point_size = sizeof(eb_st);

static const bench_curve *curve;

static void read_element(fb_t r, const uint8_t *bytes) {
    words_from_bytes(r, RLC_FB_DIGS, sizeof *r, bytes, RLC_FB_BYTES);
}

static void read_affine(eb_t r, const uint8_t *x, const uint8_t *y) {
    read_element(r->x, x);
    read_element(r->y, y);
    fb_set_dig(r->z, 1);
    r->coord = BASIC;
}

static const char *set_curve(void) {
    fb_t a, b;
    eb_t base;
    bn_t order, cofactor;
    read_element(a, curve->a.bytes);
    read_element(b, curve->b.bytes);
    read_affine(base, curve->gx.bytes, curve->gy.bytes);
    read_integer(order, curve->order.bytes, curve->order.size);
    read_integer(cofactor, curve->cofactor.bytes, curve->cofactor.size);

    /* RELIC takes every curve with b = 1 for a Koblitz curve. */
    bool koblitz = fb_cmp_dig(b, 1) == RLC_EQ;
    if (koblitz && fb_bits(a) > 1)
        return "RELIC mistakes this curve for a Koblitz curve";
#ifndef EB_KBLTZ
    if (koblitz)
        return "this build of RELIC lacks EB_KBLTZ";
#endif
#ifndef EB_PLAIN
    if (!koblitz)
        return "this build of RELIC lacks EB_PLAIN";
#endif
#ifdef HALVING
    if (koblitz || bn_cmp_dig(cofactor, 2) != RLC_EQ)
        return "halving is for non-Koblitz curves of cofactor 2";
#endif
    eb_curve_set(a, b, base, order, cofactor);
    return err_get_code() == RLC_OK ? NULL : "RELIC refuses this curve's parameters";
}

const char *start_route(const bench_setup *setup) {
    curve = setup->curve;
    const char *reason = set_polynomial(setup->field);
#ifndef REGULAR
    bench_label("constant_time", "no");
#endif
    return reason ? reason : set_curve();
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    if (bytes[0])
        read_affine(r, bytes + 1, bytes + 1 + RLC_FB_BYTES);
    else
        eb_set_infty(r);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    if (!start_point(bytes, RLC_FB_BYTES, !eb_is_infty(p)))
        return;
    eb_t affine;
    eb_norm(affine, p);
    check_relic();
    bytes_from_words(bytes + 1, RLC_FB_BYTES, affine->x, RLC_FB_DIGS, sizeof(dig_t));
    bytes_from_words(bytes + 1 + RLC_FB_BYTES, RLC_FB_BYTES, affine->y, RLC_FB_DIGS, sizeof(dig_t));
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    bn_t scalar;
    read_integer(scalar, k, curve->scalar_bytes);
    multiply(r, p, scalar);
    check_relic();
}

#if METHOD == LWNAF
void bench_padd(void *r, const void *p, const void *q) {
    eb_add(r, p, q);
    check_relic();
}

void bench_pdbl(void *r, const void *p) {
    eb_dbl(r, p);
    check_relic();
}

void bench_pmul_base(void *r, const uint8_t *k) {
    bn_t scalar;
    read_integer(scalar, k, curve->scalar_bytes);
    eb_mul_gen(r, scalar);
    check_relic();
}
#endif

#endif
