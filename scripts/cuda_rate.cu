/* Measures how many wide multiply-adds (32 by 32 bits, plus 64) the GPU makes in a second, which is
 * the limit of any product in words. Usage: nvcc -arch=native scripts/cuda_rate.cu && ./a.out */
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

constexpr int SUMS = 8, ROUNDS = 1 << 15, THREADS = 256, BLOCKS_PER_MULTIPROCESSOR = 16;

/* Each sum is multiplied by a word of its neighbour, so that no product can leave the loop. */
__global__ void multiply_add(uint64_t *results, uint32_t factor) {
    uint64_t sums[SUMS], total = 0;
    for (int i = 0; i < SUMS; i++)
        sums[i] = threadIdx.x * SUMS + i;
#pragma unroll 16
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < SUMS; i++)
            asm("mad.wide.u32 %0, %1, %2, %0;"
                : "+l"(sums[i])
                : "r"(static_cast<uint32_t>(sums[(i + 1) % SUMS])), "r"(factor));
    for (uint64_t sum : sums)
        total ^= sum;
    results[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

static void require(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

int main() {
    cudaDeviceProp device;
    cudaEvent_t before, after;
    uint64_t *results;
    require(cudaGetDeviceProperties(&device, 0));
    const int blocks = device.multiProcessorCount * BLOCKS_PER_MULTIPROCESSOR;
    require(cudaMalloc(&results, sizeof *results * blocks * THREADS));
    require(cudaEventCreate(&before));
    require(cudaEventCreate(&after));
    float times[11];
    for (float &milliseconds : times) {
        require(cudaEventRecord(before));
        multiply_add<<<blocks, THREADS>>>(results, 0x9e3779b9);
        require(cudaGetLastError());
        require(cudaEventRecord(after));
        require(cudaEventSynchronize(after));
        require(cudaEventElapsedTime(&milliseconds, before, after));
    }
    std::sort(std::begin(times), std::end(times));
    const double rate = 1e3 * blocks * THREADS * ROUNDS * SUMS / times[std::size(times) / 2];
    printf("gpu,multiprocessors,multiply_adds_per_second\n%s,%d,%.4g\n", device.name,
           device.multiProcessorCount, rate);
}
