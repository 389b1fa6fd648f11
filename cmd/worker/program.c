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
    size_t count = s.op->on_arrays ? b - a : 1;
    s.inputs[0] = (span){a, s.op->a == VALUE ? count : 0};
    s.inputs[1] = (span){b, s.op->b == VALUE ? count : 0};
    return s;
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
    for (size_t i = first; i < end; i++) {
        p->registers[i] = values_in(&rows[end - first], VALUE, 0, end - first);
        p->registers[i].at += (i - first) * worker_size(VALUE);
    }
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
    }
    for (size_t i = 0; i < REGISTERS; i++)
        p->registers[i] = (place){NULL, NULL};
    place_arrays(p);
    for (size_t i = 0; i == 0 || i < values; i++)
        place_register(p, i);
    for (size_t i = 0; i < p->length; i++)
        prepare_calls(p, &p->steps[i]);
}
