// What the two routes to G1 share: the named curves, and single points as bytes.
#ifndef MCL_GROUP_HPP
#define MCL_GROUP_HPP

#include "library.hpp"

#include <mcl/g1_def.hpp>

using mcl::G1;

// Returns whether the curve is one that mcl sets up itself, which it then has done. Only on those
// does it use the GLV method.
static inline bool use_named_curve(const bench_field *field, const bench_curve *curve) {
    const int id = field->bits == 256   ? MCL_SECP256K1
                   : field->bits == 254 ? MCL_BN_SNARK1
                   : field->bits == 381 ? MCL_BLS12_381
                                        : -1;
    return id >= 0 && integer(curve->a) == 0 && mclBn_init(id, MCLBN_COMPILED_TIME_VAR) == 0 &&
           Fp::getOp().mp == integer(field->modulus) && G1::b_.getMpz() == integer(curve->b) &&
           mcl::Fr::getOp().mp == integer(curve->order);
}

// Reads a scalar of a named curve, modulo its order.
static inline void decode_scalar(mcl::Fr &r, const uint8_t *k, size_t size) {
    bool ok = false;
    r.setBigEndianMod(&ok, k, size);
    REQUIRE(ok);
}

static inline void decode_affine(G1 &r, const uint8_t *x, const uint8_t *y) {
    decode_element(r.x, x);
    decode_element(r.y, y);
    r.z = 1;
}

static inline void decode_point(G1 &r, const uint8_t *bytes) {
    if (bytes[0])
        decode_affine(r, bytes + 1, bytes + 1 + Fp::getByteSize());
    else
        r.clear();
}

static inline void encode_point(uint8_t *bytes, const G1 &p) {
    if (!start_point(bytes, Fp::getByteSize(), !p.isZero()))
        return;
    G1 affine;
    G1::normalize(affine, p);
    encode_element(bytes + 1, affine.x);
    encode_element(bytes + 1 + Fp::getByteSize(), affine.y);
}

#endif
