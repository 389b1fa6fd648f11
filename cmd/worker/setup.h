/* Answers the handshake, and lays out the values of the field or curve that it settles on. */
#ifndef WORKER_SETUP_H
#define WORKER_SETUP_H

#include "loops.h"
#include "wire.h"

typedef struct {
    uint8_t *bytes;
    size_t stride, count;
    kind holds;
} pool;

/* This is valid after the handshake. A value is an element, or on a curve a point. */
typedef struct {
    representation value;
    size_t lanes;
    size_t encoded_size, scalar_size; /* Both count all the lanes. */
} layout;

extern layout worker_layout;

void serve_hello(request *r);

/* Returns the operation, or ends the worker if it is not offered for this field or curve. */
const operation *operation_named(const char *name);

/* Returns how the implementation holds a VALUE or a WIDE one. */
const representation *representation_of(kind holds);

/* Returns the size in memory of one value or scalar, or ends the worker if that is out of range. */
size_t worker_size(kind holds);

/* Returns a new pool, whose values are constructed and ready for use. */
pool worker_pool(kind holds, size_t count);

static inline uint8_t *pool_at(const pool *p, size_t index) {
    require(index < p->count, "an index lies outside its pool");
    return p->bytes + index * p->stride;
}

#endif
