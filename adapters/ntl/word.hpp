// The one-word prime under zz_p and zz_pE.
#ifndef NTL_WORD_HPP
#define NTL_WORD_HPP

#include <NTL/lzz_p.h>
#include <adapter.h>

// Sets zz_p's modulus. Returns NULL, or the reason why it cannot.
static inline const char *set_word_prime(const bench_field *field) {
    static char reason[64];
    if (field->bits > NTL_SP_NBITS) {
        (void)snprintf(reason, sizeof reason, "zz_p takes primes of up to %d bits", NTL_SP_NBITS);
        return reason;
    }
    NTL::zz_p::init(static_cast<long>(word_from_bytes(field->modulus.bytes, field->modulus.size)));
    return nullptr;
}

#endif
