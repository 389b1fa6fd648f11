#include "library.h"

#include <openssl/crypto.h>

const bench_field *field;
BIGNUM *modulus;
BN_CTX *context;

void start_openssl(const bench_setup *setup) {
    bench_label("version", OpenSSL_version(OPENSSL_FULL_VERSION_STRING));
    field = setup->field;
    modulus = number_from(&field->modulus);
    context = BN_CTX_new();
    REQUIRE(context);
}

BIGNUM *new_number(size_t bits) {
    BIGNUM *number = BN_new();
    REQUIRE(number && BN_set_bit(number, (int)bits + BN_BITS2));
    BN_zero(number);
    return number;
}

BIGNUM *number_from(const bench_number *number) {
    BIGNUM *value = BN_bin2bn(number->bytes, (int)number->size, NULL);
    REQUIRE(value);
    return value;
}

void decode_number(BIGNUM *r, const uint8_t *bytes) {
    REQUIRE(BN_bin2bn(bytes, (int)field->bytes, r));
}

void encode_number(uint8_t *bytes, const BIGNUM *a) {
    REQUIRE(!BN_is_negative(a) && BN_bn2binpad(a, bytes, (int)field->bytes) >= 0);
}
