/* Prime fields through CGBN's Montgomery routines. It has no modular sum or difference. Its header
 * serves the host only together with GMP, so the host's pass does without it. */
#include "device_words.cuh"

constexpr int SHARE = (WORDS + THREADS - 1) / THREADS;
const size_t bench_threads = THREADS, bench_element_size = 4 * SHARE;

static __device__ const uint32_t modulus_words[SHARE * THREADS] = BENCH_MODULUS_WORDS32;
constexpr uint32_t quotient_factor = negated_inverse();

#ifdef __CUDA_ARCH__
#include <cgbn/cgbn.h>

using context = cgbn_context_t<THREADS>;
using environment = cgbn_env_t<context, 32 * SHARE * THREADS>;
using element = environment::cgbn_t;

/* Returns the number of this thread's first word. */
__device__ inline int first_word() {
    return threadIdx.x % THREADS * SHARE;
}

__device__ __forceinline__ element modulus() {
    element p;
    for (int i = 0; i < SHARE; i++)
        p._limbs[i] = modulus_words[first_word() + i];
    return p;
}

#define ON_DEVICE(...)                                                                             \
    const context without_checks(cgbn_no_checks);                                                  \
    const environment env(without_checks);                                                         \
    __VA_ARGS__
#else
#define ON_DEVICE(...)
#endif
#define OUT *static_cast<element *>(r)
#define IN(pointer) (*static_cast<const element *>(pointer))

__device__ void bench_decode(void *r, const uint8_t *bytes) {
    ON_DEVICE(element x;
              for (int i = 0; i < SHARE; i++) x._limbs[i] = read_word(bytes, first_word() + i);
              env.bn2mont(OUT, x, modulus());)
}

__device__ void bench_encode(uint8_t *bytes, const void *a) {
    ON_DEVICE(element x; env.mont2bn(x, IN(a), modulus(), quotient_factor);
              for (int i = 0; i < SHARE; i++) write_word(bytes, first_word() + i, x._limbs[i]);)
}

__device__ __forceinline__ void bench_mul(void *r, const void *a, const void *b) {
    ON_DEVICE(env.mont_mul(OUT, IN(a), IN(b), modulus(), quotient_factor);)
}

__device__ __forceinline__ void bench_sqr(void *r, const void *a) {
    ON_DEVICE(env.mont_sqr(OUT, IN(a), modulus(), quotient_factor);)
}

__device__ void bench_inv(void *r, const void *a) {
    ON_DEVICE(element plain, inverse; env.mont2bn(plain, IN(a), modulus(), quotient_factor);
              env.modular_inverse(inverse, plain, modulus()); env.bn2mont(OUT, inverse, modulus());)
}
