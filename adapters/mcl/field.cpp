// Fp, and FpDbl for unreduced products.
#include "library.hpp"

#include <mcl/fp_tower.hpp>

using mcl::FpDbl;

const size_t bench_element_size = sizeof(Fp);
const size_t bench_wide_size = sizeof(FpDbl);

static inline Fp &out(void *r) {
    return *static_cast<Fp *>(r);
}

static inline const Fp &in(const void *a, size_t index = 0) {
    return static_cast<const Fp *>(a)[index];
}

const char *bench_init(bench_setup *setup) {
    if (const char *reason = start_mcl(setup->field))
        return reason;
    if (!Fp::getOp().fpDbl_add)
        bench_label("unsupported.dot", "mcl has no FpDbl::add for primes of this size");
    FpDbl::init();
    if (Fp::getOp().primeMode == mcl::fp::PM_NIST_P192)
        bench_label("constant_time", "no"); // its reduction branches on a rare carry
    return nullptr;
}

void bench_decode(void *r, const uint8_t *bytes) {
    decode_element(out(r), bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    encode_element(bytes, in(a));
}

void bench_add(void *r, const void *a, const void *b) {
    Fp::add(out(r), in(a), in(b));
}

void bench_sub(void *r, const void *a, const void *b) {
    Fp::sub(out(r), in(a), in(b));
}

void bench_mul(void *r, const void *a, const void *b) {
    Fp::mul(out(r), in(a), in(b));
}

void bench_div(void *r, const void *a, const void *b) {
    Fp::div(out(r), in(a), in(b));
}

void bench_sqr(void *r, const void *a) {
    Fp::sqr(out(r), in(a));
}

void bench_inv(void *r, const void *a) {
    Fp::inv(out(r), in(a));
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(Fp::squareRoot(out(r), in(a)));
}

void bench_imul(void *wide, const void *a, const void *b) {
    FpDbl::mulPre(*static_cast<FpDbl *>(wide), in(a), in(b));
}

void bench_reduce(void *r, const void *wide) {
    FpDbl::mod(out(r), *static_cast<const FpDbl *>(wide));
}

// FpDbl::add works modulo pR, so the sum stays fit for a Montgomery reduction.
void bench_dot(void *r, const void *a, const void *b, size_t n) {
    FpDbl sum, product;
    FpDbl::mulPre(sum, in(a), in(b));
    for (size_t i = 1; i < n; i++) {
        FpDbl::mulPre(product, in(a, i), in(b, i));
        FpDbl::add(sum, sum, product);
    }
    FpDbl::mod(out(r), sum);
}
