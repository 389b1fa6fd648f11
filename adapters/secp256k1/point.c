#include "point.h"

#include <loaded.h>

const size_t bench_point_size = sizeof(point);

secp256k1_context *context;

/* Neither the library nor its header has a version, but the pkg-config file beside it does. */
static void label_version(void) {
    char folder[PATH_MAX], path[PATH_MAX + 32], line[256], version[32] = "unknown";
    const char *file = loaded_library(folder, (const void *)secp256k1_context_create);
    if (!file)
        return;
    (void)snprintf(path, sizeof path, "%s/pkgconfig/libsecp256k1.pc", folder);
    FILE *description = fopen(path, "r");
    if (description) {
        while (fgets(line, sizeof line, description))
            (void)sscanf(line, "Version: %31s", version);
        (void)fclose(description);
    }
    label_format("version", "%s (%s)", version, file);
}

const char *bench_init(bench_setup *setup) {
    (void)setup;
    label_version();
    /* Releases before 0.2 build their tables only when given these flags. */
    /* NOLINTNEXTLINE(misc-redundant-expression): the library's two flags share a bit */
    context = secp256k1_context_create(SECP256K1_CONTEXT_SIGN | SECP256K1_CONTEXT_VERIFY);
    REQUIRE(context);
    return NULL;
}

void bench_point_decode(void *out, const uint8_t *bytes) {
    point *r = out;
    uint8_t serial[1 + 2 * SIZE] = {SECP256K1_TAG_PUBKEY_UNCOMPRESSED};
    memcpy(serial + 1, bytes + 1, sizeof serial - 1);
    r->in_bytes = false;
    REQUIRE(secp256k1_ec_pubkey_parse(context, &r->key, serial, sizeof serial));
}

void bench_point_encode(uint8_t *bytes, const void *in) {
    const point *p = in;
    size_t size = 1 + 2 * SIZE;
    if (p->in_bytes)
        memcpy(bytes + 1, p->xy, sizeof p->xy);
    else
        REQUIRE(secp256k1_ec_pubkey_serialize(context, bytes, &size, &p->key,
                                              SECP256K1_EC_UNCOMPRESSED));
    bytes[0] = 1;
}
