/* Makes CUDA source plain C++. */
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "cuda_runtime_api.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __CUDACC__ 1
#define __device__
#define __global__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __trap __builtin_trap

inline uint32_t __funnelshift_r(uint32_t low, uint32_t high, int count) {
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> count % 32);
}

inline double __hiloint2double(int high, int low) {
    return __builtin_bit_cast(double, uint64_t(uint32_t(high)) << 32 | uint32_t(low));
}

inline long long __double_as_longlong(double x) {
    return __builtin_bit_cast(long long, x);
}

inline double __dsub_rn(double x, double y) {
    return x - y;
}

/* The volatile copies keep the operation between the two changes of rounding. */
inline double __fma_rz(volatile double x, double y, double z) {
    fesetround(FE_TOWARDZERO);
    const volatile double result = fma(x, y, z);
    fesetround(FE_TONEAREST);
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier) */
