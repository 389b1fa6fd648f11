/* What every RELIC route needs. All that is known of a build comes from its relic_conf.h. */
#ifndef RELIC_LIBRARY_H
#define RELIC_LIBRARY_H

#include <adapter.h>

/* RELIC has a bench_init of its own: see library.c. */
#define bench_init relic_bench_init
#include <relic/relic.h>
#undef bench_init

/* Back ends in plain C or on GMP take any modulus. The others have theirs built in. */
#if ARITH == EASY || ARITH == GMP || ARITH == GMP_SEC
#define GENERIC_BACK_END 1
#else
#define GENERIC_BACK_END 0
#endif

/* A build with STRIP keeps only the method that it was configured with. */
#ifdef STRIP
#define HAS_METHOD(option, method) ((option) == (method))
#else
#define HAS_METHOD(option, method) 1
#endif

/* The adapter keeps values in RELIC's fixed-size arrays, which ALLOC=DYNAMIC replaces. */
#if ALLOC == AUTO && defined(WITH_FP)
#define HAS_PRIME_FIELDS
#endif
#if ALLOC == AUTO && defined(WITH_FB)
#define HAS_BINARY_FIELDS
#endif

extern ctx_t *relic;

/* The value of ARITH: "gmp", "X64_ASM_4L" and so on. */
const char *back_end(void);

/* Each route defines this. It is its bench_init, called once the library has started. */
const char *start_route(const bench_setup *setup);

/* The whole of start_route for a build that lacks what a route needs. */
const char *refuse_build(const char *missing);

/* Each sets the field and its labels. They return NULL, or why this build cannot serve it. */
const char *set_prime(const bench_field *field);
const char *set_polynomial(const bench_field *field);

/* Whether the build's field arithmetic is free of branches on operands. */
bool prime_is_constant_time(void);

/* For a regular algorithm: labels it constant-time only if the arithmetic under it is. */
void label_regular(bool arithmetic_is_constant_time);

/* RELIC reports errors through its context, whether or not it was built with CHECK. */
static inline void check_relic(void) {
    if (relic->code != RLC_OK)
        bench_fail("RELIC raised an error");
}

#if ALLOC == AUTO
static inline void read_integer(bn_t r, const uint8_t *bytes, size_t size) {
    bn_make(r, RLC_BN_SIZE);
    bn_read_bin(r, bytes, size);
}
#endif

#endif
