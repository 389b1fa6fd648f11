/* These answer the requests that follow the handshake; docs/protocol.md describes each. */
#ifndef WORKER_SERVE_H
#define WORKER_SERVE_H

#include "wire.h"

void serve_eval(request *r);
void serve_load(request *r);
void serve_derive(request *r);
void serve_time(request *r);
void serve_follow(request *r);
void serve_raw(request *r);

#endif
