/* The timing loops and the table of the implementation's symbols.
 *
 * Every reference here is a strong one, so the linker takes it from an archive too, and every call
 * in a loop is a direct one. */
#include "offer.h"

/* Only code labelled `inline` shares this file, and so only there is anything to flatten. */
#define LOOP static __attribute__((flatten, aligned(64))) void

/* Independent operations. The inner loop is three additions and the call. */
#define THROUGHPUT(name)                                                                           \
    LOOP name##_throughput(const loop *given) {                                                    \
        const loop l = *given;                                                                     \
        for (size_t at = l.start, left = l.count; left > 0;) {                                     \
            size_t slot = at % RING, run = RING - slot < left ? RING - slot : left;                \
            uint8_t *r = l.out + slot * l.out_stride, *end = r + run * l.out_stride;               \
            const uint8_t *a = l.a + at * l.a_stride, *b = l.b + at * l.b_stride;                  \
            for (; r != end; r += l.out_stride, a += l.a_stride, b += l.b_stride)                  \
                CALL_##name(r, a, b);                                                              \
            __asm__ volatile("" ::                                                                 \
                                 : "memory"); /* inlined work may not be dropped as overwritten */ \
            left -= run;                                                                           \
            at = at + run == l.size ? 0 : at + run;                                                \
        }                                                                                          \
    }

/* A dependent chain between the first two outputs, in both operand orders since the order alone
 * moves some code by a quarter. The start and the count are even. */
#define LATENCY(name, second)                                                                      \
    LOOP name##_latency(const loop *given) {                                                       \
        const loop l = *given;                                                                     \
        uint8_t *u = l.out, *v = l.out + l.out_stride;                                             \
        for (size_t at = l.start, left = l.count; left > 0; at = 0) {                              \
            size_t run = l.size - at < left ? l.size - at : left;                                  \
            const uint8_t *y = l.b + at * l.b_stride;                                              \
            for (left -= run; run > 0; run -= 2, y += 2 * l.b_stride) {                            \
                CALL_##name(v, u, y);                                                              \
                second(name, u, v, y + l.b_stride);                                                \
            }                                                                                      \
        }                                                                                          \
    }
#define SWAPPED(name, r, x, y) CALL_##name(r, y, x)
#define STRAIGHT(name, r, x, y) CALL_##name(r, x, y)

#define UNCHAINED(name)                                                                            \
    static void name##_once(void *r, const void *a, const void *b) {                               \
        (void)a, (void)b;                                                                          \
        CALL_##name(r, a, b);                                                                      \
    }                                                                                              \
    THROUGHPUT(name)
#define CHAINED(name, second) UNCHAINED(name) LATENCY(name, second)

#define CALL_floor(r, a, b) empty_call(r, a, b)
#define CALL_add(r, a, b) bench_add(r, a, b)
#define CALL_sub(r, a, b) bench_sub(r, a, b)
#define CALL_mul(r, a, b) bench_mul(r, a, b)
#define CALL_sqr(r, a, b) bench_sqr(r, a)
#define CALL_inv(r, a, b) bench_inv(r, a)
#define CALL_div(r, a, b) bench_div(r, a, b)
#define CALL_sqrt(r, a, b) bench_sqrt(r, a)
#define CALL_imul(r, a, b) bench_imul(r, a, b)
#define CALL_reduce(r, a, b) bench_reduce(r, a)
#define CALL_dot(r, a, b) bench_dot(r, a, b, BENCH_DOT_TIMED)
#define CALL_padd(r, a, b) bench_padd(r, a, b)
#define CALL_pdbl(r, a, b) bench_pdbl(r, a)
#define CALL_pmul(r, a, b) bench_pmul(r, a, b)
#define CALL_pmul_base(r, a, b) bench_pmul_base(r, b)

