/* What most adapters need: error checks, formatted labels, and conversions of bytes and points. */
#ifndef ADAPTER_H
#define ADAPTER_H

#include <fieldbench.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The largest modulus that fieldbench accepts. */
enum { MAX_BITS = 4096, MAX_BYTES = MAX_BITS / 8 };

/* Gives up, naming the call, unless it yields a true value. No error path is ever timed. */
#define REQUIRE(call) ((call) ? (void)0 : bench_fail("failed: " #call))

/* A macro's value as a string. */
#define EXPAND(macro) QUOTE(macro)
#define QUOTE(token) #token

/* bench_label with a printf format. */
// NOLINTNEXTLINE(cert-dcl50-cpp): this header is also C
__attribute__((format(printf, 2, 3))) static inline void label_format(const char *key,
                                                                      const char *format, ...) {
    char value[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    bench_label(key, value);
}

/* Changes the byte order. r must not overlap a. */
static inline void reverse_bytes(uint8_t *r, const uint8_t *a, size_t size) {
    for (size_t i = 0; i < size; i++)
        r[i] = a[size - 1 - i];
}

/* Where the byte of weight 256^i lies in an array of native words, lowest word first. */
static inline size_t byte_position(size_t i, size_t word_size) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? i ^ (word_size - 1) : i;
}

/* Fills `count` words, lowest first, from a big-endian number that fits them. */
static inline void words_from_bytes(void *words, size_t count, size_t word_size,
                                    const uint8_t *bytes, size_t size) {
    memset(words, 0, count * word_size);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)words)[byte_position(i, word_size)] = bytes[size - 1 - i];
}

/* Writes the words big-endian. Gives up if they do not fit: dropping bytes could hide a fault. */
static inline void bytes_from_words(uint8_t *bytes, size_t size, const void *words, size_t count,
                                    size_t word_size) {
    memset(bytes, 0, size);
    for (size_t i = 0; i < count * word_size; i++) {
        uint8_t byte = ((const uint8_t *)words)[byte_position(i, word_size)];
        if (i < size)
            bytes[size - 1 - i] = byte;
        else if (byte != 0)
            bench_fail("a result is longer than the modulus");
    }
}

/* A big-endian number of at most 8 bytes. */
static inline uint64_t word_from_bytes(const uint8_t *bytes, size_t size) {
    uint64_t word;
    words_from_bytes(&word, 1, sizeof word, bytes, size);
    return word;
}

static inline void bytes_from_word(uint8_t *bytes, size_t size, uint64_t word) {
    bytes_from_words(bytes, size, &word, 1, sizeof word);
}

/* Writes the exponents of a binary field's polynomial, highest first, and returns how many it has.
 * Only the first `room` are written. */
static inline size_t polynomial_exponents(int *exponents, size_t room, const bench_field *field) {
    const bench_number *f = &field->modulus;
    size_t count = 0;
    for (size_t i = field->bits + 1; i-- > 0;) {
        if (((f->bytes[f->size - 1 - i / 8] >> (i % 8)) & 1) == 0)
            continue;
        if (count < room)
            exponents[count] = (int)i;
        count++;
    }
    return count;
}

/* Starts the encoding of a point whose coordinates take `size` bytes each, and returns `finite`.
 * If it is true, the caller goes on to write x at bytes + 1 and y at bytes + 1 + size. */
static inline bool start_point(uint8_t *bytes, size_t size, bool finite) {
    memset(bytes, 0, 1 + 2 * size);
    bytes[0] = finite;
    return finite;
}

#endif
