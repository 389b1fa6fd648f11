/* The calls to CUDA's runtime. Each one's status is checked, and a failure ends the worker. */
#ifndef CUDA_DEVICE_H
#define CUDA_DEVICE_H

#include <cuda_runtime_api.h>

#include "kernels.h"

enum { POISON = 0xa5 };

/* Returns only on success. The row is `unavailable` if the device or its memory cannot be had, and
 * `crashed` after any other error. */
void device_require(cudaError_t status, const char *doing);

/* Memory that grows on demand, and loses its content when it does. */
typedef struct {
    uint8_t *bytes;
    size_t capacity;
} memory;

/* These return at least `size` bytes on the device, or of the host's page-locked memory. */
uint8_t *device_memory(memory *m, size_t size);
uint8_t *host_memory(memory *m, size_t size);

/* Returns `count` poisoned entries, and room for those that the spare threads of a block write. */
device_array device_entries(memory *m, size_t stride, size_t count);

/* These work in either direction, and wait for the kernels launched before. */
void device_copy(void *to, const void *from, size_t size);
void device_poison(void *bytes, size_t size);

/* Starts a kernel on `count` values, without waiting for it. */
void device_launch(kernel *function, kernel_task task, size_t count);

/* Runs a kernel on `count` values, and returns the nanoseconds between two device events. */
uint64_t device_time(kernel *function, kernel_task task, size_t count);

/* Returns how many values the whole device works on at once in this kernel. */
size_t device_capacity(kernel *function);

#endif
