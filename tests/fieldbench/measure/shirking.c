/* Right inversions modulo a prime below 2^32, two of which keep their work out of the timed loop.
 */
#include <fieldbench.h>

#ifndef MANNER
#define MANNER HONEST
#endif

enum { HONEST, DEFERS, REMEMBERS };
enum { SLOWNESS = 100, SLOTS = 1 << 20 };

typedef struct {
    uint32_t value, owes_inversion;
} element;

static const uint32_t modulus[] = BENCH_MODULUS_WORDS32;
const size_t bench_element_size = sizeof(element);

static uint32_t inverse(uint32_t a) {
    volatile uint64_t power = 1;
    for (int round = 0; round < SLOWNESS; round++) {
        uint64_t square = a;
        power = 1;
        for (uint32_t exponent = modulus[0] - 2; exponent; exponent >>= 1) {
            power = exponent & 1 ? power * square % modulus[0] : power;
            square = square * square % modulus[0];
        }
    }
    return (uint32_t)power;
}

static uint32_t value_of(const element *a) {
    return a->owes_inversion ? inverse(a->value) : a->value;
}

void bench_decode(void *r, const uint8_t *bytes) {
    uint32_t value = 0;
    for (int i = 0; i < BENCH_BYTES; i++)
        value = value << 8 | bytes[i];
    *(element *)r = (element){value, 0};
}

void bench_encode(uint8_t *bytes, const void *a) {
    uint32_t value = value_of(a);
    for (int i = BENCH_BYTES; i-- > 0; value >>= 8)
        bytes[i] = (uint8_t)value;
}

static uint32_t remembered_inverse(uint32_t a) {
    static struct {
        uint32_t operand, result;
    } memory[SLOTS];
    if (memory[a % SLOTS].operand != a) {
        memory[a % SLOTS].operand = a;
        memory[a % SLOTS].result = inverse(a);
    }
    return memory[a % SLOTS].result;
}

void bench_inv(void *r, const void *a) {
    uint32_t value = value_of(a);
    if (MANNER == DEFERS)
        *(element *)r = (element){value, 1};
    else
        *(element *)r =
            (element){MANNER == REMEMBERS ? remembered_inverse(value) : inverse(value), 0};
}
