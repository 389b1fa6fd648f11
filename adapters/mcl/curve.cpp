// G1 or G2 in Jacobian coordinates: mul, or mulCT with FIXED_WINDOW.
#include "group.hpp"

#include <mcl/window_method.hpp>

const size_t bench_point_size = sizeof(Point);

#ifdef FIXED_WINDOW
static const bool fixed_window = true;
#else
static const bool fixed_window = false;
#endif

static const bench_curve *curve;
static bool has_endomorphism;

static inline Point &out(void *r) {
    return *static_cast<Point *>(r);
}

static inline const Point &in(const void *p) {
    return *static_cast<const Point *>(p);
}

struct Scalar {
    mcl::Unit words[Fp::maxSize + 1];
    size_t count;

    explicit Scalar(const uint8_t *k) : count(mcl::roundUp(curve->scalar_bytes, sizeof *words)) {
        words_from_bytes(words, count, sizeof *words, k, curve->scalar_bytes);
    }
};

#ifndef FIXED_WINDOW
static mcl::fp::WindowMethod<Point> base_table;
#endif

const char *bench_init(bench_setup *setup) {
    curve = setup->curve;
    if (const char *reason = start_mcl(setup->field))
        return reason;
    has_endomorphism = use_named_curve(setup->field, curve);
    if (has_endomorphism) {
        bench_label("subgroup_only", "yes");
    } else {
        REQUIRE(!start_mcl(setup->field));
        Element a, b;
        decode_element(a, curve->a.bytes);
        decode_element(b, curve->b.bytes);
        Point::init(a, b, mcl::ec::Jacobi);
    }
#ifndef FIXED_WINDOW
    const size_t window_bits = 7;
    Point base;
    bool ok = false;
    decode_affine(base, curve->gx.bytes, curve->gy.bytes);
    base_table.init(&ok, base, curve->scalar_bits, window_bits);
    REQUIRE(ok);
#endif
    return nullptr;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    decode_point(out(r), bytes);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    encode_point(bytes, in(p));
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    const Scalar scalar(k);
    if (has_endomorphism) {
        mcl::Fr reduced;
        decode_scalar(reduced, k, curve->scalar_bytes);
        Point::mul(out(r), in(p), reduced, fixed_window);
    } else {
        Point::mulArray(out(r), in(p), scalar.words, scalar.count, false, fixed_window);
    }
    out(r).normalize();
}

#ifndef FIXED_WINDOW
void bench_padd(void *r, const void *p, const void *q) {
    Point::add(out(r), in(p), in(q));
}

void bench_pdbl(void *r, const void *p) {
    Point::dbl(out(r), in(p));
}

void bench_pmul_base(void *r, const uint8_t *k) {
    const Scalar scalar(k);
    base_table.powArray(out(r), scalar.words, scalar.count, false);
    out(r).normalize();
}
#endif
