/* The handshake, and the values of the field or curve that it settles on. */
#ifndef CUDA_HELLO_H
#define CUDA_HELLO_H

#include "device.h"
#include "wire.h"

/* These sizes are valid after the handshake. A value is an element, or on a curve a point. */
typedef struct {
    size_t value, encoding, scalar;
} sizes;

extern sizes size_of;

void serve_hello(request *r);

/* Returns the operation, or ends the worker if the implementation does not offer it. */
const device_operation *operation_named(const char *name);

/* Copies `count` strings of `size` bytes, which lie `stride` apart on the host, to the device. */
device_array upload(memory *m, const uint8_t *bytes, size_t size, size_t stride, size_t count);

/* Decodes `count` encodings, which lie `stride` apart on the host. */
void values_decode(device_array values, const uint8_t *encodings, size_t stride, size_t count);

/* Returns the encodings of `count` values, one after the other. They last until the next call. */
const uint8_t *values_encode(device_array values, size_t count);

#endif
