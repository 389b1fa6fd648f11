/* Five ways to leak a secret word, each with a twin that does the same job and does not.
 *
 * -DLEAKY=1 chooses the leaking forms, and -DPLANT=NAME one way alone. With -DWIDE the secret goes
 * through AVX-512 registers, a mask and a masked store on its way there. */
#include <stdint.h>
#include <stdlib.h>

#ifndef LEAKY
#define LEAKY 0
#endif

#ifdef WIDE
#include <immintrin.h>

__attribute__((target("avx512f"), noinline)) static uint64_t carried(uint64_t secret) {
    uint64_t lanes[8] = {0};
    __m512i all = _mm512_set1_epi64((long long)secret);
    __mmask8 odd = _mm512_test_epi64_mask(all, _mm512_set1_epi64(1));
    __m512i cleared = _mm512_mask_sub_epi64(all, odd, all, _mm512_set1_epi64(1));
    __asm__("" : "+v"(cleared));
    _mm512_mask_storeu_epi64(lanes, 0x20, _mm512_mask_or_epi64(cleared, odd, cleared, all));
    __asm__("" : : "r"(lanes) : "memory");
    return lanes[5];
}
#else
#define carried(secret) (secret)
#endif

#define APART static __attribute__((noinline, unused))

static volatile uint64_t sink, three = 3;
static volatile uint64_t table[4] = {5, 6, 7, 8};

static inline uint64_t hidden(uint64_t value) {
    __asm__("" : "+r"(value));
    return value;
}

APART void early_exit(uint64_t secret) {
    for (int i = 0; i < 8; i++) {
        if (LEAKY && secret >> 8 * i == 0)
            break;
        sink = secret >> 8 * i;
    }
}

/* No operand that is ever tried takes this branch. */
APART void rare_branch(uint64_t secret) {
    if (!LEAKY)
        sink = secret == 0x123456789abcdef;
    else if (secret == 0x123456789abcdef) /* the rare branch */
        sink = 1;
}

APART void table_index(uint64_t secret) {
    uint64_t entry = 0;
    if (LEAKY)
        entry = table[secret & 3];
    for (uint64_t i = 0; i < 4 && !LEAKY; i++)
        entry |= table[i] & hidden(0 - (uint64_t)(i == (secret & 3)));
    sink = entry;
}

APART void division(uint64_t secret) {
    sink = LEAKY ? (uint32_t)secret / (uint32_t)three : secret / 3 + 1000 / three;
}

/* The source has no branch. But clang sees that the mask chooses between two values, and then
 * prefers a branch to a conditional move from memory. */
APART void compiled_select(uint64_t secret) {
    static uint64_t values[2];
    __asm__("" : : "r"(values) : "memory");
    uint64_t mask = 0 - (uint64_t)(secret < 1000);
    if (!LEAKY)
        mask = hidden(mask);
    sink = ((values[0] ^ secret) & mask) ^ secret;
}

__attribute__((noinline, unused)) static int is_zero(uint64_t secret) {
    return (int)hidden(secret == 0);
}

APART void branch_on_a_flag(uint64_t secret) {
    if (is_zero(secret))
        sink = 1;
}

APART void public_division(uint64_t secret) {
    sink = secret + 1000 / three;
}

APART void library_division(uint64_t secret) {
    sink = (uint64_t)lldiv((long long)secret, (long long)three).quot;
}

#ifdef THREAD
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static _Atomic int has_work;
static volatile uint64_t work;

static void *serve(void *unused) {
    for (;; sched_yield())
        if (has_work) {
            sink = work / three;
            has_work = 0;
        }
    return unused;
}

__attribute__((constructor)) static void start_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
}

/* No call leads from here to the division, which a waiting thread does. */
APART void division_on_a_thread(uint64_t secret) {
    work = secret;
    has_work = 1;
}
#endif

#ifndef PLANT
#define PLANT all_plants
#endif

static inline void all_plants(uint64_t secret) {
    early_exit(secret);
    rare_branch(secret);
    table_index(secret);
    division(secret);
    compiled_select(secret);
}

#define plant(secret) PLANT(carried(secret))