UNCHAINED(floor)
#ifdef HAS_add
CHAINED(add, SWAPPED)
#endif
#ifdef HAS_sub
CHAINED(sub, SWAPPED)
#endif
#ifdef HAS_mul
CHAINED(mul, SWAPPED)
#endif
#ifdef HAS_sqr
CHAINED(sqr, STRAIGHT)
#endif
#ifdef HAS_inv
UNCHAINED(inv)
#endif
#ifdef HAS_div
UNCHAINED(div)
#endif
#ifdef HAS_sqrt
UNCHAINED(sqrt)
#endif
#ifdef HAS_imul
UNCHAINED(imul)
#endif
#ifdef HAS_reduce
UNCHAINED(reduce)
#endif
#ifdef HAS_dot
UNCHAINED(dot)
#endif
#ifdef HAS_padd
CHAINED(padd, SWAPPED)
#endif
#ifdef HAS_pdbl
CHAINED(pdbl, STRAIGHT)
#endif
#ifdef HAS_pmul
UNCHAINED(pmul)
#endif
#ifdef HAS_pmul_base
UNCHAINED(pmul_base)
#endif

#define CALLS(name) name##_once, name##_throughput

const operation offered_operations[] = {
#ifdef HAS_add
    {"add", false, VALUE, VALUE, VALUE, CALLS(add), add_latency},
#endif
#ifdef HAS_sub
    {"sub", false, VALUE, VALUE, VALUE, CALLS(sub), sub_latency},
#endif
#ifdef HAS_mul
    {"mul", false, VALUE, VALUE, VALUE, CALLS(mul), mul_latency},
#endif
#ifdef HAS_sqr
    {"sqr", false, VALUE, VALUE, NOTHING, CALLS(sqr), sqr_latency},
#endif
#ifdef HAS_inv
    {"inv", false, VALUE, VALUE, NOTHING, CALLS(inv), NULL},
#endif
#ifdef HAS_div
    {"div", false, VALUE, VALUE, VALUE, CALLS(div), NULL},
#endif
#ifdef HAS_sqrt
    {"sqrt", false, VALUE, VALUE, NOTHING, CALLS(sqrt), NULL},
#endif
#ifdef HAS_imul
    {"imul", false, WIDE, VALUE, VALUE, CALLS(imul), NULL},
#endif
#ifdef HAS_reduce
    {"reduce", false, VALUE, WIDE, NOTHING, CALLS(reduce), NULL},
#endif
#ifdef HAS_dot
    {"dot", false, VALUE, VALUE, VALUE, CALLS(dot), NULL},
#endif
#ifdef HAS_padd
    {"padd", true, VALUE, VALUE, VALUE, CALLS(padd), padd_latency},
#endif
#ifdef HAS_pdbl
    {"pdbl", true, VALUE, VALUE, NOTHING, CALLS(pdbl), pdbl_latency},
#endif
#ifdef HAS_pmul
    {"pmul", true, VALUE, VALUE, SCALAR, CALLS(pmul), NULL},
#endif
#ifdef HAS_pmul_base
    {"pmul-base", true, VALUE, NOTHING, SCALAR, CALLS(pmul_base), NULL},
#endif
    {"floor", false, VALUE, VALUE, VALUE, CALLS(floor), NULL},
    {0},
};

const hooks offered_hooks = {
#ifdef HAS_init
    .init = bench_init,
#endif
#ifdef HAS_labels
    .labels = bench_labels,
#endif
#ifdef HAS_lanes
    .lanes = &bench_lanes,
#endif
#ifdef HAS_element_size
    .element.size = &bench_element_size,
#endif
#ifdef HAS_construct
    .element.construct = bench_construct,
#endif
#ifdef HAS_decode
    .element.decode = bench_decode,
#endif
#ifdef HAS_encode
    .element.encode = bench_encode,
#endif
#ifdef HAS_wide_size
    .wide.size = &bench_wide_size,
#endif
#ifdef HAS_wide_construct
    .wide.construct = bench_wide_construct,
#endif
#ifdef HAS_point_size
    .point.size = &bench_point_size,
#endif
#ifdef HAS_point_construct
    .point.construct = bench_point_construct,
#endif
#ifdef HAS_point_decode
    .point.decode = bench_point_decode,
#endif
#ifdef HAS_point_encode
    .point.encode = bench_point_encode,
#endif
#ifdef HAS_dot
    .dot = bench_dot,
#endif
};
