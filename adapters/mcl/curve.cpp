// G1 in Jacobian coordinates: mul, or mulCT with FIXED_WINDOW.
#include "library.hpp"

#include <mcl/g1_def.hpp>
#include <mcl/window_method.hpp>

using mcl::G1;

const size_t bench_point_size = sizeof(G1);

#ifdef FIXED_WINDOW
static const bool fixed_window = true;
#else
static const bool fixed_window = false;
#endif

static const bench_curve *curve;
static bool has_endomorphism;

static inline G1 &out(void *r) {
    return *static_cast<G1 *>(r);
}

static inline const G1 &in(const void *p) {
    return *static_cast<const G1 *>(p);
}

struct Scalar {
    mcl::Unit words[Fp::maxSize + 1];
    size_t count;

    explicit Scalar(const uint8_t *k) : count(mcl::roundUp(curve->scalar_bytes, sizeof *words)) {
        words_from_bytes(words, count, sizeof *words, k, curve->scalar_bytes);
    }
};

// mcl uses the GLV method only on curves that it sets up itself. Tries the one of this size.
static bool use_named_curve(const bench_field *field) {
    const int id = field->bits == 256   ? MCL_SECP256K1
                   : field->bits == 254 ? MCL_BN_SNARK1
                   : field->bits == 381 ? MCL_BLS12_381
                                        : -1;
    return id >= 0 && integer(curve->a) == 0 && mclBn_init(id, MCLBN_COMPILED_TIME_VAR) == 0 &&
           Fp::getOp().mp == integer(field->modulus) && G1::b_.getMpz() == integer(curve->b) &&
           mcl::Fr::getOp().mp == integer(curve->order);
}

static void decode_affine(G1 &r, const uint8_t *x, const uint8_t *y) {
    decode_element(r.x, x);
    decode_element(r.y, y);
    r.z = 1;
}

#ifndef FIXED_WINDOW
static mcl::fp::WindowMethod<G1> base_table;
#endif

const char *bench_init(bench_setup *setup) {
    curve = setup->curve;
    if (const char *reason = start_mcl(setup->field))
        return reason;
    has_endomorphism = use_named_curve(setup->field);
    if (has_endomorphism) {
        bench_label("subgroup_only", "yes");
    } else {
        REQUIRE(!start_mcl(setup->field));
        Fp a, b;
        decode_element(a, curve->a.bytes);
        decode_element(b, curve->b.bytes);
        G1::init(a, b, mcl::ec::Jacobi);
    }
#ifndef FIXED_WINDOW
    const size_t window_bits = 7;
    G1 base;
    bool ok = false;
    decode_affine(base, curve->gx.bytes, curve->gy.bytes);
    base_table.init(&ok, base, curve->scalar_bits, window_bits);
    REQUIRE(ok);
#endif
    return nullptr;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    if (bytes[0])
        decode_affine(out(r), bytes + 1, bytes + 1 + Fp::getByteSize());
    else
        out(r).clear();
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    if (!start_point(bytes, Fp::getByteSize(), !in(p).isZero()))
        return;
    G1 affine;
    G1::normalize(affine, in(p));
    encode_element(bytes + 1, affine.x);
    encode_element(bytes + 1 + Fp::getByteSize(), affine.y);
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    const Scalar scalar(k);
    if (has_endomorphism) {
        mcl::Fr reduced;
        bool ok = false;
        reduced.setBigEndianMod(&ok, k, curve->scalar_bytes);
        REQUIRE(ok);
        G1::mul(out(r), in(p), reduced, fixed_window);
    } else {
        G1::mulArray(out(r), in(p), scalar.words, scalar.count, false, fixed_window);
    }
    out(r).normalize();
}

#ifndef FIXED_WINDOW
void bench_padd(void *r, const void *p, const void *q) {
    G1::add(out(r), in(p), in(q));
}

void bench_pdbl(void *r, const void *p) {
    G1::dbl(out(r), in(p));
}

void bench_pmul_base(void *r, const uint8_t *k) {
    const Scalar scalar(k);
    base_table.powArray(out(r), scalar.words, scalar.count, false);
    out(r).normalize();
}
#endif
