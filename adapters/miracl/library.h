/* What every MIRACL route needs. All that is known of a build comes from its mirdef.h. */
#ifndef MIRACL_LIBRARY_H
#define MIRACL_LIBRARY_H

#include <adapter.h>
#include <miracl.h>

#if defined(MR_GENERIC_MT) || defined(MR_STATIC) || defined(MR_FP) || defined(MR_NOFULLWIDTH)
#error "the adapter needs a MIRACL without MR_GENERIC_MT, MR_STATIC, MR_FP and MR_NOFULLWIDTH"
#endif

extern const bench_field *field;
extern miracl *instance;

/* The number of MIRACL's words that hold this many bits. */
static inline int words_for(size_t bits) {
    return (int)((bits + MIRACL - 1) / MIRACL);
}

/* Starts the library with numbers that can hold a product, and sets the options label. */
void start_miracl(const bench_setup *setup);

/* Each sets the field. They return NULL, or why this build must not be used for it. */
const char *set_prime(void);
const char *set_polynomial(void);

/* z^m + z^a + z^b + z^c + 1 after set_polynomial, with b = c = 0 for a trinomial. */
extern struct basis {
    int m, a, b, c;
} basis;

void read_number(big r, const uint8_t *bytes, size_t size);
big number_from(const bench_number *number);
void encode_number(uint8_t *bytes, big a);

/* A number of the field's full length, the same for the same seed, for trying out a build. */
big probe_operand(unsigned seed);

/* An element or a wide value is a pointer to MIRACL's number. */
static inline big number(const void *element) {
    return *(const big *)element;
}

/* After an error MIRACL's routines return at once, so this must come before any result is used. */
static inline void check_miracl(void) {
    if (instance->ERNUM != 0)
        bench_fail("MIRACL raised an error");
}

#endif
