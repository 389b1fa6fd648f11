/* Declares what the implementation offers. loops.c is compiled for each set of symbols, with
 * HAS_mul defined if bench_mul exists and so on; the rest of the worker is the same for everyone.
 */
#ifndef WORKER_LOOPS_H
#define WORKER_LOOPS_H

#include <stdbool.h>

#include "abi.h"
#include "fieldbench.h"

enum { RING = 16 }; /* A throughput loop writes this many outputs in turn. */

/* Operation number t takes a[t % size] and b[t % size]. */
typedef struct {
    uint8_t *out;
    const uint8_t *a, *b;
    size_t out_stride, a_stride, b_stride;
    size_t size;  /* This is a multiple of RING. */
    size_t start; /* This is below size. */
    size_t count;
} loop;

typedef enum { VALUE, WIDE, SCALAR, NOTHING } kind;

typedef struct {
    const char *name;
    kind result, a, b;
    bool on_points;
    bool on_arrays; /* If so, a and b are arrays, and their length is a further argument. */
    bool is_batch;  /* If so, the result is an array too, and there is no b. */
    const char *symbol;
    any_function function; /* The check calls this directly, so that no wrapper saves a register. */
    void (*once)(void *r, const void *a, const void *b);
    void (*throughput)(const loop *);
    void (*latency)(const loop *); /* It is NULL where the result cannot be an operand. */
} operation;

/* Returns how many entries of a pool one timed call reads. */
static inline size_t timed_entries(const operation *op) {
    return op->is_batch ? BENCH_BATCH_MAX : op->on_arrays ? BENCH_DOT_TIMED : 1;
}

typedef struct {
    const size_t *size;
    void (*construct)(void *);
    void (*decode)(void *, const uint8_t *);
    void (*encode)(uint8_t *, const void *);
    const char *construct_name, *decode_name, *encode_name;
} representation;

/* Whatever the implementation does not define is NULL. */
typedef struct {
    const char *(*init)(bench_setup *);
    const char *labels;
    const size_t *lanes;
    representation element, wide, point;
} hooks;

extern const hooks offered_hooks;
extern const operation offered_operations[]; /* The last has a NULL name. */

/* Does nothing, in another file than the loops: its time is the floor of every figure. */
void empty_call(void *r, const void *a, const void *b);

#endif
