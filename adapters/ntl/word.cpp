// zz_p: primes of one word.
#include <NTL/lzz_p.h>

using Element = NTL::zz_p;
#include "field.hpp"
#include "word.hpp"

const char *bench_init(bench_setup *setup) {
    start_ntl(setup);
    return set_word_prime(field);
}

void bench_decode(void *r, const uint8_t *bytes) {
    out(r) = static_cast<long>(word_from_bytes(bytes, field->bytes));
}

void bench_encode(uint8_t *bytes, const void *a) {
    bytes_from_word(bytes, field->bytes, rep(in(a)));
}

// Like NTL's InnerProduct for this type, it reduces every product.
void bench_dot(void *r, const void *a, const void *b, size_t n) {
    Element sum = in(a)*in(b);
    for (size_t i = 1; i < n; i++)
        sum += in(a, i) * in(b, i);
    out(r) = sum;
}
