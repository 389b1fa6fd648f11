/* Reads the description of a field or curve that comes with `hello`. */
#ifndef WORKER_SUBJECT_H
#define WORKER_SUBJECT_H

#include "fieldbench.h"
#include "wire.h"

/* Fills the zeroed field and curve from the request's payload. The curve's name stays NULL for a
 * field. An unknown family or form ends the worker with a `fail` reply. */
void subject_read(const request *r, bench_field *field, bench_curve *curve);

#endif
