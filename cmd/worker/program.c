#include "program.h"

#include "setup.h"
#include "values.h"

static step read_step(request *r) {
    step s = {.op = operation_named(request_word(r))};
    s.result = request_number(r);
    size_t a = request_number(r), b = request_number(r);
    require(s.result < REGISTERS && a < REGISTERS && b < REGISTERS, "there is no such register");
    require(s.op->a != WIDE, "reduce is evaluated as part of imul");
    require(!s.op->on_arrays || (a < b && 2 * b - a <= REGISTERS),
            "the arrays do not fit the registers");
    require(!s.op->is_batch || (a == 0 && s.result == b && b <= BENCH_BATCH_MAX),
            "a batch takes the first registers, and its results the next");
    size_t count = s.op->on_arrays ? b - a : 1;
    s.inputs[0] = (span){a, s.op->a == VALUE ? count : 0};
    s.inputs[1] = (span){b, s.op->b == VALUE ? count : 0};
    return s;
}

/* Places so many registers in a row of their own, which is kept for the next time. */
static void place_row(program *p, region rows[], size_t first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        p->registers[first + i] = values_in(&rows[count], VALUE, 0, count);
        p->registers[first + i].at += i * worker_size(VALUE);
    }
}

/* Places the operands of a batch and its results apart, so that each has margins. */
static void place_batch(program *p) {
    static region rows[2][BENCH_BATCH_MAX + 1];
    size_t count = p->steps[0].inputs[0].count;
    for (size_t i = 0; i < 2; i++)
        place_row(p, rows[i], i * count, count);
}

/* Places in one row all the registers that serve as arrays, since a value may not be moved. */
static void place_arrays(program *p) {
    static region rows[REGISTERS + 1]; /* There is one of each length. */
    size_t first = REGISTERS, end = 0;
    for (const step *s = p->steps; s < p->steps + p->length; s++) {
        size_t last = s->inputs[1].first + s->inputs[1].count;
        if (s->op->on_arrays && s->inputs[0].first < first)
            first = s->inputs[0].first;
        if (s->op->on_arrays && last > end)
            end = last;
    }
    if (first < end)
        place_row(p, rows, first, end - first);
}

/* Returns a register's place. Outside the arrays, each register has margins of its own. */
static place place_register(program *p, size_t number) {
    static region singles[REGISTERS];
    if (!p->registers[number].at)
        p->registers[number] = values_in(&singles[number], VALUE, number, 1);
    return p->registers[number];
}

static call call_of(const operation *op, place output) {
    return (call){.name = op->symbol, .function = op->function, .output = output};
}

static void prepare_calls(program *p, step *s) {
    static region wide;
    s->main = call_of(s->op, place_register(p, s->result));
    for (size_t i = 0; i < 2; i++)
        if (s->inputs[i].count > 0)
            s->main.inputs[i] = place_register(p, s->inputs[i].first);
    s->main.terms = s->op->on_arrays ? s->inputs[0].count : 0;
    if (s->op->result == WIDE) {
        s->reduce = call_of(operation_named("reduce"), s->main.output);
        s->main.output = s->reduce.inputs[0] = values_in(&wide, WIDE, 0, 1);
    }
}

void program_read(program *p, request *r, size_t values) {
    require(values <= REGISTERS, "the operands do not fit the registers");
    for (p->length = 0; *r->words; p->length++) {
        require(p->length < MAX_STEPS, "the program is too long");
        p->steps[p->length] = read_step(r);
        require(!p->steps[p->length].op->is_batch || (p->length == 0 && !*r->words),
                "a batch must be the only step");
    }
    for (size_t i = 0; i < REGISTERS; i++)
        p->registers[i] = (place){NULL, NULL};
    if (p->length == 1 && p->steps[0].op->is_batch)
        place_batch(p);
    else
        place_arrays(p);
    for (size_t i = 0; i == 0 || i < values; i++)
        place_register(p, i);
    for (size_t i = 0; i < p->length; i++)
        prepare_calls(p, &p->steps[i]);
}
