/* The kernels that call an implementation. Its source is compiled in front of this file, so that
 * its functions are inlined. BENCH_ON_CURVE says whether points or elements are wanted. */
#include <type_traits>

#include "kernels.h"

/* A name with a leading :: is looked up here only if the implementation does not declare it. */
namespace fieldbench_defaults {
using absent = decltype(nullptr);
[[maybe_unused]] constexpr absent bench_init{}, bench_labels{}, bench_decode{}, bench_encode{},
    bench_add{}, bench_sub{}, bench_mul{}, bench_div{}, bench_sqr{}, bench_inv{}, bench_sqrt{},
    bench_point_decode{}, bench_point_encode{}, bench_padd{}, bench_pdbl{}, bench_pmul{},
    bench_pmul_base{};
[[maybe_unused]] constexpr size_t bench_element_size = 0, bench_point_size = 0, bench_threads = 1,
                                  bench_lanes = 1;
} // namespace fieldbench_defaults
using namespace fieldbench_defaults;

namespace fieldbench_kernels {

constexpr size_t size = BENCH_ON_CURVE ? ::bench_point_size : ::bench_element_size;
constexpr size_t threads = ::bench_threads;
static_assert(threads > 0 && WARP % threads == 0, "bench_threads must be 1, 2, 4, 8, 16 or 32");
static_assert(::bench_lanes == 1, "a thread holds one value, so bench_lanes must be 1");

/* One thread's share of a value, as aligned as it would be in an array that starts on 64 bytes. */
using unit = std::conditional_t<size % sizeof(uint32_t) == 0, uint32_t, uint8_t>;
struct alignas((size | 64) & -(size | 64)) share {
    unit units[size ? size / sizeof(unit) : 1];
};

/* Returns this thread's part of an entry. All threads of a value get the same bytes or scalar. */
template <bool is_value> __device__ uint8_t *part(device_array array, unsigned index) {
    uint8_t *entry = array.bytes + index * array.stride;
    return is_value ? entry + threadIdx.x % threads * size : entry;
}

__device__ inline unsigned value_number() {
    return (blockIdx.x * blockDim.x + threadIdx.x) / threads;
}

template <class call> __global__ void once(kernel_task task) {
    const unsigned i = value_number(), entry = (task.start + i) % task.size;
    call::run(part<call::gives_value>(task.r, i), part < call::a == VALUE_OPERAND > (task.a, entry),
              part < call::b == VALUE_OPERAND > (task.b, entry));
}

/* Runs s[n + 2] = s[n] op s[n + 1] from a and b, or s[n + 1] = op s[n] from a, in registers. No
 * operand stays the same, so no work can leave the loop, and no output aliases an input. */
template <class call> __global__ void chain(kernel_task task) {
    constexpr bool binary = call::b == VALUE_OPERAND;
    const unsigned i = value_number(), entry = (task.start + i) % task.size;
    share x = *reinterpret_cast<share *>(part<true>(task.a, entry));
    share y = *reinterpret_cast<share *>(part<true>(binary ? task.b : task.a, entry)), z;
#pragma unroll 1
    for (unsigned round = 0; round < task.rounds; round++) {
        call::run(&z, binary ? &x : &y, &y);
        call::run(&x, binary ? &y : &z, &z);
        call::run(&y, binary ? &z : &x, &x);
    }
    *reinterpret_cast<share *>(part<true>(task.r, i)) = y;
}

using binary_function = void(void *, const void *, const void *);
using unary_function = void(void *, const void *);
using decoder = void(void *, const uint8_t *);
using encoder = void(uint8_t *, const void *);
using multiplier = void(void *, const void *, const uint8_t *);

/* Gives a function of the implementation the one form run(r, a, b), according to its type. An
 * encoding is passed like a scalar. */
template <auto function, class type> struct call {
    static constexpr bool offered = !std::is_null_pointer_v<decltype(function)>;
    static_assert(!offered || std::is_convertible_v<decltype(function), type *>,
                  "a bench_ function has other parameters than in fieldbench.h");
    static constexpr bool gives_value = !std::is_same_v<type, encoder>;
    static constexpr operand_kind a = std::is_same_v<type, decoder> ? NO_OPERAND : VALUE_OPERAND;
    static constexpr operand_kind b = std::is_same_v<type, binary_function> ? VALUE_OPERAND
                                      : a == NO_OPERAND || std::is_same_v<type, multiplier>
                                          ? SCALAR_OPERAND
                                          : NO_OPERAND;

    static __device__ __forceinline__ void run(void *r, const void *first, const void *second) {
        auto *result = static_cast<uint8_t *>(r);
        if constexpr (a == NO_OPERAND)
            function(result, static_cast<const uint8_t *>(second));
        else if constexpr (b == NO_OPERAND)
            function(result, first);
        else
            function(result, first, static_cast<const uint8_t *>(second));
    }
};

template <auto function, class type, bool is_short = false>
constexpr device_operation operation(const char *name) {
    using wrapped = call<function, type>;
    if constexpr (!wrapped::offered)
        return {name, wrapped::a, wrapped::b, nullptr, nullptr};
    else if constexpr (is_short)
        return {name, wrapped::a, wrapped::b, once<wrapped>, chain<wrapped>};
    else
        return {name, wrapped::a, wrapped::b, once<wrapped>, nullptr};
}

const device_operation operations[] = {
#if BENCH_ON_CURVE
    operation<::bench_padd, binary_function, true>("padd"),
    operation<::bench_pdbl, unary_function, true>("pdbl"),
    operation<::bench_pmul, multiplier>("pmul"),
    operation<::bench_pmul_base, decoder>("pmul-base"),
#else
    operation<::bench_add, binary_function, true>("add"),
    operation<::bench_sub, binary_function, true>("sub"),
    operation<::bench_mul, binary_function, true>("mul"),
    operation<::bench_sqr, unary_function, true>("sqr"),
    operation<::bench_inv, unary_function>("inv"),
    operation<::bench_div, binary_function>("div"),
    operation<::bench_sqrt, unary_function>("sqrt"),
#endif
    {},
};

} // namespace fieldbench_kernels

const device_implementation implementation = {
    fieldbench_kernels::size,
    fieldbench_kernels::threads,
#if BENCH_ON_CURVE
    fieldbench_kernels::operation<::bench_point_decode, fieldbench_kernels::decoder>("").once,
    fieldbench_kernels::operation<::bench_point_encode, fieldbench_kernels::encoder>("").once,
#else
    fieldbench_kernels::operation<::bench_decode, fieldbench_kernels::decoder>("").once,
    fieldbench_kernels::operation<::bench_encode, fieldbench_kernels::encoder>("").once,
#endif
    ::bench_labels,
    ::bench_init,
    fieldbench_kernels::operations,
};
