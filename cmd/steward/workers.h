/* Starts workers, passes requests to them, and stops them. The client gives each its number. */
#ifndef STEWARD_WORKERS_H
#define STEWARD_WORKERS_H

#include <stdint.h>

#include "buffer.h"

typedef enum { RUNNING, EXITED, SIGNALLED, CLOSED, TIMED_OUT } worker_state;

typedef struct {
    worker_state state;
    int code;             /* the exit status or the signal */
    uint64_t nanoseconds; /* from the request to its reply */
    buffer output;
    const buffer *log; /* the end of its standard error, unless the reply was `ok` */
} answer;

/* The worker pins itself to the core or, if that is negative, takes all that the steward may use.
 * The steward joins it there, so that the core never idles between two samples. */
void worker_start(unsigned long number, long core, char *const *arguments);

/* Returns the answer, which lasts until the next one. A worker that has failed once is gone. */
const answer *worker_ask(unsigned long number, uint64_t patience, const char *request, size_t size);

void worker_stop(unsigned long number);

/* Kills every worker with its children. A signal handler may call this. */
void workers_kill(void);

#endif
