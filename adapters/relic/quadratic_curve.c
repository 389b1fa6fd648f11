/* ep2_* on the twist of the build's pairing curve: a NAF or, with REGULAR, the regular recoding.
 * Both split the scalar in four by the Frobenius map, and return affine points. */
#include "quadratic.h"

#ifdef REGULAR
#define METHOD LWREG
#define multiply ep2_mul_lwreg
#else
#define METHOD LWNAF
#define multiply ep2_mul_lwnaf
#endif

#if !defined(HAS_QUADRATIC_FIELDS) || !defined(WITH_EPX) || !HAS_METHOD(EP_MUL, METHOD)

const char *start_route(const bench_setup *setup) {
    (void)setup;
    return refuse_build("the EPX module or this point multiplication");
}

#else

const size_t bench_point_size = sizeof(ep2_st);

static const bench_curve *curve;

static bool equals(const fp2_t a, const bench_number *number) {
    uint8_t bytes[FP2_BYTES];
    write_fp2(bytes, a);
    return memcmp(bytes, number->bytes, sizeof bytes) == 0;
}

/* The Frobenius map depends on the type of the twist. BLS12-381 has an M-type one. */
const char *start_route(const bench_setup *setup) {
    curve = setup->curve;
    const char *reason = set_quadratic(setup->field);
    if (reason)
        return reason;
    REQUIRE(ep_param_set_any_pairf() == RLC_OK);
    ep2_curve_init(); /* which core_init does only in a build with pairings */
    ep2_curve_set_twist(RLC_EP_MTYPE);
    check_relic();
    ep2_t base;
    ep2_curve_get_gen(base);
#ifdef REGULAR
    label_regular(prime_is_constant_time() && EP_ADD == PROJC &&
                  (FP_INV == BASIC || FP_INV == DIVST || FP_INV == JMPDS));
#else
    bench_label("constant_time", "no");
#endif
    const bool is_same = equals(base->x, &curve->gx) && equals(base->y, &curve->gy);
    return is_same ? NULL : "this build of RELIC has another curve over this field";
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    ep2_st *p = r;
    ep2_set_infty(p);
    if (bytes[0]) {
        read_fp2(p->x, bytes + 1);
        read_fp2(p->y, bytes + 1 + FP2_BYTES);
        fp2_set_dig(p->z, 1);
        p->coord = BASIC;
    }
    check_relic();
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    if (!start_point(bytes, FP2_BYTES, !ep2_is_infty(p)))
        return;
    ep2_t affine;
    ep2_norm(affine, p);
    write_fp2(bytes + 1, affine->x);
    write_fp2(bytes + 1 + FP2_BYTES, affine->y);
    check_relic();
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    bn_t scalar;
    read_integer(scalar, k, curve->scalar_bytes);
    multiply(r, p, scalar);
    check_relic();
}

#ifndef REGULAR
void bench_padd(void *r, const void *p, const void *q) {
    ep2_add(r, p, q);
    check_relic();
}

void bench_pdbl(void *r, const void *p) {
    ep2_dbl(r, p);
    check_relic();
}

void bench_pmul_base(void *r, const uint8_t *k) {
    bn_t scalar;
    read_integer(scalar, k, curve->scalar_bytes);
    ep2_mul_gen(r, scalar);
    check_relic();
}
#endif

#endif
