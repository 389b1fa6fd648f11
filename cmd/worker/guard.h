/* Calls the implementation on memory that has margins, and answers `wrong` if it writes where it
 * must not or changes a callee-saved register. */
#ifndef WORKER_GUARD_H
#define WORKER_GUARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "abi.h"

/* A region is memory between two margins. Keep this record in static memory, out of the way of an
 * overrun that passes a margin. */
typedef struct region {
    uint8_t *bytes;
    size_t size;
    const char *read_only; /* This names an input whose very bytes must stay, or is NULL. */

    uint8_t *snapshot; /* The remaining members belong to guard.c. */
    uint8_t fill;
    bool unswept;
    struct region *next_unswept;
} region;

/* A place is an address within a region. Its region is NULL for memory that has no margins. */
typedef struct {
    uint8_t *at;
    region *home;
} place;

/* The arguments are the output, each input whose address is not NULL, and then `terms`. */
typedef struct {
    const char *name;
    any_function function;
    place output, inputs[2];
    size_t terms;
} call;

/* Gives the region `size` zeroed bytes, which start `offset` bytes past a 64-byte boundary. */
void region_allocate(region *r, size_t size, size_t offset);

static inline place region_start(region *r) {
    return (place){r->bytes, r};
}

/* Makes the call, and returns whether the bytes of an input changed. That alone is no fault, since
 * an implementation may normalise a value in place. Only the nearest bytes of each margin are
 * looked at, until guard_sweep has failed. */
bool guard_call(const call *c);

/* Returns whether the whole margins of the regions used since the last sweep are intact. If not, it
 * mends them, and guard_call looks at whole margins from then on: the same calls, made again, show
 * which of them is at fault. */
bool guard_sweep(void);

/* Answers that the call changed the value of inputs[input], or of that entry of an array. */
__attribute__((noreturn)) void guard_report_input(const call *c, size_t input, size_t entry);

#endif
