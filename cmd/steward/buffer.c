#include "buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 65536, LINE = 256 };

void give_up(const char *what) {
    perror(what);
    exit(1);
}

static char *room_for(buffer *b, size_t size) {
    if (!b->bytes || b->size + size >= b->capacity) {
        b->capacity = 2 * (b->size + size) + 1;
        char *larger = realloc(b->bytes, b->capacity);
        if (!larger)
            give_up("cannot allocate memory");
        b->bytes = larger;
    }
    return b->bytes + b->size;
}

void buffer_add(buffer *b, const void *bytes, size_t size) {
    char *end = room_for(b, size);
    if (size > 0)
        memcpy(end, bytes, size);
    end[size] = '\0';
    b->size += size;
}

void buffer_print(buffer *b, const char *format, ...) {
    char line[LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments); /* NOLINT(clang-analyzer-valist.*) */
    va_end(arguments);
    buffer_add(b, line, strlen(line));
}

void buffer_drop(buffer *b, size_t size) {
    if (size > 0) {
        b->size -= size;
        memmove(b->bytes, b->bytes + size, b->size + 1);
    }
}

ssize_t buffer_read(buffer *b, int file) {
    ssize_t got = read(file, room_for(b, BLOCK), BLOCK);
    b->size += got > 0 ? (size_t)got : 0;
    b->bytes[b->size] = '\0';
    return got;
}
