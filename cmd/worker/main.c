/* The worker answers the requests of docs/protocol.md for one implementation. */
#include "serve.h"
#include "setup.h"
#include "system.h"
#include "text.h"

__attribute__((aligned(64))) void empty_call(void *r, const void *a, const void *b) {
    (void)r, (void)a, (void)b;
}

static void serve(request *r) {
    const char *verb = request_word(r);
    require(text_equal(verb, "hello") == (worker_layout.lanes == 0), "hello comes first, and once");
    if (text_equal(verb, "hello"))
        serve_hello(r);
    else if (text_equal(verb, "eval"))
        serve_eval(r);
    else if (text_equal(verb, "load"))
        serve_load(r);
    else if (text_equal(verb, "derive"))
        serve_derive(r);
    else if (text_equal(verb, "time"))
        serve_time(r);
    else if (text_equal(verb, "follow"))
        serve_follow(r);
    else if (text_equal(verb, "raw"))
        serve_raw(r);
    else
        reply_and_exit("fail", "unknown request");
    reply_send();
}

int main(void) {
    request r;
    system_start();
    while (request_read(&r))
        serve(&r);
    system_exit(0);
}
