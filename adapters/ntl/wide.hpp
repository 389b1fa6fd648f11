// Unreduced products, for the fields whose elements wrap an integer or a polynomial.
#ifndef NTL_WIDE_HPP
#define NTL_WIDE_HPP

#include "field.hpp"

using Wide = Element::rep_type;

// The room for a product, in the unit that Wide's constructor takes.
static long wide_capacity();

// NOLINTBEGIN(misc-definitions-in-headers): each worker includes this file once
const size_t bench_wide_size = sizeof(Wide);

void bench_construct(void *element) {
    new (element) Element(NTL::INIT_ALLOC);
}

void bench_wide_construct(void *wide) {
    new (wide) Wide(NTL::INIT_SIZE, wide_capacity());
}

void bench_imul(void *wide, const void *a, const void *b) {
    mul(*static_cast<Wide *>(wide), rep(in(a)), rep(in(b)));
}

void bench_reduce(void *r, const void *wide) {
    conv(out(r), *static_cast<const Wide *>(wide));
}

// The same calls as NTL's InnerProduct, which would need the operands copied into vectors.
void bench_dot(void *r, const void *a, const void *b, size_t n) {
    static Wide sum, product;
    mul(sum, rep(in(a)), rep(in(b)));
    for (size_t i = 1; i < n; i++) {
        mul(product, rep(in(a, i)), rep(in(b, i)));
        add(sum, sum, product);
    }
    conv(out(r), sum);
}
// NOLINTEND(misc-definitions-in-headers)

#endif
