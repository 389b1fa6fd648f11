/* Prints the first GPU's name, its architecture and the driver's CUDA version, a line each. If
 * there is none, it says why on standard error and fails. */
#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void) {
    struct cudaDeviceProp device;
    int version = 0;
    cudaError_t status = cudaDriverGetVersion(&version);
    if (status == cudaSuccess && version == 0) {
        fputs("no NVIDIA driver is installed", stderr);
        return 1;
    }
    if (status == cudaSuccess)
        status = cudaGetDeviceProperties(&device, 0);
    if (status != cudaSuccess) {
        fputs(cudaGetErrorString(status), stderr);
        return 1;
    }
    printf("%s\nsm_%d%d\n%d.%d\n", device.name, device.major, device.minor, version / 1000,
           version % 1000 / 10);
    return 0;
}
