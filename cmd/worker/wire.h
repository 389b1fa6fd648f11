/* A request or a reply is a line of words, the last of which is the size of the bytes that follow.
 */
#ifndef WORKER_WIRE_H
#define WORKER_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *words;      /* These are the words not yet taken, without the size. */
    uint8_t *payload; /* A zero byte follows it. It is valid until the next request. */
    size_t size;
} request;

/* Returns false at the end of the input. */
bool request_read(request *r);
const char *request_word(request *r);
size_t request_number(request *r);

/* Takes the next bytes of the payload. */
const uint8_t *request_bytes(request *r, size_t size);

/* A reply is gathered piece by piece. reply_bytes returns room that is valid until the next call.
 */
void reply_number(uint64_t value);
uint8_t *reply_bytes(size_t size);
void reply_text(const char *text);
void reply_decimal(uint64_t value);
void reply_send(void);

/* Drops what was gathered, answers with this word and the reason, and ends the worker. */
__attribute__((noreturn)) void reply_and_exit(const char *word, const char *reason);

/* These two end the worker with a `fail` reply when they cannot do their job. */
uint64_t request_decimal(const char *digits);
void *worker_allocate(size_t size);

static inline void require(bool condition, const char *reason) {
    if (!condition)
        reply_and_exit("fail", reason);
}

#endif
