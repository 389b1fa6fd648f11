// Fp or Fp2, and FpDbl or Fp2Dbl for unreduced products.
#include "library.hpp"

const size_t bench_element_size = sizeof(Element);
const size_t bench_wide_size = sizeof(Wide);

static inline Element &out(void *r) {
    return *static_cast<Element *>(r);
}

static inline const Element &in(const void *a, size_t index = 0) {
    return static_cast<const Element *>(a)[index];
}

const char *bench_init(bench_setup *setup) {
    if (const char *reason = start_mcl(setup->field))
        return reason;
    if (!Fp::getOp().fpDbl_add)
        bench_label("unsupported.dot", "mcl has no FpDbl::add for primes of this size");
    mcl::FpDbl::init();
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
    Element::add(out(r), in(a), in(b));
}

void bench_sub(void *r, const void *a, const void *b) {
    Element::sub(out(r), in(a), in(b));
}

void bench_mul(void *r, const void *a, const void *b) {
    Element::mul(out(r), in(a), in(b));
}

void bench_div(void *r, const void *a, const void *b) {
    Element::div(out(r), in(a), in(b));
}

void bench_sqr(void *r, const void *a) {
    Element::sqr(out(r), in(a));
}

void bench_inv(void *r, const void *a) {
    Element::inv(out(r), in(a));
}

void bench_inv_batch(void *r, const void *a, size_t n) {
    mcl::invVec(&out(r), &in(a), n);
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(Element::squareRoot(out(r), in(a)));
}

void bench_imul(void *wide, const void *a, const void *b) {
    Wide::mulPre(*static_cast<Wide *>(wide), in(a), in(b));
}

void bench_reduce(void *r, const void *wide) {
    Wide::mod(out(r), *static_cast<const Wide *>(wide));
}

// FpDbl::add works modulo pR, so the sum stays fit for a Montgomery reduction.
void bench_dot(void *r, const void *a, const void *b, size_t n) {
    Wide sum, product;
    Wide::mulPre(sum, in(a), in(b));
    for (size_t i = 1; i < n; i++) {
        Wide::mulPre(product, in(a, i), in(b, i));
        Wide::add(sum, sum, product);
    }
    Wide::mod(out(r), sum);
}
