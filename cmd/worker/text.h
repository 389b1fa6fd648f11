/* These are the few string routines that the worker needs, so that it can do without libc's. */
#ifndef WORKER_TEXT_H
#define WORKER_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DECIMAL_SIZE 20

static inline size_t text_length(const char *text) {
    return __builtin_strlen(text);
}

static inline bool text_equal(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

/* Writes the digits of value, with no terminator, and returns how many. */
static inline size_t text_decimal(char digits[DECIMAL_SIZE], uint64_t value) {
    size_t size = 1;
    for (uint64_t rest = value / 10; rest > 0; rest /= 10)
        size++;
    for (size_t i = size; i-- > 0; value /= 10)
        digits[i] = (char)('0' + value % 10);
    return size;
}

/* Returns the text up to the next separator, which it overwrites, and moves *rest past it. */
static inline char *text_cut(char **rest, char separator) {
    char *start = *rest, *end = start;
    while (*end && *end != separator)
        end++;
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return start;
}

#endif
