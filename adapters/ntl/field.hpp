// The operations that NTL spells alike for all its fields. Define the type `Element` first.
#ifndef NTL_FIELD_HPP
#define NTL_FIELD_HPP

#include <new>

#include "library.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): each worker includes this file once
const size_t bench_element_size = sizeof(Element);

static const bench_field *field;

static inline Element &out(void *r) {
    return *static_cast<Element *>(r);
}

static inline const Element &in(const void *a, size_t index = 0) {
    return static_cast<const Element *>(a)[index];
}

static void start_ntl(const bench_setup *setup) {
    field = setup->field;
    start_library();
}

void bench_add(void *r, const void *a, const void *b) {
    add(out(r), in(a), in(b));
}

void bench_sub(void *r, const void *a, const void *b) {
    sub(out(r), in(a), in(b));
}

void bench_mul(void *r, const void *a, const void *b) {
    mul(out(r), in(a), in(b));
}

void bench_div(void *r, const void *a, const void *b) {
    div(out(r), in(a), in(b));
}

void bench_sqr(void *r, const void *a) {
    sqr(out(r), in(a));
}

void bench_inv(void *r, const void *a) {
    inv(out(r), in(a));
}
// NOLINTEND(misc-definitions-in-headers)

#endif
