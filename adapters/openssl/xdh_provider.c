/* The exchange through the default provider's own functions, which EVP would call. That saves EVP's
 * look-ups, and one exchange context serves every key. */
#include "xdh.h"

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/provider.h>

static void *provider_context, *exchange;
static OSSL_FUNC_keymgmt_new_fn *key_new;
static OSSL_FUNC_keymgmt_free_fn *key_free;
static OSSL_FUNC_keymgmt_import_fn *key_import;
static OSSL_FUNC_keyexch_init_fn *exchange_init;
static OSSL_FUNC_keyexch_set_peer_fn *exchange_set_peer;
static OSSL_FUNC_keyexch_derive_fn *exchange_derive;

/* An algorithm's names are separated by colons, the usual one first. */
static bool is_wanted(const char *names) {
    return strcspn(names, ":") == strlen(ALGORITHM) &&
           strncmp(names, ALGORITHM, strlen(ALGORITHM)) == 0;
}

static const OSSL_DISPATCH *entry(const OSSL_PROVIDER *provider, int operation, int function) {
    int no_store = 0;
    const OSSL_ALGORITHM *algorithm = OSSL_PROVIDER_query_operation(provider, operation, &no_store);
    for (; algorithm && algorithm->algorithm_names; algorithm++) {
        if (!is_wanted(algorithm->algorithm_names))
            continue;
        for (const OSSL_DISPATCH *found = algorithm->implementation; found->function_id; found++)
            if (found->function_id == function)
                return found;
    }
    bench_fail("the default provider has no " ALGORITHM);
}

const char *bench_init(bench_setup *setup) {
    start_openssl(setup);
    const OSSL_PROVIDER *provider = OSSL_PROVIDER_load(NULL, "default");
    REQUIRE(provider);
    provider_context = OSSL_PROVIDER_get0_provider_ctx(provider);

#define KEYS(name, id) OSSL_FUNC_keymgmt_##name(entry(provider, OSSL_OP_KEYMGMT, id))
#define EXCHANGE(name, id) OSSL_FUNC_keyexch_##name(entry(provider, OSSL_OP_KEYEXCH, id))
    key_new = KEYS(new, OSSL_FUNC_KEYMGMT_NEW);
    key_free = KEYS(free, OSSL_FUNC_KEYMGMT_FREE);
    key_import = KEYS(import, OSSL_FUNC_KEYMGMT_IMPORT);
    exchange_init = EXCHANGE(init, OSSL_FUNC_KEYEXCH_INIT);
    exchange_set_peer = EXCHANGE(set_peer, OSSL_FUNC_KEYEXCH_SET_PEER);
    exchange_derive = EXCHANGE(derive, OSSL_FUNC_KEYEXCH_DERIVE);
    exchange = EXCHANGE(newctx, OSSL_FUNC_KEYEXCH_NEWCTX)(provider_context);
    REQUIRE(exchange);
    return NULL;
}

static void *imported(int selection, const OSSL_PARAM *parts) {
    void *key = key_new(provider_context);
    REQUIRE(key && key_import(key, selection, parts));
    return key;
}

void bench_point_decode(void *out, const uint8_t *bytes) {
    point *r = out;
    const OSSL_PARAM parts[] = {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, r->u, SIZE),
                                OSSL_PARAM_END};
    reverse_bytes(r->u, bytes + 1, SIZE);
    key_free(r->key);
    r->key = imported(OSSL_KEYMGMT_SELECT_PUBLIC_KEY, parts);
}

void bench_pmul(void *out, const void *p, const uint8_t *k) {
    point *r = out;
    size_t size = 0;
    void *key = imported(OSSL_KEYMGMT_SELECT_KEYPAIR, private_key_parts(k, false));
    REQUIRE(exchange_init(exchange, key, NULL));
    REQUIRE(exchange_set_peer(exchange, ((const point *)p)->key));
    r->u[0] = 1;
    require_exchanged(exchange_derive(exchange, r->u, &size, SIZE), r);
    key_free(key);
}
