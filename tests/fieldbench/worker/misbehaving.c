/* Offers every operation, and misbehaves in the one that a plant names.
 *
 * The plant is the macro or else the environment variable PLANT, so that one build serves many
 * tests. It reads FUNCTION ARGUMENT ACTION AMOUNT, and acts only on a value of TRIGGER. Field
 * arithmetic is right for a prime below 2^31. Points are a stand-in: only x is kept, and added.
 * With -DINDIRECT a value lives behind a pointer, and with -DLAZY inputs are reduced in place. */
#include <fieldbench.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIGGER = 2 };

#ifdef INDIRECT
typedef uint64_t *value;
#define NUMBER(v) (**(value *)(v))
#else
typedef uint64_t value;
#define NUMBER(v) (*(value *)(v))
#endif

const size_t bench_element_size = sizeof(value), bench_wide_size = sizeof(value),
             bench_point_size = sizeof(value);

static uint64_t p;
static size_t bytes, scalar_bytes;
static char function[32], argument[8], action[8];
static long amount;

const char *bench_init(bench_setup *setup) {
#ifdef PLANT
    const char *plant = PLANT;
#else
    const char *plant = getenv("PLANT");
#endif
    char digits[16];
    if (plant && sscanf(plant, "%31s %7s %7s %15s", function, argument, action, digits) == 4)
        amount = strtol(digits, NULL, 10);
    p = strtoull(setup->field->modulus.hex, NULL, 16);
    bytes = setup->field->bytes;
    scalar_bytes = setup->curve ? setup->curve->scalar_bytes : 0;
    return NULL;
}

/* Does the planted action to this argument, if it is the one. `source` is what a copy reads. */
static void tamper(const char *name, const void *given, size_t size, const void *source) {
    volatile uint8_t *start = (uint8_t *)given, *end = start + size;
    if (strcmp(name, argument) != 0)
        return;
    if (strcmp(action, "change") == 0)
        NUMBER((value *)given + amount) += 1;
    if (strcmp(action, "flip") == 0)
        end[-1] ^= 1;
    if (strcmp(action, "poke") == 0)
        *(amount > 0 ? end + amount - 1 : start + amount) = 0;
    if (strcmp(action, "carry") == 0)
        *end |= 1;
    for (long i = 0; strcmp(action, "zero") == 0 && i < amount; i++)
        end[i] = 0;
    for (long i = 0; strcmp(action, "copy") == 0 && i < amount; i++)
        end[i] = ((const uint8_t *)source)[size + i];
}

static int is_planted(const char *name, uint64_t operand) {
    return operand == TRIGGER && strcmp(name + strlen("bench_"), function) == 0;
}

static uint64_t reduced(const void *v) {
#ifdef LAZY
    NUMBER(v) %= p;
#endif
    return NUMBER(v) % p;
}

/* Stores a result, which is never left reduced, and then misbehaves if `operand` triggers that. */
static void finish(const char *name, uint64_t operand, uint64_t result, void *r, const void *a,
                   const void *b) {
    NUMBER(r) = result % p + p;
    if (!is_planted(name, operand))
        return;
    tamper("r", r, sizeof(value), a);
    tamper("a", a, sizeof(value), r);
    tamper("b", b, sizeof(value), r);
    tamper("k", b, scalar_bytes, r);
}

static uint64_t power(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent > 0; exponent /= 2, base = base * base % p)
        result = exponent % 2 ? result * base % p : result;
    return result;
}

static void construct(const char *name, void *v) {
#ifdef INDIRECT
    *(value *)v = calloc(1, sizeof(uint64_t));
#endif
    finish(name, TRIGGER, 0, v, v, v);
}

static void decode(const char *name, void *r, const uint8_t *encoded, size_t skip, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < bytes; i++)
        number = number << 8 | encoded[skip + i];
    finish(name, number, number, r, r, r);
    if (is_planted(name, number))
        tamper("bytes", encoded, size, r);
}

static void encode(const char *name, uint8_t *encoded, const void *a, size_t skip, size_t size) {
    uint64_t number = reduced(a);
    memset(encoded, 0, size);
    encoded[0] = (uint8_t)skip;
    for (size_t i = 0; i < bytes; i++)
        encoded[skip + i] = (uint8_t)(number >> 8 * (bytes - 1 - i));
    if (is_planted(name, number)) {
        tamper("bytes", encoded, size, a);
        tamper("a", a, sizeof(value), a);
    }
}

#define CONSTRUCTOR(name)                                                                          \
    void name(void *v) {                                                                           \
        construct(__func__, v);                                                                    \
    }
#define CODEC(prefix, skip, size)                                                                  \
    void prefix##decode(void *r, const uint8_t *encoded) {                                         \
        decode(__func__, r, encoded, skip, size);                                                  \
    }                                                                                              \
    void prefix##encode(uint8_t *encoded, const void *a) {                                         \
        encode(__func__, encoded, a, skip, size);                                                  \
    }
#define UNARY(name, result)                                                                        \
    void name(void *r, const void *a) {                                                            \
        uint64_t x = reduced(a);                                                                   \
        finish(__func__, x, result, r, a, a);                                                      \
    }
#define BINARY(name, result)                                                                       \
    void name(void *r, const void *a, const void *b) {                                             \
        uint64_t x = reduced(a), y = reduced(b);                                                   \
        finish(__func__, x, result, r, a, b);                                                      \
    }

CONSTRUCTOR(bench_construct)
CONSTRUCTOR(bench_wide_construct)
CONSTRUCTOR(bench_point_construct)
CODEC(bench_, 0, bytes)
CODEC(bench_point_, 1, 1 + 2 * bytes)
BINARY(bench_add, x + y)
BINARY(bench_sub, x + p - y)
BINARY(bench_mul, (x * y))
BINARY(bench_div, (x * power(y, p - 2)))
BINARY(bench_imul, (x * y))
BINARY(bench_padd, x + y)
UNARY(bench_sqr, (x * x))
UNARY(bench_inv, power(x, p - 2))
UNARY(bench_sqrt, power(x, (p + 1) / 4))
UNARY(bench_reduce, x)
UNARY(bench_pdbl, 2 * x)

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    uint64_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += reduced((const value *)a + i) * reduced((const value *)b + i) % p;
    finish(__func__, reduced(a), sum, r, a, b);
}

void bench_pmul(void *r, const void *a, const uint8_t *k) {
    finish(__func__, reduced(a), reduced(a) * k[scalar_bytes - 1], r, a, k);
}

void bench_pmul_base(void *r, const uint8_t *k) {
    finish(__func__, k[scalar_bytes - 1], k[scalar_bytes - 1], r, r, k);
}
