/* Runs a straight-line program on many cases, for the check, and sees that inputs keep their value.
 *
 * A value has changed if it encodes differently. Its bytes cannot tell: they may be normalised in
 * place, or point to limbs elsewhere. But encoding may itself normalise, which would spoil a chain,
 * so the run that gives the result encodes nothing until its last step is done. */
#include "program.h"
#include "serve.h"
#include "setup.h"
#include "system.h"
#include "values.h"

/* One case of a chain in this many is run again with encodings around each step. So is any case in
 * which the bytes of an input changed. */
enum { WATCH_EVERY = 8 };

/* This is the last use of an operand that no step overwrites. */
typedef struct {
    const call *by; /* It is NULL if there is no such use. */
    size_t input, entry;
} use;

static program code;
static size_t values;
static use last_uses[REGISTERS];

/* Returns room for one encoding, which belongs to this register. */
static uint8_t *note_for(size_t number) {
    static uint8_t *notes;
    if (!notes)
        notes = worker_allocate(REGISTERS * worker_layout.encoded_size);
    return notes + number * worker_layout.encoded_size;
}

static const uint8_t *note_value(size_t number) {
    return __builtin_memcpy(note_for(number), value_encode(code.registers[number]),
                            worker_layout.encoded_size);
}

static void find_last_uses(void) {
    const step *end = code.steps + code.length;
    for (size_t i = 0; i < values; i++)
        last_uses[i].by = NULL;
    for (const step *s = code.steps; s < end; s++)
        for (size_t input = 0; input < 2; input++)
            for (size_t entry = 0; entry < s->inputs[input].count; entry++)
                last_uses[s->inputs[input].first + entry] = (use){&s->main, input, entry};
    for (const step *s = code.steps; s < end; s++)
        last_uses[s->result].by = NULL;
}

static void decode_operands(const uint8_t *operands) {
    for (size_t i = 0; i < values; i++)
        value_decode(code.registers[i], operands + i * worker_layout.encoded_size);
}

/* Runs a step, and returns whether the bytes of an input changed. */
static bool execute(step *s, const uint8_t *scalar) {
    if (s->op->b == SCALAR) {
        require(scalar != NULL, "the case has no scalar");
        s->main.inputs[1] = scalar_copy(scalar);
    }
    bool rewritten = guard_call(&s->main);
    return (s->reduce.function && guard_call(&s->reduce)) || rewritten;
}

/* A wide value has no encoding. It is unchanged if reducing it again gives the same result. */
static void check_wide_value(const step *s, const uint8_t *result) {
    guard_call(&s->reduce);
    if (!value_is(s->reduce.output, result))
        guard_report_input(&s->reduce, 0, 0);
}

static void check_operands(const uint8_t *operands) {
    for (size_t i = 0; i < values; i++) {
        const uint8_t *given = operands + i * worker_layout.encoded_size;
        if (!last_uses[i].by || value_is(code.registers[i], given))
            continue;
        /* It may never have encoded to what was given, as when x_only code drops y. */
        const uint8_t *afterwards = note_value(i);
        value_decode(code.registers[i], given);
        if (!value_is(code.registers[i], afterwards))
            guard_report_input(last_uses[i].by, last_uses[i].input, last_uses[i].entry);
    }
}

/* Runs a step between two encodings of each input. */
static void execute_watched(step *s, const uint8_t *scalar) {
    for (size_t input = 0; input < 2; input++)
        for (size_t entry = 0; entry < s->inputs[input].count; entry++)
            note_value(s->inputs[input].first + entry);
    execute(s, scalar);
    for (size_t input = 0; input < 2; input++) {
        for (size_t entry = 0; entry < s->inputs[input].count; entry++) {
            size_t number = s->inputs[input].first + entry;
            if (number != s->result && !value_is(code.registers[number], note_for(number)))
                guard_report_input(&s->main, input, entry);
        }
    }
    if (s->reduce.function)
        check_wide_value(s, note_value(s->result));
}

static void run_case(const uint8_t *operands, const uint8_t *scalar, bool watched) {
    decode_operands(operands);
    for (size_t i = 0; i < code.length; i++)
        watched |= execute(&code.steps[i], scalar);
    const step *last = code.length > 0 ? &code.steps[code.length - 1] : NULL;
    const uint8_t *result = reply_value(code.registers[last ? last->result : 0]);
    for (size_t i = 1; last && last->op->is_batch && i < last->inputs[0].count; i++)
        reply_value(code.registers[last->result + i]);
    if (last && last->reduce.function)
        check_wide_value(last, result);
    check_operands(operands);

    if (watched && code.length > 1) {
        decode_operands(operands);
        for (size_t i = 0; i < code.length; i++)
            execute_watched(&code.steps[i], scalar);
    }
}

static void run_cases(request r, size_t cases, size_t scalars) {
    for (size_t i = 0; i < cases; i++) {
        worker_case = i + 1;
        const uint8_t *operands = request_bytes(&r, values * worker_layout.encoded_size);
        const uint8_t *scalar = request_bytes(&r, scalars * worker_layout.scalar_size);
        run_case(operands, scalars > 0 ? scalar : NULL, i % WATCH_EVERY == 0);
    }
    worker_case = 0;
}

void serve_eval(request *r) {
    size_t cases = request_number(r);
    values = request_number(r);
    size_t scalars = request_number(r);
    program_read(&code, r, values);
    find_last_uses();
    run_cases(*r, cases, scalars);
    if (!guard_sweep()) {
        run_cases(*r, cases, scalars);
        reply_and_exit("wrong",
                       "it wrote outside its values, but not when the cases were repeated");
    }
}
