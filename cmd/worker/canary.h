/* The canary is two loops that take the same time on a core that nobody else is using. */
#ifndef WORKER_CANARY_H
#define WORKER_CANARY_H

#include <stddef.h>
#include <stdint.h>

/* These are the femtoseconds per step of one dependent chain of additions, which is one core cycle,
 * and of three independent chains side by side. Both are 0 on an architecture that has no canary.
 */
typedef struct {
    uint64_t narrow, wide;
} canary;

canary canary_sing(void);

/* Tries for a short while until wide over narrow is at most this many thousandths; 0 tries once.
 * On a busy host, quiet spells are short and a sample must start as one begins. */
canary canary_await(size_t quiet_ratio);

/* Returns what two readings of the clock in a row differ by, in nanoseconds. */
uint64_t clock_overhead(void);

#endif
