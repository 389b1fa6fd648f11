#include "setup.h"

#include "text.h"

enum { PROTOCOL = 1, MAX_LANES = 64, MAX_VALUE_SIZE = 1 << 20 };

layout worker_layout;
uint64_t bench_counts[BENCH_COUNT_KINDS];

static bench_field field;
static bench_curve curve;
static bench_setup setup;
static bool initialising;

static bench_number parse_number(const char *hex) {
    size_t size = text_length(hex) / 2;
    uint8_t *bytes = worker_allocate(size);
    for (size_t i = 0; i < 2 * size; i++)
        bytes[i / 2] = (uint8_t)(16 * bytes[i / 2] + hex[i] - (hex[i] <= '9' ? '0' : 'a' - 10));
    return (bench_number){bytes, size, hex};
}

static int parse_family(const char *name) {
    if (text_equal(name, "prime"))
        return BENCH_PRIME;
    return text_equal(name, "binary") ? BENCH_BINARY : BENCH_EXTENSION;
}

static int parse_form(const char *name) {
    if (text_equal(name, "weierstrass"))
        return BENCH_WEIERSTRASS;
    if (text_equal(name, "hyperelliptic"))
        return BENCH_HYPERELLIPTIC;
    return text_equal(name, "binary") ? BENCH_BINARY_CURVE : BENCH_MONTGOMERY;
}

/* Unknown keys are passed over, so that later harnesses can add some. */
static void describe(const char *key, const char *value) {
    static const struct {
        const char *key;
        size_t *size;
        bench_number *number;
    } slots[] = {
        {"bits", &field.bits, NULL},
        {"bytes", &field.bytes, NULL},
        {"degree", &field.degree, NULL},
        {"modulus", NULL, &field.modulus},
        {"a", NULL, &curve.a},
        {"b", NULL, &curve.b},
        {"gx", NULL, &curve.gx},
        {"gy", NULL, &curve.gy},
        {"genus", &curve.genus, NULL},
        {"f", NULL, &curve.f},
        {"order", NULL, &curve.order},
        {"cofactor", NULL, &curve.cofactor},
        {"point_bytes", &curve.point_bytes, NULL},
        {"scalar_bits", &curve.scalar_bits, NULL},
        {"scalar_bytes", &curve.scalar_bytes, NULL},
    };
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) {
        if (text_equal(key, slots[i].key) && slots[i].size)
            *slots[i].size = (size_t)request_decimal(value);
        else if (text_equal(key, slots[i].key) && slots[i].number)
            *slots[i].number = parse_number(value);
    }
    if (text_equal(key, "field"))
        field.name = value;
    else if (text_equal(key, "family"))
        field.family = parse_family(value);
    else if (text_equal(key, "constant"))
        field.constant = request_decimal(value);
    else if (text_equal(key, "curve"))
        curve.name = value;
    else if (text_equal(key, "form"))
        curve.form = parse_form(value);
}

static void read_subject(const request *r) {
    char *rest = worker_allocate(r->size + 1); /* the implementation may keep pointers into it */
    for (size_t i = 0; i < r->size; i++)
        rest[i] = (char)r->payload[i];
    while (*rest) {
        char *value = text_cut(&rest, '\n');
        const char *key = text_cut(&value, '=');
        describe(key, value);
    }
}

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
    read_subject(r);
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

pool worker_pool(kind holds, size_t count) {
    size_t size = holds == VALUE  ? *worker_layout.value.size
                  : holds == WIDE ? setup.wide_size
                                  : worker_layout.scalar_size;
    require(size > 0 && size <= MAX_VALUE_SIZE,
            holds == WIDE ? "bench_wide_size must be from 1 byte to 1 MiB"
            : curve.name  ? "bench_point_size must be from 1 byte to 1 MiB"
                          : "bench_element_size must be from 1 byte to 1 MiB");
    pool p = {worker_allocate(count * size), size, count, holds};
    void (*construct)(void *) = holds == VALUE  ? worker_layout.value.construct
                                : holds == WIDE ? offered_hooks.wide.construct
                                                : NULL;
    for (size_t i = 0; construct && i < count; i++)
        construct(pool_at(&p, i));
    return p;
}

void reply_value(const void *value) {
    enum { FILLER = 0xa5, GUARD = 64 };
    static uint8_t *scratch;
    if (!scratch)
        scratch = worker_allocate(worker_layout.encoded_size + GUARD);

    /* The filler shows bytes that the encoder leaves unwritten, and any written past the end. */
    for (size_t i = 0; i < worker_layout.encoded_size + GUARD; i++)
        scratch[i] = FILLER;
    worker_layout.value.encode(scratch, value);
    for (size_t i = 0; i < GUARD; i++)
        require(scratch[worker_layout.encoded_size + i] == FILLER,
                "the encoder wrote more bytes than this field's encoding has");
    uint8_t *out = reply_bytes(worker_layout.encoded_size);
    for (size_t i = 0; i < worker_layout.encoded_size; i++)
        out[i] = scratch[i];
}
