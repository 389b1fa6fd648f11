/* What kernels.cu, which is compiled with an implementation, offers to the host's side of the CUDA
 * worker, which is the same for everyone. */
#ifndef CUDA_KERNELS_H
#define CUDA_KERNELS_H

#include <stdbool.h>

#include "fieldbench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { WARP = 32, BLOCK_THREADS = 128, STEPS_PER_ROUND = 3 };

/* Entries in the device's memory, `stride` bytes apart. */
typedef struct {
    uint8_t *bytes;
    size_t stride;
} device_array;

/* The one parameter of every kernel. Value i reads entry (start + i) % size of a and of b, and
 * writes entry i of r. Warps are always whole, so r has room for some values beyond those wanted.
 */
typedef struct {
    device_array r, a, b;
    unsigned start, size;
    unsigned rounds; /* A chain makes STEPS_PER_ROUND calls in each. */
} kernel_task;

typedef void kernel(kernel_task);

typedef enum { NO_OPERAND, VALUE_OPERAND, SCALAR_OPERAND } operand_kind;

/* A kernel is NULL if the implementation lacks the operation. Only short operations have a chain.
 */
typedef struct {
    const char *name;
    operand_kind a, b;
    kernel *once, *chain;
} device_operation;

/* The kernels for elements or for points, whichever the worker was built for. */
typedef struct {
    size_t size;    /* This is one thread's share of a value. */
    size_t threads; /* So many threads share a value. */
    kernel *decode, *encode;
    const char *labels;
    const char *(*init)(bench_setup *);
    const device_operation *operations; /* The list ends with a NULL name. */
} device_implementation;

extern const device_implementation implementation;

#ifdef __cplusplus
}
#endif

#endif
