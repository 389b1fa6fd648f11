/* What every FLINT route needs. */
#ifndef FLINT_LIBRARY_H
#define FLINT_LIBRARY_H

#include <adapter.h>
#include <gmp.h>

#include <flint/flint.h>

__attribute__((noreturn)) static inline void report_abort(void) {
    bench_fail("FLINT raised an error");
}

static inline void start_flint(void) {
    bench_label("version", flint_version);
    flint_set_abort(report_abort);
}

#endif
