#include "subject.h"

#include "text.h"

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
    if (text_equal(name, "binary"))
        return BENCH_BINARY;
    if (text_equal(name, "extension"))
        return BENCH_EXTENSION;
    if (text_equal(name, "quadratic"))
        return BENCH_QUADRATIC;
    reply_and_exit("fail", "the worker does not know this family of fields");
}

static int parse_form(const char *name) {
    if (text_equal(name, "weierstrass"))
        return BENCH_WEIERSTRASS;
    if (text_equal(name, "binary"))
        return BENCH_BINARY_CURVE;
    if (text_equal(name, "montgomery"))
        return BENCH_MONTGOMERY;
    if (text_equal(name, "edwards"))
        return BENCH_EDWARDS;
    if (text_equal(name, "hyperelliptic"))
        return BENCH_HYPERELLIPTIC;
    if (text_equal(name, "kummer"))
        return BENCH_KUMMER;
    reply_and_exit("fail", "the worker does not know this form of curve");
}

/* Stores one line's value. Unknown keys are passed over, so that later harnesses can add some. */
static void describe(bench_field *field, bench_curve *curve, const char *key, const char *value) {
    const struct {
        const char *key;
        size_t *size;
        bench_number *number;
    } slots[] = {
        {"bits", &field->bits, NULL},
        {"bytes", &field->bytes, NULL},
        {"degree", &field->degree, NULL},
        {"modulus", NULL, &field->modulus},
        {"non_residue", NULL, &field->non_residue},
        {"a", NULL, &curve->a},
        {"b", NULL, &curve->b},
        {"gx", NULL, &curve->gx},
        {"gy", NULL, &curve->gy},
        {"genus", &curve->genus, NULL},
        {"f", NULL, &curve->f},
        {"constants", NULL, &curve->constants},
        {"base", NULL, &curve->base},
        {"order", NULL, &curve->order},
        {"cofactor", NULL, &curve->cofactor},
        {"point_bytes", &curve->point_bytes, NULL},
        {"scalar_bits", &curve->scalar_bits, NULL},
        {"scalar_bytes", &curve->scalar_bytes, NULL},
    };
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) {
        if (text_equal(key, slots[i].key) && slots[i].size)
            *slots[i].size = (size_t)request_decimal(value);
        else if (text_equal(key, slots[i].key) && slots[i].number)
            *slots[i].number = parse_number(value);
    }
    if (text_equal(key, "field"))
        field->name = value;
    else if (text_equal(key, "family"))
        field->family = parse_family(value);
    else if (text_equal(key, "constant"))
        field->constant = request_decimal(value);
    else if (text_equal(key, "curve"))
        curve->name = value;
    else if (text_equal(key, "form"))
        curve->form = parse_form(value);
}

void subject_read(const request *r, bench_field *field, bench_curve *curve) {
    char *rest = worker_allocate(r->size + 1); /* The implementation may keep pointers into it. */
    for (size_t i = 0; i < r->size; i++)
        rest[i] = (char)r->payload[i];
    while (*rest) {
        char *value = text_cut(&rest, '\n');
        const char *key = text_cut(&value, '=');
        describe(field, curve, key, value);
    }
    require(field->family != 0, "the field has no family");
    require(!curve->name || curve->form != 0, "the curve has no form");
}
