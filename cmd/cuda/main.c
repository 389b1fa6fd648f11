/* The CUDA worker: answers the requests of docs/protocol.md for one implementation on a GPU. */
#include <string.h>

#include "hello.h"
#include "requests.h"
#include "system.h"

static void serve(request *r) {
    static const struct {
        const char *verb;
        void (*serve)(request *);
    } known[] = {{"hello", serve_hello},   {"eval", serve_eval},     {"load", serve_load},
                 {"derive", serve_derive}, {"launch", serve_launch}, {"transfer", serve_transfer}};
    const char *verb = request_word(r);
    require((strcmp(verb, "hello") == 0) == (size_of.value == 0), "hello comes first, and once");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(verb, known[i].verb) == 0) {
            known[i].serve(r);
            device_require(cudaDeviceSynchronize(), "running a kernel");
            reply_send();
            return;
        }
    }
    reply_and_exit("fail", "unknown request");
}

int main(void) {
    request r;
    system_start();
    while (request_read(&r))
        serve(&r);
    return 0;
}
