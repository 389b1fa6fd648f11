/* X25519, alone or in batches that share one inversion. */
#include <lib25519.h>
#include <x25519_points.h>

const char *bench_init(bench_setup *setup) {
    (void)setup;
    bench_label("version", lib25519_version);
    bench_label("options", LANES > 1 ? lib25519_nPbatch_montgomery25519_implementation()
                                     : lib25519_nP_montgomery25519_implementation());
    return NULL;
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    uint8_t scalars[LANES][SIZE];
    decode_scalars(scalars, k);
    if (LANES > 1)
        lib25519_nPbatch_montgomery25519(r, *scalars, p, LANES);
    else
        lib25519_nP_montgomery25519(r, *scalars, p);
}

#if LANES == 1
void bench_pmul_base(void *r, const uint8_t *k) {
    uint8_t scalars[LANES][SIZE];
    decode_scalars(scalars, k);
    lib25519_nG_montgomery25519(r, *scalars);
}
#endif
