/* nmod: primes of one word, with a precomputed reciprocal. */
#include "library.h"

#include <flint/nmod.h>
#include <flint/nmod_vec.h>
#include <flint/ulong_extras.h>

const size_t bench_element_size = sizeof(ulong);

static size_t element_bytes;
static nmod_t ring;

/* How a dot product of each length accumulates. */
#if __FLINT_RELEASE >= 30200
static dot_params_t dot_plans[BENCH_DOT_MAX + 1];
#define plan_dot _nmod_vec_dot_params
#else
static int dot_plans[BENCH_DOT_MAX + 1];
#define plan_dot _nmod_vec_dot_bound_limbs
#endif

static inline ulong in(const void *a) {
    return *(const ulong *)a;
}

const char *bench_init(bench_setup *setup) {
    start_flint();
    if (setup->field->bits > FLINT_BITS)
        return "nmod takes primes of one word";
    element_bytes = setup->field->bytes;
    nmod_init(&ring, word_from_bytes(setup->field->modulus.bytes, element_bytes));
    for (slong n = 1; n <= BENCH_DOT_MAX; n++)
        dot_plans[n] = plan_dot(n, ring);
    return NULL;
}

void bench_decode(void *r, const uint8_t *bytes) {
    *(ulong *)r = word_from_bytes(bytes, element_bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    bytes_from_word(bytes, element_bytes, in(a));
}

void bench_add(void *r, const void *a, const void *b) {
    *(ulong *)r = nmod_add(in(a), in(b), ring);
}

void bench_sub(void *r, const void *a, const void *b) {
    *(ulong *)r = nmod_sub(in(a), in(b), ring);
}

void bench_mul(void *r, const void *a, const void *b) {
    *(ulong *)r = nmod_mul(in(a), in(b), ring);
}

void bench_div(void *r, const void *a, const void *b) {
    *(ulong *)r = nmod_div(in(a), in(b), ring);
}

void bench_sqr(void *r, const void *a) {
    *(ulong *)r = nmod_mul(in(a), in(a), ring);
}

void bench_inv(void *r, const void *a) {
    *(ulong *)r = nmod_inv(in(a), ring);
}

void bench_sqrt(void *r, const void *a) {
    ulong root = n_sqrtmod(in(a), ring.n);
    REQUIRE(root != 0 || in(a) == 0);
    *(ulong *)r = root;
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    *(ulong *)r = _nmod_vec_dot(a, b, (slong)n, ring, dot_plans[n]);
}
