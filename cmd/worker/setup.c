#include "setup.h"

#include "subject.h"
#include "text.h"

enum { PROTOCOL = 1, MAX_LANES = 64, MAX_VALUE_SIZE = 1 << 20 };

layout worker_layout;
uint64_t bench_counts[BENCH_COUNT_KINDS];

static bench_field field;
static bench_curve curve;
static bench_setup setup;
static bool initialising;

static void reply_on_one_line(const char *text) {
    for (; *text; text++)
        *reply_bytes(1) = *text == '\n' ? ' ' : (uint8_t)*text;
}

void bench_label(const char *key, const char *value) {
    require(initialising, "bench_label was called outside bench_init");
    reply_on_one_line(key);
    reply_text("=");
    reply_on_one_line(value ? value : "");
    reply_text("\n");
}

void bench_fail(const char *reason) {
    reply_and_exit(initialising ? "unsupported" : "fail", reason ? reason : "no reason given");
}

static size_t or_default(const size_t *given, size_t fallback) {
    return given ? *given : fallback;
}

static void initialise(void) {
    setup = (bench_setup){.field = &field,
                          .curve = curve.name ? &curve : NULL,
                          .element_size = or_default(offered_hooks.element.size, 0),
                          .wide_size = or_default(offered_hooks.wide.size, 0),
                          .point_size = or_default(offered_hooks.point.size, 0),
                          .lanes = or_default(offered_hooks.lanes, 1)};
    initialising = true;
    for (const char *c = offered_hooks.labels ? offered_hooks.labels : ""; *c; c++)
        *reply_bytes(1) = *c == ';' ? '\n' : (uint8_t)*c;
    reply_text("\n");
    const char *refusal = offered_hooks.init ? offered_hooks.init(&setup) : NULL;
    if (refusal)
        bench_fail(refusal);
    initialising = false;
}

static bool serves(const operation *op) {
    return text_equal(op->name, "floor") || op->on_points == (curve.name != NULL);
}

void serve_hello(request *r) {
    require(request_number(r) == PROTOCOL, "this worker speaks version 1 of the protocol");
    subject_read(r, &field, &curve);
    worker_layout.value = curve.name ? offered_hooks.point : offered_hooks.element;
    initialise();
    if (!worker_layout.value.decode || !worker_layout.value.encode)
        reply_and_exit("unsupported",
                       curve.name ? "has no curve operations" : "has no field operations");

    worker_layout.value.size = curve.name ? &setup.point_size : &setup.element_size;
    worker_layout.lanes = setup.lanes;
    worker_layout.encoded_size = setup.lanes * (curve.name ? curve.point_bytes : field.bytes);
    worker_layout.scalar_size = setup.lanes * curve.scalar_bytes;
    require(setup.lanes >= 1 && setup.lanes <= MAX_LANES, "bench_lanes must be from 1 to 64");

    reply_number(PROTOCOL);
    reply_text("lanes=");
    reply_decimal(setup.lanes);
    reply_text("\nops=");
    for (const operation *op = offered_operations; op->name; op++) {
        if (serves(op)) {
            reply_text(op->name);
            reply_text(",");
        }
    }
}

const operation *operation_named(const char *name) {
    for (const operation *op = offered_operations; op->name; op++)
        if (text_equal(op->name, name) && serves(op))
            return op;
    reply_and_exit("fail", "no such operation is offered");
}

const representation *representation_of(kind holds) {
    return holds == WIDE ? &offered_hooks.wide : &worker_layout.value;
}

size_t worker_size(kind holds) {
    size_t size = holds == VALUE  ? *worker_layout.value.size
                  : holds == WIDE ? setup.wide_size
                                  : worker_layout.scalar_size;
    require(size > 0 && size <= MAX_VALUE_SIZE,
            holds == WIDE ? "bench_wide_size must be from 1 byte to 1 MiB"
            : curve.name  ? "bench_point_size must be from 1 byte to 1 MiB"
                          : "bench_element_size must be from 1 byte to 1 MiB");
    return size;
}

pool worker_pool(kind holds, size_t count) {
    size_t size = worker_size(holds);
    pool p = {worker_allocate(count * size), size, count, holds};
    void (*construct)(void *) = holds == SCALAR ? NULL : representation_of(holds)->construct;
    for (size_t i = 0; construct && i < count; i++)
        construct(pool_at(&p, i));
    return p;
}
