/* Shows the prover the worker's values as they lie in memory, and the code that works on them. */
#include "serve.h"
#include "setup.h"
#include "text.h"

/* Sends the addresses of an operation and of the three values that it is given, and their size. */
static void reply_places(const operation *op, const pool *values) {
    reply_number((uintptr_t)op->function);
    for (size_t i = 0; i < values->count; i++)
        reply_number((uintptr_t)pool_at(values, i));
    reply_number(values->stride);
}

static void run_case(request *r, const char *what, const pool *values) {
    size_t size = values->stride, encoded_size = worker_layout.encoded_size;
    uint8_t *out = pool_at(values, 0), *a = pool_at(values, 1), *b = pool_at(values, 2);
    if (text_equal(what, "encode")) {
        __builtin_memcpy(a, request_bytes(r, size), size);
        worker_layout.value.encode(reply_bytes(encoded_size), a);
        return;
    }
    if (text_equal(what, "decode")) {
        worker_layout.value.decode(out, request_bytes(r, encoded_size));
    } else {
        __builtin_memcpy(a, request_bytes(r, size), size);
        __builtin_memcpy(b, request_bytes(r, size), size);
        operation_named(what)->once(out, a, b);
    }
    __builtin_memcpy(reply_bytes(size), out, size);
}

void serve_raw(request *r) {
    static pool values;
    if (!values.bytes)
        values = worker_pool(VALUE, 3);
    const char *what = request_word(r);
    if (text_equal(what, "places")) {
        reply_places(operation_named(request_word(r)), &values);
    } else if (text_equal(what, "memory")) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the harness read it in the memory map. */
        const void *address = (const void *)request_number(r);
        size_t size = request_number(r);
        __builtin_memcpy(reply_bytes(size), address, size);
    } else {
        for (size_t cases = request_number(r); cases > 0; cases--)
            run_case(r, what, &values);
    }
}
