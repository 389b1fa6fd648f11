/* Runs a straight-line program on many cases, for the check. */
#include "serve.h"
#include "setup.h"
#include "system.h"
#include "text.h"

enum { REGISTERS = 2 * BENCH_DOT_MAX + 2, MAX_STEPS = 512 };

typedef struct {
    const operation *op;
    const operation *reduce; /* follows op if its result is wide */
    size_t terms;            /* for dot; otherwise 0 */
    uint8_t *r;
    const uint8_t *a, *b;
} step;

static pool registers, wide;

static step read_step(request *r) {
    step s = {.op = operation_named(request_word(r))};
    size_t result = request_number(r), a = request_number(r), b = request_number(r);
    s.r = pool_at(&registers, result);
    s.a = pool_at(&registers, a);
    s.b = pool_at(&registers, b);
    require(s.op->a != WIDE, "reduce is evaluated as part of imul");
    if (s.op->result == WIDE) {
        s.reduce = operation_named("reduce");
        if (!wide.bytes)
            wide = worker_pool(WIDE, 1);
    }
    if (text_equal(s.op->name, "dot")) {
        require(a < b && 2 * b - a <= REGISTERS, "dot's arrays do not fit the registers");
        s.terms = b - a;
    }
    return s;
}

static void execute(const step *s, const uint8_t *scalar) {
    if (s->terms > 0) {
        offered_hooks.dot(s->r, s->a, s->b, s->terms);
    } else if (s->reduce) {
        s->op->once(wide.bytes, s->a, s->b);
        s->reduce->once(s->r, wide.bytes, NULL);
    } else {
        s->op->once(s->r, s->a, s->op->b == SCALAR ? scalar : s->b);
    }
}

void serve_eval(request *r) {
    static step steps[MAX_STEPS];
    if (!registers.bytes)
        registers = worker_pool(VALUE, REGISTERS);

    size_t cases = request_number(r), values = request_number(r), scalars = request_number(r);
    size_t length = 0;
    while (*r->words) {
        require(length < MAX_STEPS, "the program is too long");
        steps[length++] = read_step(r);
    }
    const uint8_t *result = length > 0 ? steps[length - 1].r : registers.bytes;

    for (size_t i = 0; i < cases; i++) {
        worker_case = i + 1;
        for (size_t v = 0; v < values; v++)
            worker_layout.value.decode(pool_at(&registers, v),
                                       request_bytes(r, worker_layout.encoded_size));
        const uint8_t *scalar = request_bytes(r, scalars * worker_layout.scalar_size);
        for (size_t s = 0; s < length; s++)
            execute(&steps[s], scalar);
        reply_value(result);
    }
    worker_case = 0;
}
