/* A buffer holds bytes, and grows as they come. */
#ifndef STEWARD_BUFFER_H
#define STEWARD_BUFFER_H

#include <stddef.h>
#include <sys/types.h>

typedef struct {
    char *bytes; /* These are followed by a zero, unless the pointer is NULL. */
    size_t size, capacity;
} buffer;

void buffer_add(buffer *b, const void *bytes, size_t size);
__attribute__((format(printf, 2, 3))) void buffer_print(buffer *b, const char *format, ...);

/* Removes the first `size` bytes. */
void buffer_drop(buffer *b, size_t size);

/* Adds what one read of the file gives, and returns what that read returned. */
ssize_t buffer_read(buffer *b, int file);

/* Says on standard error what has failed and why, and exits. */
__attribute__((noreturn)) void give_up(const char *what);

#endif
