// GF2E: any binary field.
#include <NTL/GF2E.h>

using Element = NTL::GF2E;
#include "wide.hpp"

static long wide_capacity() {
    return 2 * Element::WordLength() * NTL_BITS_PER_LONG;
}

static NTL::GF2X polynomial(const uint8_t *bytes, size_t size) {
    uint8_t reversed[MAX_BYTES];
    reverse_bytes(reversed, bytes, size);
    return NTL::GF2XFromBytes(reversed, static_cast<long>(size));
}

const char *bench_init(bench_setup *setup) {
    start_ntl(setup);
#if defined(NTL_HAVE_PCLMUL) || !(defined(__x86_64__) || defined(__i386__))
#elif defined(NTL_GF2X_LIB)
    bench_label("note", "NTL built without PCLMUL, on gf2x");
#else
    bench_label("note", "NTL built without PCLMUL");
#endif
    Element::init(polynomial(field->modulus.bytes, field->modulus.size));
    return nullptr;
}

void bench_decode(void *r, const uint8_t *bytes) {
    conv(out(r), polynomial(bytes, field->bytes));
}

void bench_encode(uint8_t *bytes, const void *a) {
    const NTL::WordVector &words = rep(in(a)).xrep;
    bytes_from_words(bytes, field->bytes, words.elts(), words.length(), sizeof words[0]);
}
