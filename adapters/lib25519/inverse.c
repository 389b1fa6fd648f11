/* Inversion modulo 2^255 - 19, the one field operation that the library exports. */
#include <adapter.h>
#include <lib25519.h>

enum { SIZE = lib25519_pow_inv25519_BYTES };

const size_t bench_element_size = SIZE;

const char *bench_init(bench_setup *setup) {
    (void)setup;
    bench_label("version", lib25519_version);
    bench_label("options", lib25519_pow_inv25519_implementation());
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    reverse_bytes(r, bytes, SIZE);
}

void bench_encode(uint8_t *bytes, const void *a) {
    reverse_bytes(bytes, a, SIZE);
}

void bench_inv(void *r, const void *a) {
    lib25519_pow_inv25519(r, a);
}
