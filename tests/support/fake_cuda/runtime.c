/* Runs kernels on the CPU. The variable FAKE_CUDA_FAULT names a call that is to fail. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cuda_runtime_api.h"
#include "kernels.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

static cudaError_t unless_told(const char *call, cudaError_t failure) {
    const char *fault = getenv("FAKE_CUDA_FAULT");
    return fault && strcmp(fault, call) == 0 ? failure : cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t status) {
    if (status == cudaErrorMemoryAllocation)
        return "out of memory";
    return status == cudaErrorNoDevice ? "no device is detected" : "unspecified launch failure";
}

cudaError_t cudaGetLastError(void) {
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = unless_told(__func__, cudaErrorInsufficientDriver) ? 0 : 1020;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    (void)device;
    *properties = (struct cudaDeviceProp){"Fake GPU", 9, 0};
    return unless_told(__func__, cudaErrorNoDevice);
}

cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int device) {
    (void)attribute, (void)device;
    *value = 1;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(int limit, size_t value) {
    (void)limit, (void)value;
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **bytes, size_t size) {
    return posix_memalign(bytes, 256, size) ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t cudaMalloc(void **bytes, size_t size) {
    cudaError_t status = unless_told(__func__, cudaErrorMemoryAllocation);
    return status ? status : cudaMallocHost(bytes, size);
}

cudaError_t cudaFree(void *bytes) {
    free(bytes);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *bytes) {
    return cudaFree(bytes);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, int kind) {
    (void)kind;
    memcpy(to, from, size);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream) {
    (void)stream;
    return cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemset(void *bytes, int value, size_t size) {
    memset(bytes, value, size);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared, void *stream) {
    (void)shared, (void)stream;
    blockDim = block;
    gridDim = grid;
    for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++) {
        for (threadIdx.x = 0; threadIdx.x < block.x; threadIdx.x++) {
            if (arguments)
                ((kernel *)function)(*(kernel_task *)arguments[0]);
            else
                ((void (*)(void))function)();
        }
    }
    return unless_told(__func__, cudaErrorLaunchFailure);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int threads, size_t shared) {
    (void)function, (void)threads, (void)shared;
    *blocks = 1;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    *event = malloc(sizeof **event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, void *stream) {
    struct timespec now;
    (void)stream;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *event = 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    (void)event;
    return unless_told(__func__, cudaErrorLaunchFailure);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t before, cudaEvent_t after) {
    *milliseconds = (float)(*after - *before);
    return cudaSuccess;
}
