/* Declares all that the worker needs of its surroundings. A port replaces system.c and nothing
 * else. */
#ifndef WORKER_SYSTEM_H
#define WORKER_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

/* This is the case under evaluation, counted from 1, or 0. A dying worker reports it on standard
 * error. */
extern volatile size_t worker_case;

void system_start(void);
__attribute__((noreturn)) void system_exit(int status);

/* Has the function called first when a bad memory access or an abort is about to end the worker. */
void system_on_crash(void (*last_words)(void));

/* Reads at least one byte of standard input; returns 0 at its end. */
size_t system_read(void *buffer, size_t size);
void system_write(const void *buffer, size_t size);

/* Returns zeroed memory on a 64-byte boundary, which is never freed, or NULL when memory is out. */
void *system_allocate(size_t size);

uint64_t system_nanoseconds(void);

/* Returns the core cycles spent in this thread, or 0 where there is no such counter. */
uint64_t system_cycles(void);

/* Moves the program's and its libraries' code to memory of this process's own, if it can. The
 * physical pages that hold a file stay the same from one process to the next, and an unlucky set
 * of them has made code twice as slow. */
void system_move_code(void);

/* Starts or stops an instruction counter that runs this worker, if one does; see mark.h. */
void system_mark(void);

#endif
