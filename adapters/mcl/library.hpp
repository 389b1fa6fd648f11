// What mcl's field and curve routes share. With OVER_FP2 their field is Fp2, and else Fp.
#ifndef MCL_LIBRARY_HPP
#define MCL_LIBRARY_HPP

#include <mcl_sizes.h> // written by read_sizes.sh

#include <adapter.h>
#include <mcl/bn.h>
#include <mcl/fp_def.hpp>
#include <mcl/fp_tower.hpp>

using mcl::Fp;

#ifdef OVER_FP2
using Element = mcl::Fp2;
using Wide = mcl::Fp2Dbl;
#else
using Element = Fp;
using Wide = mcl::FpDbl;
#endif

static inline size_t element_bytes() {
    return Fp::getByteSize() * (sizeof(Element) / sizeof(Fp));
}

static inline mpz_class integer(const bench_number &number) {
    mpz_class value;
    bool ok = false;
    mcl::gmp::setStr(&ok, value, number.hex, 16);
    REQUIRE(ok);
    return value;
}

// Sets the labels and Fp's modulus. Returns NULL, or the reason why it cannot.
static inline const char *start_mcl(const bench_field *field) {
    static char reason[80];
    const int version = mclBn_getVersion(); // 0xABC stands for A.BC
    label_format("version", "%x.%02x", version >> 8, version & 0xff);
    label_format("options", "MCL_FP_BIT=%d, MCL_FR_BIT=%d", MCL_FP_BIT, MCL_FR_BIT);
    if (version != mcl::version)
        return "mcl's headers and its library are of different versions";

    bool ok = field->bits <= MCL_FP_BIT;
#ifdef OVER_FP2
    if (integer(field->non_residue) + 1 != integer(field->modulus))
        return "mcl's generated code for Fp2 needs z^2 = -1";
    // Fp2 gets generated code only once a tower above it is named, here by xi = 1 + z.
    if (ok)
        Fp::init(&ok, integer(field->modulus), 1, 1);
    if (ok)
        Element::init(&ok);
#else
    if (ok)
        Fp::init(&ok, integer(field->modulus));
#endif
    if (ok)
        return nullptr;
    (void)snprintf(reason, sizeof reason, "this build of mcl takes primes of 65 to %d bits",
                   MCL_FP_BIT);
    return reason;
}

static inline void decode_element(Fp &r, const uint8_t *bytes) {
    const size_t size = Fp::getByteSize();
    REQUIRE(r.deserialize(bytes, size, mcl::IoSerialize | mcl::IoBigEndian) == size);
}

static inline void encode_element(uint8_t *bytes, const Fp &a) {
    mcl::fp::Block plain;
    a.getBlock(plain);
    bytes_from_words(bytes, Fp::getByteSize(), plain.p, plain.n, sizeof *plain.p);
}

static inline void decode_element(mcl::Fp2 &r, const uint8_t *bytes) {
    decode_element(r.b, bytes);
    decode_element(r.a, bytes + Fp::getByteSize());
}

static inline void encode_element(uint8_t *bytes, const mcl::Fp2 &a) {
    encode_element(bytes, a.b);
    encode_element(bytes + Fp::getByteSize(), a.a);
}

#endif
