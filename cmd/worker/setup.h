/* The handshake, and the values of the field or curve that it settles on. */
#ifndef WORKER_SETUP_H
#define WORKER_SETUP_H

#include "offer.h"
#include "wire.h"

typedef struct {
    uint8_t *bytes;
    size_t stride, count;
    kind holds;
} pool;

/* Valid after the handshake. A value is an element, or on a curve a point. */
typedef struct {
    representation value;
    size_t lanes;
    size_t encoded_size; /* of one value, with all its lanes */
    size_t scalar_size;  /* likewise */
} layout;

extern layout worker_layout;

void serve_hello(request *r);

/* Ends the worker if the implementation does not offer it for this field or curve. */
const operation *operation_named(const char *name);

/* Constructed and ready for use. */
pool worker_pool(kind holds, size_t count);

static inline uint8_t *pool_at(const pool *p, size_t index) {
    require(index < p->count, "an index lies outside its pool");
    return p->bytes + index * p->stride;
}

/* Appends a value's encoding to the reply. */
void reply_value(const void *value);

#endif
