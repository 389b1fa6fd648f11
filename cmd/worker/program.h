/* Turns the steps of an `eval` request into calls on guarded registers. */
#ifndef WORKER_PROGRAM_H
#define WORKER_PROGRAM_H

#include "guard.h"
#include "loops.h"
#include "wire.h"

enum { REGISTERS = 2 * BENCH_DOT_MAX + 2, MAX_STEPS = 512 };

/* A span is a run of registers. */
typedef struct {
    size_t first, count;
} span;

typedef struct {
    const operation *op;
    size_t result;
    span inputs[2]; /* An operand that is absent, or is the scalar, spans no register. */
    call main;      /* A scalar's place is left for each case to fill in. */
    call reduce;    /* This follows a wide result; otherwise its function is NULL. */
} step;

typedef struct {
    size_t length;
    step steps[MAX_STEPS];
    place registers[REGISTERS]; /* Those that the program does not use have no place. */
} program;

/* Reads the request's remaining words as a program whose first `values` registers are operands. */
void program_read(program *p, request *r, size_t values);

#endif
