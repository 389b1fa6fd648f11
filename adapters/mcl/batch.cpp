// G1::mulEach, which multiplies each of many points by its own scalar.
#include "group.hpp"

#include <algorithm>

// The IFMA code takes 16 points at a time, and shares work among four such blocks.
constexpr size_t LANES = 64;

const size_t bench_lanes = LANES;
using mcl::G1;

const size_t bench_point_size = LANES * sizeof(G1);

static const bench_curve *curve;

static bool has_ifma() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512ifma");
#else
    return false;
#endif
}

const char *bench_init(bench_setup *setup) {
    curve = setup->curve;
    if (const char *reason = start_mcl(setup->field))
        return reason;
    if (!use_named_curve(setup->field, curve))
        return "this build of mcl cannot set the curve up";
    // That code steps through the points and scalars as if they had the default sizes.
    if (has_ifma() && (MCL_FP_BIT != 384 || MCL_FR_BIT != 256))
        return "mcl's IFMA code needs a build with MCL_FP_BIT=384 and MCL_FR_BIT=256";
    if (!has_ifma())
        bench_label("note", "without AVX-512 IFMA, mulEach multiplies one point at a time");
    return nullptr;
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    for (size_t i = 0; i < LANES; i++)
        decode_point(static_cast<G1 *>(r)[i], bytes + i * curve->point_bytes);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    for (size_t i = 0; i < LANES; i++)
        encode_point(bytes + i * curve->point_bytes, static_cast<const G1 *>(p)[i]);
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    G1 *points = static_cast<G1 *>(r);
    mcl::Fr scalars[LANES];
    for (size_t i = 0; i < LANES; i++)
        decode_scalar(scalars[i], k + i * curve->scalar_bytes, curve->scalar_bytes);
    std::copy_n(static_cast<const G1 *>(p), LANES, points);
    G1::mulEach(points, scalars, LANES);
    G1::normalizeVec(points, points, LANES);
}
