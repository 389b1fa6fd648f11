/* Fills the pools of operands, and takes one timed sample over them. */
#include "canary.h"
#include "serve.h"
#include "setup.h"
#include "system.h"
#include "text.h"
#include "values.h"

enum { POOLS = 8 };

static pool pools[POOLS];

static pool *take_pool(request *r) {
    size_t number = request_number(r);
    require(number < POOLS, "there is no such pool");
    return &pools[number];
}

/* An operand that the operation does not have is an empty pool with a stride of 0. */
static pool take_operands(request *r, kind wanted) {
    static uint8_t nothing;
    const pool *p = take_pool(r);
    if (wanted == NOTHING)
        return (pool){&nothing, 0, SIZE_MAX, NOTHING};
    require(p->bytes && p->holds == wanted, "the pool does not hold this operation's operands");
    return *p;
}

void serve_load(request *r) {
    pool *p = take_pool(r);
    kind holds = text_equal(request_word(r), "scalars") ? SCALAR : VALUE;
    *p = worker_pool(holds, request_number(r));
    for (size_t i = 0; i < p->count; i++) {
        if (holds == VALUE)
            worker_layout.value.decode(pool_at(p, i), request_bytes(r, worker_layout.encoded_size));
        else
            __builtin_memcpy(pool_at(p, i), request_bytes(r, p->stride), p->stride);
    }
}

void serve_derive(request *r) {
    pool *p = take_pool(r);
    const operation *op = operation_named(request_word(r));
    pool a = take_operands(r, op->a), b = take_operands(r, op->b);
    *p = worker_pool(op->result, request_number(r));
    for (size_t i = 0; i < p->count; i++)
        op->once(pool_at(p, i), pool_at(&a, i), pool_at(&b, i));
}

static const pool *outputs_for(kind result) {
    static pool rings[2];
    pool *ring = &rings[result == WIDE];
    if (!ring->bytes)
        *ring = worker_pool(result, RING);
    return ring;
}

/* Returns the outputs of a batch, each of which is a whole array. */
static const pool *batch_outputs(void) {
    static pool ring;
    if (!ring.bytes) {
        pool values = worker_pool(VALUE, (size_t)RING * BENCH_BATCH_MAX);
        ring = (pool){values.bytes, values.stride * BENCH_BATCH_MAX, RING, VALUE};
    }
    return &ring;
}

/* Returns the output of operation number t. Of a batch, the entries take turns. */
static void *output_of(const operation *op, const pool *out, size_t t) {
    size_t entry = op->is_batch ? t % BENCH_BATCH_MAX : 0;
    return pool_at(out, t % RING) + entry * worker_size(VALUE);
}

/* A wide output is set to the square of the encoded value. */
static void poison(const operation *op, void *output, const uint8_t *encoded) {
    void *value = op->result == WIDE ? outputs_for(VALUE)->bytes : output;
    worker_layout.value.decode(value, encoded);
    if (op->result == WIDE)
        op->once(output, value, value);
}

static void reply_output(const operation *op, void *output) {
    if (op->result == WIDE) {
        void *reduced = outputs_for(VALUE)->bytes;
        operation_named("reduce")->once(reduced, output, NULL);
        output = reduced;
    }
    reply_value((place){output, NULL});
}

static void run_timed(void (*run)(const loop *), const loop *l, size_t quiet_ratio) {
    for (int i = 0; i < BENCH_COUNT_KINDS; i++)
        bench_counts[i] = 0;
    uint64_t overhead = clock_overhead();
    canary before = canary_await(quiet_ratio);
    uint64_t first = system_cycles(), cycles = system_cycles(), cycle_overhead = cycles - first;
    uint64_t start = system_nanoseconds();
    run(l);
    uint64_t taken = system_nanoseconds() - start;
    cycles = system_cycles() - cycles;
    canary after = canary_sing();

    reply_number(taken > overhead ? taken - overhead : 1);
    reply_number(first > 0 && cycles > cycle_overhead ? cycles - cycle_overhead : 0);
    reply_number(before.narrow);
    reply_number(before.wide);
    reply_number(after.narrow);
    reply_number(after.wide);
    for (int i = 0; i < BENCH_COUNT_KINDS; i++)
        reply_number(bench_counts[i]);
}

typedef void single_call(void *r, const void *a, const void *b);

/* One loop serves the empty call and the operation, so that all but the latter cancels. */
static __attribute__((noinline)) void run_marked(single_call *volatile given, const loop *l) {
    single_call *once = given;
    system_mark();
    for (size_t t = l->start; t < l->start + l->count; t++)
        once(l->out + t % RING * l->out_stride, l->a + t * l->a_stride, l->b + t * l->b_stride);
    system_mark();
}

static void run_counted(const operation *op, const loop *l) {
    require(l->start + l->count <= l->size, "a counted sample must not wrap around its pools");
    run_marked(operation_named("floor")->once, l);
    run_marked(op->once, l);
    reply_number(1);
}

void serve_time(request *r) {
    const operation *op = operation_named(request_word(r));
    const char *mode = request_word(r);
    bool chained = text_equal(mode, "latency"), counted = text_equal(mode, "counted");
    pool a = take_operands(r, op->a), b = take_operands(r, op->b);
    const pool *out = op->is_batch ? batch_outputs() : outputs_for(op->result);
    loop l = {out->bytes, a.bytes, b.bytes, out->stride, a.stride, b.stride, 0, 0, 0};
    l.size = request_number(r);
    l.start = request_number(r);
    l.count = request_number(r);
    size_t warm = request_number(r), shown = request_number(r);
    size_t quiet_ratio = *r->words ? request_number(r) : 0;

    void (*run)(const loop *) = chained ? op->latency : op->throughput;
    size_t reach = l.size + timed_entries(op) - 1;
    require(run && l.size % RING == 0 && l.start < l.size && reach <= a.count && reach <= b.count &&
                warm <= l.size && shown <= RING && shown <= l.count &&
                (!chained || (l.start | l.count | warm) % 2 == 0),
            "the sample does not fit its operation or its pools");

    const uint8_t *rubbish = request_bytes(r, worker_layout.encoded_size);
    const uint8_t *first = chained ? request_bytes(r, worker_layout.encoded_size) : NULL;

    static bool moved;
    if (!counted && !moved) {
        system_move_code();
        moved = true;
    }

    /* Warm up on the operands just before the sample's, so that no branch is learnt. */
    loop warm_up = l;
    warm_up.start = (l.start + l.size - warm) % l.size;
    warm_up.count = warm;
    if (chained)
        worker_layout.value.decode(l.out, rubbish);
    run(&warm_up);

    size_t last = l.start + l.count - shown;
    if (chained) {
        worker_layout.value.decode(l.out, first);
        poison(op, pool_at(out, 1), rubbish);
    } else {
        for (size_t i = 0; i < shown; i++)
            poison(op, output_of(op, out, last + i), rubbish);
    }
    if (counted)
        run_counted(op, &l);
    else
        run_timed(run, &l, quiet_ratio);
    for (size_t i = 0; i < shown; i++)
        reply_output(op, chained ? l.out : output_of(op, out, last + i));
}
