/* Runs a straight-line program on many cases, for the check: one kernel for each step, and one
 * thread for each case. Every value lies between margins, and inputs must keep their value. */
#include <stdio.h>
#include <string.h>

#include "hello.h"
#include "requests.h"
#include "system.h"

enum { REGISTERS = 2 * BENCH_DOT_MAX + 2, MARGIN = 64 };

static size_t cases;

/* A register that this request has not yet written has no bytes. */
static device_array registers[REGISTERS];

__attribute__((noreturn)) static void report(size_t at, const char *name, const char *fault) {
    char reason[128];
    snprintf(reason, sizeof reason, "%s %s", name, fault);
    worker_case = at + 1;
    reply_and_exit("wrong", reason);
}

/* Returns a poisoned register. A margin comes before each entry, and after the last. */
static device_array fresh_register(size_t number) {
    static memory room[REGISTERS];
    require(number < REGISTERS, "there is no such register");
    size_t stride = (size_of.value + MARGIN - 1) / MARGIN * MARGIN + MARGIN;
    registers[number] = device_entries(&room[number], stride, cases + 1);
    registers[number].bytes += MARGIN;
    return registers[number];
}

static device_array written_register(size_t number) {
    require(number < REGISTERS && registers[number].bytes, "a step reads an empty register");
    return registers[number];
}

static const uint8_t *download(memory *m, const uint8_t *bytes, size_t size) {
    device_copy(host_memory(m, size), bytes, size);
    return m->bytes;
}

static void check_margins(device_array values, const char *name) {
    static memory copy;
    size_t size = MARGIN + cases * values.stride, gap = values.stride - size_of.value;
    const uint8_t *bytes = download(&copy, values.bytes - MARGIN, size);
    for (size_t at = 0; at < MARGIN; at++)
        if (bytes[at] != POISON)
            report(0, name, "wrote before the start of a value");
    for (size_t i = 0; i < cases; i++) {
        const uint8_t *after = bytes + MARGIN + i * values.stride + size_of.value;
        for (size_t at = 0; at < gap; at++)
            if (after[at] != POISON)
                report(i + (2 * at > gap && i + 1 < cases), name, "wrote outside a value");
    }
}

/* Bytes that changed are no fault in themselves, since a value may be normalised in place. */
static void check_input(device_array now, const uint8_t *before, bool is_value, const char *name) {
    static memory copy, earlier, encodings;
    size_t size = cases * now.stride, each = now.stride;
    const uint8_t *after = download(&copy, now.bytes, size);
    if (memcmp(before, after, size) == 0)
        return;
    if (is_value) {
        check_margins(now, name);
        each = size_of.encoding;
        device_array old = upload(&earlier, before, now.stride, now.stride, cases);
        before =
            memcpy(host_memory(&encodings, cases * each), values_encode(old, cases), cases * each);
        after = values_encode(now, cases);
    }
    for (size_t i = 0; i < cases; i++)
        if (memcmp(before + i * each, after + i * each, each) != 0)
            report(i, name, "changed an input");
}

/* Runs the request's next step, and returns its result. */
static device_array run_step(request *r, device_array scalars) {
    static memory copies[2];
    const device_operation *op = operation_named(request_word(r));
    const operand_kind kinds[2] = {op->a, op->b};
    size_t result = request_number(r);
    device_array inputs[2] = {{NULL, 0}, {NULL, 0}};
    const uint8_t *before[2] = {NULL, NULL};
    bool aliased = false;
    for (size_t i = 0; i < 2; i++) {
        size_t number = request_number(r);
        if (kinds[i] == NO_OPERAND)
            continue;
        inputs[i] = kinds[i] == SCALAR_OPERAND ? scalars : written_register(number);
        require(inputs[i].bytes != NULL, "the case has no scalar");
        if (kinds[i] == VALUE_OPERAND && number == result)
            aliased = true;
        else
            before[i] = download(&copies[i], inputs[i].bytes, cases * inputs[i].stride);
    }
    device_array output = aliased ? registers[result] : fresh_register(result);

    /* A spare thread reads the values that it decoded, and not a case's aliased input while that is
     * written. It has no scalar of its own, so there it repeats one of the cases. */
    size_t size = op->b == SCALAR_OPERAND ? cases : cases + BLOCK_THREADS;
    kernel_task task = {output, inputs[0], inputs[1], 0, (unsigned)size, 0};
    device_launch(op->once, task, cases);
    check_margins(output, op->name);
    for (size_t i = 0; i < 2; i++)
        if (before[i])
            check_input(inputs[i], before[i], kinds[i] == VALUE_OPERAND, op->name);
    return output;
}

void serve_eval(request *r) {
    static memory scalar_room;
    cases = request_number(r);
    size_t values = request_number(r), scalar_size = request_number(r) * size_of.scalar;
    size_t stride = values * size_of.encoding + scalar_size;
    require(cases > 0 && values <= REGISTERS, "the operands do not fit the registers");
    const uint8_t *operands = request_bytes(r, cases * stride);

    memset(registers, 0, sizeof registers);
    for (size_t i = 0; i < values; i++) {
        values_decode(fresh_register(i), operands + i * size_of.encoding, stride, cases);
        check_margins(registers[i], "the decoder");
    }
    device_array scalars = {NULL, 0}, result = registers[0];
    if (scalar_size > 0)
        scalars = upload(&scalar_room, operands + stride - scalar_size, scalar_size, stride, cases);
    while (*r->words)
        result = run_step(r, scalars);
    require(result.bytes != NULL, "the program has no result");
    memcpy(reply_bytes(cases * size_of.encoding), values_encode(result, cases),
           cases * size_of.encoding);
}
