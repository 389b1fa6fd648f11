/* Groups, points and their sums. */
#include "curve.h"

#include <openssl/objects.h>

const size_t bench_point_size = sizeof(point);

EC_GROUP *group;
static const bench_curve *curve;
static BIGNUM *multiplier, *x, *y;

static EC_GROUP *group_without_generator(void) {
    BIGNUM *a = number_from(&curve->a);
    BIGNUM *b = number_from(&curve->b);
    EC_GROUP *made = NULL;
    if (curve->form == BENCH_WEIERSTRASS)
        made = EC_GROUP_new_curve_GFp(modulus, a, b, context);
#ifndef OPENSSL_NO_EC2M
    if (curve->form == BENCH_BINARY_CURVE)
        made = EC_GROUP_new_curve_GF2m(modulus, a, b, context);
#endif
    BN_free(a);
    BN_free(b);
    return made;
}

static bool set_generator(void) {
    EC_POINT *generator = EC_POINT_new(group);
    BIGNUM *order = number_from(&curve->order);
    BIGNUM *cofactor = number_from(&curve->cofactor);
    decode_number(x, curve->gx.bytes);
    decode_number(y, curve->gy.bytes);
    bool done = generator && EC_POINT_set_affine_coordinates(group, generator, x, y, context) &&
                EC_GROUP_set_generator(group, generator, order, cofactor);
    EC_POINT_free(generator);
    BN_free(order);
    BN_free(cofactor);
    return done;
}

bool has_special_code(void) {
    const EC_METHOD *method = EC_GROUP_method_of(group);
    return curve->form == BENCH_WEIERSTRASS && method != EC_GFp_mont_method() &&
           method != EC_GFp_nist_method() && method != EC_GFp_simple_method();
}

const char *start_curve(const bench_setup *setup) {
    start_openssl(setup);
    curve = setup->curve;
    multiplier = new_number(curve->scalar_bits);
    x = new_number(field->bits);
    y = new_number(field->bits);

    group = group_without_generator();
    if (!group || !set_generator())
        return "OpenSSL refuses this curve's parameters";

    /* Only a group that is asked for by name gets the special code. */
    int name = EC_GROUP_check_named_curve(group, 0, context);
    if (name > 0) {
        EC_GROUP_free(group);
        group = EC_GROUP_new_by_curve_name(name);
        REQUIRE(group);
    }
    label_format("options", "%s, %s code", name > 0 ? OBJ_nid2sn(name) : "explicit parameters",
                 has_special_code() ? "special" : "generic");
    return NULL;
}

void bench_point_construct(void *p) {
    point *r = p;
    r->point = EC_POINT_dup(EC_GROUP_get0_generator(group), group);
    REQUIRE(r->point);
    r->x = new_number(field->bits);
    r->y = new_number(field->bits);
}

void bench_point_decode(void *out, const uint8_t *bytes) {
    point *r = out;
    r->affine = false;
    if (!bytes[0]) {
        REQUIRE(EC_POINT_set_to_infinity(group, r->point));
        return;
    }
    decode_number(x, bytes + 1);
    decode_number(y, bytes + 1 + field->bytes);
    REQUIRE(EC_POINT_set_affine_coordinates(group, r->point, x, y, context));
}

void bench_point_encode(uint8_t *bytes, const void *in) {
    const point *p = in;
    if (!start_point(bytes, field->bytes, !EC_POINT_is_at_infinity(group, p->point)))
        return;
    if (!p->affine)
        REQUIRE(EC_POINT_get_affine_coordinates(group, p->point, x, y, context));
    encode_number(bytes + 1, p->affine ? p->x : x);
    encode_number(bytes + 1 + field->bytes, p->affine ? p->y : y);
}

void bench_padd(void *out, const void *p, const void *q) {
    point *r = out;
    r->affine = false;
    REQUIRE(EC_POINT_add(group, r->point, ((const point *)p)->point, ((const point *)q)->point,
                         context));
}

void bench_pdbl(void *out, const void *p) {
    point *r = out;
    r->affine = false;
    REQUIRE(EC_POINT_dbl(group, r->point, ((const point *)p)->point, context));
}

const BIGNUM *scalar(const uint8_t *k) {
    REQUIRE(BN_bin2bn(k, (int)curve->scalar_bytes, multiplier));
    return multiplier;
}

/* The coordinates are fetched as ECDH fetches them. EC_POINT_make_affine would also test that the
 * result is on the curve. */
void multiply(point *r, const BIGNUM *m, const EC_POINT *p, const BIGNUM *k) {
    REQUIRE(EC_POINT_mul(group, r->point, m, p, k, context));
    r->affine = !EC_POINT_is_at_infinity(group, r->point);
    if (r->affine)
        REQUIRE(EC_POINT_get_affine_coordinates(group, r->point, r->x, r->y, context));
}
