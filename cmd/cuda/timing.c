/* The pools of operands, and the two kinds of timed sample: with the data resident on the device,
 * and with their transfers. */
#include <string.h>

#include "hello.h"
#include "requests.h"
#include "system.h"

enum { POOLS = 8, MAX_BATCH = 1 << 24 };

typedef struct {
    memory room;
    device_array entries;
    size_t count;
    operand_kind holds;
} pool;

static pool pools[POOLS];

static pool *take_pool(request *r) {
    size_t number = request_number(r);
    require(number < POOLS, "there is no such pool");
    return &pools[number];
}

void serve_load(request *r) {
    pool *p = take_pool(r);
    p->holds = strcmp(request_word(r), "scalars") == 0 ? SCALAR_OPERAND : VALUE_OPERAND;
    p->count = request_number(r);
    require(p->count > 0, "a pool cannot be empty");
    size_t size = p->holds == SCALAR_OPERAND ? size_of.scalar : size_of.encoding;
    const uint8_t *bytes = request_bytes(r, p->count * size);
    if (p->holds == SCALAR_OPERAND) {
        p->entries = upload(&p->room, bytes, size, size, p->count);
    } else {
        p->entries = device_entries(&p->room, size_of.value, p->count);
        values_decode(p->entries, bytes, size, p->count);
    }
}

static device_array operands(const pool *p, operand_kind wanted, size_t size) {
    if (wanted == NO_OPERAND)
        return (device_array){NULL, 0};
    require(p->holds == wanted && size > 0 && size <= p->count,
            "the pool does not hold this operation's operands");
    return p->entries;
}

/* Reads the words A B SIZE. */
static kernel_task take_task(request *r, const device_operation *op) {
    const pool *a = take_pool(r), *b = take_pool(r);
    size_t size = request_number(r);
    return (kernel_task){
        .a = operands(a, op->a, size), .b = operands(b, op->b, size), .size = (unsigned)size};
}

void serve_derive(request *r) {
    pool *p = take_pool(r);
    const device_operation *op = operation_named(request_word(r));
    kernel_task task = take_task(r, op);
    p->holds = VALUE_OPERAND;
    p->count = task.size;
    task.r = p->entries = device_entries(&p->room, size_of.value, p->count);
    device_launch(op->once, task, p->count);
}

/* Replies with the first `period` results. All others must repeat those, as their operands do. */
static void reply_results(device_array results, size_t count, size_t period) {
    size_t shown = (count < period ? count : period) * size_of.encoding;
    const uint8_t *encodings = values_encode(results, count);
    if (memcmp(encodings, encodings + shown, count * size_of.encoding - shown) != 0)
        reply_and_exit("wrong", "two threads got different results from the same operands");
    memcpy(reply_bytes(shown), encodings, shown);
}

void serve_launch(request *r) {
    static memory results;
    const device_operation *op = operation_named(request_word(r));
    kernel_task task = take_task(r, op);
    task.start = (unsigned)request_number(r);
    size_t waves = request_number(r);
    task.rounds = (unsigned)request_number(r);
    kernel *function = task.rounds > 0 ? op->chain : op->once;
    require(function != NULL, "this operation has no chain");
    size_t count = waves > 0 ? waves * device_capacity(function) : 1;
    require(count <= MAX_BATCH, "the sample is too large");

    /* The first launch loads the code and wakes the clocks. Its results are poisoned again. */
    task.r = device_entries(&results, size_of.value, count);
    device_launch(function, task, count);
    device_poison(task.r.bytes, count * size_of.value);
    reply_number(device_time(function, task, count));
    reply_number(count);
    reply_results(task.r, count, task.size);
}

/* Returns the operands of `count` values in page-locked memory, repeating the pool's entries. */
static uint8_t *gathered(memory *m, device_array from, const kernel_task *task, size_t count) {
    static memory copy;
    if (!from.bytes)
        return NULL;
    uint8_t *entries = host_memory(&copy, task->size * from.stride);
    uint8_t *batch = host_memory(m, count * from.stride);
    device_copy(entries, from.bytes, task->size * from.stride);
    for (size_t i = 0; i < count; i++)
        memcpy(batch + i * from.stride, entries + (task->start + i) % task->size * from.stride,
               from.stride);
    return batch;
}

static void queue_copy(void *to, const void *from, size_t size) {
    if (size > 0)
        device_require(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, NULL), "copying");
}

void serve_transfer(request *r) {
    static memory on_host[3], on_device[3];
    const device_operation *op = operation_named(request_word(r));
    kernel_task given = take_task(r, op);
    given.start = (unsigned)request_number(r);
    size_t count = request_number(r), repeats = request_number(r);
    require(count > 0 && count <= MAX_BATCH && repeats > 0, "the batch is empty or too large");

    const uint8_t *a = gathered(&on_host[0], given.a, &given, count);
    const uint8_t *b = gathered(&on_host[1], given.b, &given, count);
    uint8_t *results = host_memory(&on_host[2], count * size_of.value);
    uint64_t least = UINT64_MAX;
    kernel_task task = {.size = (unsigned)count};
    for (size_t i = 0; i < repeats; i++) {
        task.a = device_entries(&on_device[0], given.a.stride, count);
        task.b = device_entries(&on_device[1], given.b.stride, count);
        task.r = device_entries(&on_device[2], size_of.value, count);
        device_require(cudaDeviceSynchronize(), "filling memory");
        uint64_t start = system_nanoseconds();
        queue_copy(task.a.bytes, a, count * task.a.stride);
        queue_copy(task.b.bytes, b, count * task.b.stride);
        device_launch(op->once, task, count);
        queue_copy(results, task.r.bytes, count * size_of.value);
        device_require(cudaDeviceSynchronize(), "running a kernel");
        uint64_t taken = system_nanoseconds() - start;
        least = taken < least ? taken : least;
    }
    reply_number(least);

    /* What is checked is what arrived on the host. */
    device_poison(task.r.bytes, count * size_of.value);
    device_copy(task.r.bytes, results, count * size_of.value);
    reply_results(task.r, count, given.size);
}
