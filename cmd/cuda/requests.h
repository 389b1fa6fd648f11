/* The requests of docs/protocol.md that follow the handshake. */
#ifndef CUDA_REQUESTS_H
#define CUDA_REQUESTS_H

#include "wire.h"

void serve_eval(request *r);
void serve_load(request *r);
void serve_derive(request *r);
void serve_launch(request *r);
void serve_transfer(request *r);

#endif
