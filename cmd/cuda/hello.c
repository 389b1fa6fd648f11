#include "hello.h"

#include <string.h>

#include "subject.h"

enum { PROTOCOL = 1, MAX_VALUE_SIZE = 4096, STACK_SIZE = 4096, MARGIN = 16 };

sizes size_of;
static bool initialising;

static void reply_without(const char *text, char sign, char replacement) {
    for (; text && *text; text++)
        *reply_bytes(1) = (uint8_t)(*text == sign ? replacement : *text);
}

void bench_label(const char *key, const char *value) {
    require(initialising, "bench_label was called outside bench_init");
    reply_without(key, '\n', ' ');
    reply_text("=");
    reply_without(value, '\n', ' ');
    reply_text("\n");
}

void bench_fail(const char *reason) {
    reply_and_exit(initialising ? "unsupported" : "fail", reason ? reason : "no reason given");
}

static void initialise(bench_setup *setup) {
    device_require(cudaFree(NULL), "starting the device");
    initialising = true;
    reply_without(implementation.labels, ';', '\n');
    reply_text("\n");
    const char *refusal = implementation.init ? implementation.init(setup) : NULL;
    device_require(cudaGetLastError(), "running bench_init");
    device_require(cudaDeviceSynchronize(), "running bench_init");
    if (refusal)
        bench_fail(refusal);
    initialising = false;
}

void serve_hello(request *r) {
    static bench_field field;
    static bench_curve curve;
    static bench_setup setup;
    require(request_number(r) == PROTOCOL, "this worker speaks version 1 of the protocol");
    subject_read(r, &field, &curve);
    setup = (bench_setup){.field = &field, .curve = curve.name ? &curve : NULL, .lanes = 1};
    initialise(&setup);
    if (!implementation.decode || !implementation.encode)
        reply_and_exit("unsupported",
                       curve.name ? "has no curve operations" : "has no field operations");
    require(implementation.size > 0 && implementation.size <= MAX_VALUE_SIZE,
            curve.name ? "bench_point_size must be a constant from 1 to 4096"
                       : "bench_element_size must be a constant from 1 to 4096");
    size_of = (sizes){implementation.size * implementation.threads,
                      curve.name ? curve.point_bytes : field.bytes, curve.scalar_bytes};

    reply_number(PROTOCOL);
    reply_text("ops=");
    for (const device_operation *op = implementation.operations; op->name; op++) {
        if (op->once) {
            reply_text(op->name);
            reply_text(",");
        }
    }
}

const device_operation *operation_named(const char *name) {
    /* The compiler cannot size the stack of a function that calls itself, as a square root may.
     * Every thread that the device can hold gets one, so it is not asked for sooner. */
    if (strcmp(name, "sqrt") == 0)
        device_require(cudaDeviceSetLimit(cudaLimitStackSize, STACK_SIZE), "enlarging the stack");
    for (const device_operation *op = implementation.operations; op->name; op++)
        if (op->once && strcmp(op->name, name) == 0)
            return op;
    reply_and_exit("fail", "no such operation is offered");
}

device_array upload(memory *m, const uint8_t *bytes, size_t size, size_t stride, size_t count) {
    static memory staging;
    uint8_t *packed = host_memory(&staging, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy(packed + i * size, bytes + i * stride, size);
    device_array entries = device_entries(m, size, count);
    device_copy(entries.bytes, packed, count * size);
    return entries;
}

void values_decode(device_array values, const uint8_t *encodings, size_t stride, size_t count) {
    static memory given;
    device_array bytes = upload(&given, encodings, size_of.encoding, stride, count);
    device_launch(implementation.decode,
                  (kernel_task){.r = values, .b = bytes, .size = (unsigned)count}, count);
}

const uint8_t *values_encode(device_array values, size_t count) {
    static memory on_device, on_host;
    /* The poison shows bytes that the encoder leaves unwritten, and any written past the end. */
    size_t size = size_of.encoding, stride = size + MARGIN;
    device_array bytes = device_entries(&on_device, stride, count);
    device_launch(implementation.encode,
                  (kernel_task){.r = bytes, .a = values, .size = (unsigned)count}, count);
    uint8_t *encodings = host_memory(&on_host, count * stride);
    device_copy(encodings, bytes.bytes, count * stride);
    for (size_t i = 0; i < count; i++) {
        for (size_t at = size; at < stride; at++)
            if (encodings[i * stride + at] != POISON)
                reply_and_exit("wrong", "the encoder wrote past the end of its output");
        memmove(encodings + i * size, encodings + i * stride, size);
    }
    return encodings;
}
