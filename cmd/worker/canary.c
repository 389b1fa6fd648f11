#include "canary.h"

#include "system.h"

uint64_t clock_overhead(void) {
    static uint64_t least = UINT64_MAX;
    for (int i = least == UINT64_MAX ? 64 : 0; i > 0; i--) {
        uint64_t start = system_nanoseconds(), taken = system_nanoseconds() - start;
        if (taken < least)
            least = taken;
    }
    return least;
}

/* The addend is a register, since some cores fold additions of a constant while renaming. */
#if defined(__x86_64__) || defined(__i386__)
#define ADD(chain) "add %[step], %[" #chain "]\n\t"
#elif defined(__aarch64__)
#define ADD(chain) "add %[" #chain "], %[" #chain "], %[step]\n\t"
#endif

#ifdef ADD

#ifdef __aarch64__
enum { ROUNDS = 1024, STEPS_PER_ROUND = 64 }; /* Its timer may tick only every 40 ns. */
#else
enum { ROUNDS = 256, STEPS_PER_ROUND = 64 }; /* This takes about 5 microseconds. */
#endif

#define CHAINS(name, body)                                                                         \
    static __attribute__((noinline, aligned(64))) void name(void) {                                \
        uintptr_t x = 1, y = 2, z = 3, step = 5;                                                   \
        for (int round = 0; round < ROUNDS; round++)                                               \
            __asm__ volatile(".rept %c[steps]\n\t" body ".endr"                                    \
                             : [x] "+&r"(x), [y] "+&r"(y), [z] "+&r"(z)                            \
                             : [step] "r"(step), [steps] "i"(STEPS_PER_ROUND));                    \
    }

CHAINS(one_chain, ADD(x))
CHAINS(three_chains, ADD(x) ADD(y) ADD(z))

static uint64_t step_time(void (*chains)(void)) {
    uint64_t overhead = clock_overhead(), start = system_nanoseconds();
    chains();
    uint64_t taken = system_nanoseconds() - start;
    return (taken > overhead ? taken - overhead : 0) * 1000000 / ROUNDS / STEPS_PER_ROUND;
}

canary canary_sing(void) {
    uint64_t narrow = step_time(one_chain);
    return (canary){narrow, step_time(three_chains)};
}

#else

canary canary_sing(void) {
    return (canary){0, 0};
}

#endif

canary canary_await(size_t quiet_ratio) {
    enum { TRIES = 32 };
    canary song = canary_sing();
    for (int i = 1; i < TRIES && quiet_ratio && 1000 * song.wide > quiet_ratio * song.narrow; i++)
        song = canary_sing();
    return song;
}
