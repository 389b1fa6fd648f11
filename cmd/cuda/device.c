#include "device.h"

#include <stdio.h>

#include "wire.h"

static bool is_absence(cudaError_t status) {
    return status == cudaErrorMemoryAllocation || status == cudaErrorInsufficientDriver ||
           status == cudaErrorNoDevice || status == cudaErrorDevicesUnavailable;
}

void device_require(cudaError_t status, const char *doing) {
    char reason[256];
    if (status == cudaSuccess)
        return;
    snprintf(reason, sizeof reason, "CUDA, while %s: %s", doing, cudaGetErrorString(status));
    reply_and_exit(is_absence(status) ? "unavailable" : "fail", reason);
}

static uint8_t *grown(memory *m, size_t size, cudaError_t (*allocate)(void **, size_t),
                      cudaError_t (*release)(void *), const char *doing) {
    if (size > m->capacity) {
        void *bytes;
        if (m->bytes)
            device_require(release(m->bytes), "freeing memory");
        device_require(allocate(&bytes, size), doing);
        *m = (memory){bytes, size};
    }
    return m->bytes;
}

uint8_t *device_memory(memory *m, size_t size) {
    return grown(m, size, cudaMalloc, cudaFree, "allocating device memory");
}

uint8_t *host_memory(memory *m, size_t size) {
    return grown(m, size, cudaMallocHost, cudaFreeHost, "allocating page-locked memory");
}

device_array device_entries(memory *m, size_t stride, size_t count) {
    size_t size = (count + BLOCK_THREADS) * stride;
    device_array entries = {device_memory(m, size), stride};
    device_poison(entries.bytes, size);
    return entries;
}

void device_copy(void *to, const void *from, size_t size) {
    if (size > 0)
        device_require(cudaMemcpy(to, from, size, cudaMemcpyDefault), "running or copying");
}

void device_poison(void *bytes, size_t size) {
    if (size > 0)
        device_require(cudaMemset(bytes, POISON, size), "filling memory");
}

/* CUDA names a kernel by the address of its function. */
static const void *handle(kernel *function) {
    return (const void *)function;
}

void device_launch(kernel *function, kernel_task task, size_t count) {
    size_t threads = count * implementation.threads, width = threads > WARP ? BLOCK_THREADS : WARP;
    dim3 grid = {(unsigned)((threads + width - 1) / width), 1, 1}, block = {(unsigned)width, 1, 1};
    void *arguments[] = {&task};
    device_require(cudaLaunchKernel(handle(function), grid, block, arguments, 0, NULL),
                   "launching a kernel");
}

uint64_t device_time(kernel *function, kernel_task task, size_t count) {
    static cudaEvent_t before, after;
    float milliseconds;
    if (!before) {
        device_require(cudaEventCreate(&before), "making an event");
        device_require(cudaEventCreate(&after), "making an event");
    }
    device_require(cudaEventRecord(before, NULL), "recording an event");
    device_launch(function, task, count);
    device_require(cudaEventRecord(after, NULL), "recording an event");
    device_require(cudaEventSynchronize(after), "running a kernel");
    device_require(cudaEventElapsedTime(&milliseconds, before, after), "reading the events");
    return (uint64_t)(1e6 * milliseconds);
}

size_t device_capacity(kernel *function) {
    int multiprocessors, blocks;
    device_require(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0),
                   "counting multiprocessors");
    device_require(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle(function), BLOCK_THREADS, 0),
        "finding a kernel's occupancy");
    require(blocks > 0, "a block of this kernel does not fit the device");
    return (size_t)multiprocessors * (size_t)blocks * BLOCK_THREADS / implementation.threads;
}
