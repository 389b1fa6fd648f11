#include "xdh.h"

#include <openssl/core_names.h>
#include <openssl/err.h>

const size_t bench_point_size = sizeof(point);

static const uint8_t zero[SIZE];

void bench_point_encode(uint8_t *bytes, const void *in) {
    const point *p = in;
    if (start_point(bytes, SIZE, memcmp(p->u, zero, SIZE) != 0))
        reverse_bytes(bytes + 1, p->u, SIZE);
}

OSSL_PARAM *private_key_parts(const uint8_t *k, bool compute_public) {
    static uint8_t secret[SIZE], dummy[SIZE];
    static OSSL_PARAM parts[] = {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, dummy, SIZE),
                                 OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, secret, SIZE),
                                 OSSL_PARAM_END};
    reverse_bytes(secret, k, SIZE);
    return &parts[compute_public];
}

void require_exchanged(int status, const point *r) {
    if (status > 0)
        return;
    REQUIRE(memcmp(r->u, zero, SIZE) == 0);
    ERR_clear_error();
}
