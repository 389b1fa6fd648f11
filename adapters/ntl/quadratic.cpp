// ZZ_pE: quadratic extensions of any prime.
#include <NTL/ZZ_pE.h>

using Element = NTL::ZZ_pE;
#include "wide.hpp"

static long wide_capacity() {
    return 2 * Element::degree();
}

static NTL::ZZ integer(const uint8_t *bytes) {
    uint8_t reversed[MAX_BYTES];
    reverse_bytes(reversed, bytes, field->modulus.size);
    return NTL::ZZFromBytes(reversed, static_cast<long>(field->modulus.size));
}

static NTL::ZZ_p coefficient(const uint8_t *bytes) {
    return NTL::conv<NTL::ZZ_p>(integer(bytes));
}

const char *bench_init(bench_setup *setup) {
    start_ntl(setup);
    NTL::ZZ_p::init(integer(field->modulus.bytes));
    Element::init(NTL::ZZ_pX(NTL::INIT_MONO, 2) - coefficient(field->non_residue.bytes));
    return nullptr;
}

void bench_decode(void *r, const uint8_t *bytes) {
    NTL::ZZ_pX value;
    SetCoeff(value, 1, coefficient(bytes));
    SetCoeff(value, 0, coefficient(bytes + field->modulus.size));
    conv(out(r), value);
}

void bench_encode(uint8_t *bytes, const void *a) {
    const long size = static_cast<long>(field->modulus.size);
    uint8_t reversed[MAX_BYTES];
    REQUIRE(deg(rep(in(a))) < 2);
    for (long i = 0; i < 2; i++) {
        const NTL::ZZ &number = rep(coeff(rep(in(a)), i));
        REQUIRE(sign(number) >= 0 && NumBytes(number) <= size);
        BytesFromZZ(reversed + i * size, number, size);
    }
    reverse_bytes(bytes, reversed, field->bytes);
}
