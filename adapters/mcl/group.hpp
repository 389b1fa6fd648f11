// What the routes to G1 and G2 share: the named curves, and single points as bytes.
#ifndef MCL_GROUP_HPP
#define MCL_GROUP_HPP

#include "library.hpp"

#include <mcl/g2_def.hpp>

using Point = mcl::EcT<Element>;

// Returns whether the curve is one that mcl sets up itself, which it then has done. Only on those
// does it split the scalar.
static inline bool use_named_curve(const bench_field *field, const bench_curve *curve) {
    const int id = field->bits == 256   ? MCL_SECP256K1
                   : field->bits == 254 ? MCL_BN_SNARK1
                   : field->bits == 381 ? MCL_BLS12_381
                                        : -1;
    if (id < 0 || curve->a.hex[strspn(curve->a.hex, "0")] != '\0' ||
        mclBn_init(id, MCLBN_COMPILED_TIME_VAR) != 0 || Fp::getOp().mp != integer(field->modulus))
        return false;
    Element b;
    decode_element(b, curve->b.bytes);
    return Point::b_ == b && mcl::Fr::getOp().mp == integer(curve->order);
}

// Reads a scalar of a named curve, modulo its order.
static inline void decode_scalar(mcl::Fr &r, const uint8_t *k, size_t size) {
    bool ok = false;
    r.setBigEndianMod(&ok, k, size);
    REQUIRE(ok);
}

static inline void decode_affine(Point &r, const uint8_t *x, const uint8_t *y) {
    decode_element(r.x, x);
    decode_element(r.y, y);
    r.z = 1;
}

static inline void decode_point(Point &r, const uint8_t *bytes) {
    if (bytes[0])
        decode_affine(r, bytes + 1, bytes + 1 + element_bytes());
    else
        r.clear();
}

static inline void encode_point(uint8_t *bytes, const Point &p) {
    if (!start_point(bytes, element_bytes(), !p.isZero()))
        return;
    Point affine;
    Point::normalize(affine, p);
    encode_element(bytes + 1, affine.x);
    encode_element(bytes + 1 + element_bytes(), affine.y);
}

#endif
