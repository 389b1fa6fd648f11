// zz_pE: extensions of a one-word prime field.
#include <NTL/lzz_pE.h>

using Element = NTL::zz_pE;
#include "wide.hpp"
#include "word.hpp"

static long wide_capacity() {
    return 2 * Element::degree();
}

const char *bench_init(bench_setup *setup) {
    start_ntl(setup);
    if (const char *reason = set_word_prime(field))
        return reason;
    NTL::zz_pX binomial(NTL::INIT_MONO, static_cast<long>(field->degree));
    Element::init(binomial - static_cast<long>(field->constant));
    return nullptr;
}

void bench_decode(void *r, const uint8_t *bytes) {
    const size_t size = field->modulus.size;
    NTL::zz_pX value;
    for (long i = Element::degree() - 1; i >= 0; i--, bytes += size)
        SetCoeff(value, i, static_cast<long>(word_from_bytes(bytes, size)));
    conv(out(r), value);
}

void bench_encode(uint8_t *bytes, const void *a) {
    const size_t size = field->modulus.size;
    REQUIRE(deg(rep(in(a))) < Element::degree());
    for (long i = Element::degree() - 1; i >= 0; i--, bytes += size)
        bytes_from_word(bytes, size, rep(coeff(rep(in(a)), i)));
}
