/* ep_*: a window NAF or, with REGULAR, the regular recoding. Both return affine points. */
#include "library.h"

#ifdef REGULAR
#define METHOD LWREG
#define multiply ep_mul_lwreg
#else
#define METHOD LWNAF
#define multiply ep_mul_lwnaf
#endif

#if !defined(HAS_PRIME_FIELDS) || !defined(WITH_EP) || !HAS_METHOD(EP_MUL, METHOD)

const char *start_route(const bench_setup *setup) {
    (void)setup;
    return refuse_build("the EP module or this point multiplication");
}

#else

const size_t bench_point_size = sizeof(ep_st);

static const bench_curve *curve;

static void read_affine(ep_t r, const uint8_t *x, const uint8_t *y) {
    fp_read_bin(r->x, x, RLC_FP_BYTES);
    fp_read_bin(r->y, y, RLC_FP_BYTES);
    fp_set_dig(r->z, 1);
    r->coord = BASIC;
}

static bool equals(const fp_t a, const bench_number *number) {
    uint8_t bytes[RLC_FP_BYTES];
    fp_write_bin(bytes, sizeof bytes, a);
    return memcmp(bytes, number->bytes, sizeof bytes) == 0;
}

/* RELIC uses the GLV method only on curves that it sets up itself. Tries the one of this size. */
static bool use_named_curve(const bench_field *field) {
    static const uint8_t zero[RLC_FP_BYTES];
    if (memcmp(curve->a.bytes, zero, sizeof zero) != 0)
        return false;
    bn_t p;
    read_integer(p, field->modulus.bytes, field->modulus.size);
    bool found = ep_param_set_any_endom() == RLC_OK;
    return err_get_code() == RLC_OK && found && bn_cmp(p, &relic->prime) == RLC_EQ &&
           equals(relic->ep_b, &curve->b) && equals(relic->ep_g.x, &curve->gx) &&
           equals(relic->ep_g.y, &curve->gy);
}

static const char *use_parameters(const bench_field *field) {
#ifdef EP_PLAIN
    REQUIRE(!set_prime(field));
    fp_t a, b;
    ep_t base;
    bn_t order, cofactor;
    fp_read_bin(a, curve->a.bytes, RLC_FP_BYTES);
    fp_read_bin(b, curve->b.bytes, RLC_FP_BYTES);
    read_affine(base, curve->gx.bytes, curve->gy.bytes);
    read_integer(order, curve->order.bytes, curve->order.size);
    read_integer(cofactor, curve->cofactor.bytes, curve->cofactor.size);
    relic->ep_is_pairf = 0;
    ep_curve_set_plain(a, b, base, order, cofactor, 0);
    return err_get_code() == RLC_OK ? NULL : "RELIC refuses this curve's parameters";
#else
    (void)field;
    return "this build of RELIC lacks EP_PLAIN";
#endif
}

const char *start_route(const bench_setup *setup) {
    curve = setup->curve;
    const char *reason = set_prime(setup->field);
    if (!reason && !use_named_curve(setup->field))
        reason = use_parameters(setup->field);
#ifdef REGULAR
    /* Only PROJC has complete formulas, and the result is made affine with the build's fp_inv. */
    label_regular(prime_is_constant_time() && EP_ADD == PROJC &&
                  (FP_INV == BASIC || FP_INV == DIVST || FP_INV == JMPDS));
#else
    bench_label("constant_time", "no");
#endif
    return reason;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    if (bytes[0])
        read_affine(r, bytes + 1, bytes + 1 + RLC_FP_BYTES);
    else
        ep_set_infty(r);
    check_relic();
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    if (!start_point(bytes, RLC_FP_BYTES, !ep_is_infty(p)))
        return;
    ep_t affine;
    ep_norm(affine, p);
    fp_write_bin(bytes + 1, RLC_FP_BYTES, affine->x);
    fp_write_bin(bytes + 1 + RLC_FP_BYTES, RLC_FP_BYTES, affine->y);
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
    ep_add(r, p, q);
    check_relic();
}

void bench_pdbl(void *r, const void *p) {
    ep_dbl(r, p);
    check_relic();
}

void bench_pmul_base(void *r, const uint8_t *k) {
    bn_t scalar;
    read_integer(scalar, k, curve->scalar_bytes);
    ep_mul_gen(r, scalar);
    check_relic();
}
#endif

#endif
