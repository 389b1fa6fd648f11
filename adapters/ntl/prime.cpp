// ZZ_p: any prime.
#include <NTL/ZZ_p.h>

using Element = NTL::ZZ_p;
#include "wide.hpp"

static long wide_capacity() {
    return 2 * Element::ModulusSize() + 1;
}

static NTL::ZZ integer(const uint8_t *bytes) {
    uint8_t reversed[MAX_BYTES];
    reverse_bytes(reversed, bytes, field->bytes);
    return NTL::ZZFromBytes(reversed, static_cast<long>(field->bytes));
}

const char *bench_init(bench_setup *setup) {
    start_ntl(setup);
    Element::init(integer(field->modulus.bytes));
    return nullptr;
}

void bench_decode(void *r, const uint8_t *bytes) {
    conv(out(r), integer(bytes));
}

void bench_encode(uint8_t *bytes, const void *a) {
    const long size = static_cast<long>(field->bytes);
    uint8_t reversed[MAX_BYTES];
    REQUIRE(sign(rep(in(a))) >= 0 && NumBytes(rep(in(a))) <= size);
    BytesFromZZ(reversed, rep(in(a)), size);
    reverse_bytes(bytes, reversed, field->bytes);
}

void bench_sqrt(void *r, const void *a) {
    SqrRootMod(out(r).LoopHole(), rep(in(a)), Element::modulus());
}
