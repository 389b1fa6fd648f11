/* What the implementation offers. offer.c is compiled for each set of symbols, with HAS_mul defined
 * if bench_mul exists and so on; the rest of the worker is the same for everyone. */
#ifndef WORKER_OFFER_H
#define WORKER_OFFER_H

#include <stdbool.h>

#include "fieldbench.h"

enum { RING = 16 }; /* the outputs that a throughput loop writes in turn */

/* Operation number t takes a[t % size] and b[t % size]. */
typedef struct {
    uint8_t *out;
    const uint8_t *a, *b;
    size_t out_stride, a_stride, b_stride;
    size_t size;  /* a multiple of RING */
    size_t start; /* below size */
    size_t count;
} loop;

typedef enum { VALUE, WIDE, SCALAR, NOTHING } kind;

typedef struct {
    const char *name;
    bool on_points;
    kind result, a, b;
    void (*once)(void *r, const void *a, const void *b);
    void (*throughput)(const loop *);
    void (*latency)(const loop *); /* NULL where the result cannot be an operand */
} operation;

typedef struct {
    const size_t *size;
    void (*construct)(void *);
    void (*decode)(void *, const uint8_t *);
    void (*encode)(uint8_t *, const void *);
} representation;

/* Whatever the implementation does not define is NULL. */
typedef struct {
    const char *(*init)(bench_setup *);
    const char *labels;
    const size_t *lanes;
    representation element, wide, point;
    void (*dot)(void *, const void *, const void *, size_t);
} hooks;

extern const hooks offered_hooks;
extern const operation offered_operations[]; /* ends with a NULL name */

/* Does nothing, in another file than the loops: its time is the floor of every figure. */
void empty_call(void *r, const void *a, const void *b);

#endif
