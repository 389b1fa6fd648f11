/* Makes CUDA source plain C++. */
#include <string.h>

#include "cuda_runtime_api.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __CUDACC__ 1
#define __device__
#define __global__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __trap __builtin_trap
/* NOLINTEND(bugprone-reserved-identifier) */
