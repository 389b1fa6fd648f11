/* The part of CUDA's runtime that the worker calls. */
#ifndef FAKE_CUDA_RUNTIME_API_H
#define FAKE_CUDA_RUNTIME_API_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    cudaSuccess,
    cudaErrorMemoryAllocation,
    cudaErrorInsufficientDriver,
    cudaErrorNoDevice,
    cudaErrorDevicesUnavailable,
    cudaErrorLaunchFailure,
} cudaError_t;
enum { cudaMemcpyDefault, cudaLimitStackSize, cudaDevAttrMultiProcessorCount };

typedef struct {
    unsigned x, y, z;
} dim3;
typedef double *cudaEvent_t;
struct cudaDeviceProp {
    const char *name;
    int major, minor;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

const char *cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError(void);
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int device);
cudaError_t cudaDeviceSetLimit(int limit, size_t value);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaMalloc(void **bytes, size_t size);
cudaError_t cudaMallocHost(void **bytes, size_t size);
cudaError_t cudaFree(void *bytes);
cudaError_t cudaFreeHost(void *bytes);
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, int kind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream);
cudaError_t cudaMemset(void *bytes, int value, size_t size);
cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared, void *stream);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int threads, size_t shared);
cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventRecord(cudaEvent_t event, void *stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t before, cudaEvent_t after);

#ifdef __cplusplus
}
#endif

#endif
