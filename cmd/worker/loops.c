/* Defines the timing loops and the table of the implementation's symbols.
 *
 * Every reference here is a strong one, so the linker takes it from an archive too, and every call
 * in a loop is a direct one. */
#include "loops.h"

/* Only code labelled `inline` shares this file, and so only there is anything to flatten. */
#define LOOP static __attribute__((flatten, aligned(64))) void

/* This loop runs independent operations. The inner loop is three additions and the call. */
#define THROUGHPUT(name)                                                                           \
    LOOP name##_throughput(const loop *given) {                                                    \
        const loop l = *given;                                                                     \
        for (size_t at = l.start, left = l.count; left > 0;) {                                     \
            size_t slot = at % RING, run = RING - slot < left ? RING - slot : left;                \
            uint8_t *r = l.out + slot * l.out_stride, *end = r + run * l.out_stride;               \
            const uint8_t *a = l.a + at * l.a_stride, *b = l.b + at * l.b_stride;                  \
            for (; r != end; r += l.out_stride, a += l.a_stride, b += l.b_stride)                  \
                CALL_##name(r, a, b);                                                              \
            /* Inlined work may not be dropped because a later round overwrites it. */             \
            __asm__ volatile("" : : : "memory");                                                   \
            left -= run;                                                                           \
            at = at + run == l.size ? 0 : at + run;                                                \
        }                                                                                          \
    }

/* This loop runs a dependent chain between the first two outputs, in both operand orders since the
 * order alone moves some code by a quarter. The start and the count are even. */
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
#define CALL_inv_batch(r, a, b) bench_inv_batch(r, a, BENCH_BATCH_MAX)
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
#ifdef HAS_inv_batch
UNCHAINED(inv_batch)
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

#define LOOPS(op) .once = op##_once, .throughput = op##_throughput
#define CALLS(op) .symbol = "bench_" #op, .function = (any_function)bench_##op, LOOPS(op)
#define HOOK(type, role, hook) .type.role = (hook), .type.role##_name = #hook

const operation offered_operations[] = {
#ifdef HAS_add
    {"add", VALUE, VALUE, VALUE, CALLS(add), .latency = add_latency},
#endif
#ifdef HAS_sub
    {"sub", VALUE, VALUE, VALUE, CALLS(sub), .latency = sub_latency},
#endif
#ifdef HAS_mul
    {"mul", VALUE, VALUE, VALUE, CALLS(mul), .latency = mul_latency},
#endif
#ifdef HAS_sqr
    {"sqr", VALUE, VALUE, NOTHING, CALLS(sqr), .latency = sqr_latency},
#endif
#ifdef HAS_inv
    {"inv", VALUE, VALUE, NOTHING, CALLS(inv)},
#endif
#ifdef HAS_inv_batch
    {"inv-batch", VALUE, VALUE, NOTHING, .on_arrays = true, .is_batch = true, CALLS(inv_batch)},
#endif
#ifdef HAS_div
    {"div", VALUE, VALUE, VALUE, CALLS(div)},
#endif
#ifdef HAS_sqrt
    {"sqrt", VALUE, VALUE, NOTHING, CALLS(sqrt)},
#endif
#ifdef HAS_imul
    {"imul", WIDE, VALUE, VALUE, CALLS(imul)},
#endif
#ifdef HAS_reduce
    {"reduce", VALUE, WIDE, NOTHING, CALLS(reduce)},
#endif
#ifdef HAS_dot
    {"dot", VALUE, VALUE, VALUE, .on_arrays = true, CALLS(dot)},
#endif
#ifdef HAS_padd
    {"padd", VALUE, VALUE, VALUE, .on_points = true, CALLS(padd), .latency = padd_latency},
#endif
#ifdef HAS_pdbl
    {"pdbl", VALUE, VALUE, NOTHING, .on_points = true, CALLS(pdbl), .latency = pdbl_latency},
#endif
#ifdef HAS_pmul
    {"pmul", VALUE, VALUE, SCALAR, .on_points = true, CALLS(pmul)},
#endif
#ifdef HAS_pmul_base
    {"pmul-base", VALUE, NOTHING, SCALAR, .on_points = true, CALLS(pmul_base)},
#endif
    {"floor", VALUE, VALUE, VALUE, LOOPS(floor)},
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
    HOOK(element, construct, bench_construct),
#endif
#ifdef HAS_decode
    HOOK(element, decode, bench_decode),
#endif
#ifdef HAS_encode
    HOOK(element, encode, bench_encode),
#endif
#ifdef HAS_wide_size
    .wide.size = &bench_wide_size,
#endif
#ifdef HAS_wide_construct
    HOOK(wide, construct, bench_wide_construct),
#endif
#ifdef HAS_point_size
    .point.size = &bench_point_size,
#endif
#ifdef HAS_point_construct
    HOOK(point, construct, bench_point_construct),
#endif
#ifdef HAS_point_decode
    HOOK(point, decode, bench_point_decode),
#endif
#ifdef HAS_point_encode
    HOOK(point, encode, bench_point_encode),
#endif
};
