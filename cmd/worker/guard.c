#include "guard.h"

#include "system.h"
#include "text.h"
#include "wire.h"

enum { MARGIN = 4096, NEAR = 32 };

static size_t watched = NEAR; /* guard_call looks at this many bytes of each margin. */
static region *unswept;
static const call *volatile running;

/* ---- Reports. They use no allocated memory, which a long overrun may have ruined. ---- */

static char report[200];

static void say(const char *text) {
    static size_t length;
    while (*text && length + 1 < sizeof report)
        report[length++] = *text++;
}

static void say_number(size_t number) {
    char digits[DECIMAL_SIZE + 1];
    digits[text_decimal(digits, number)] = '\0';
    say(digits);
}

static __attribute__((noreturn)) void send_report(void) {
    reply_and_exit("wrong", report);
}

static const char *input_name(const call *c, size_t input) {
    const region *home = c->inputs[input].home, *other = c->inputs[1 - input].home;
    if (home && home->read_only)
        return home->read_only;
    if (!other || other->read_only)
        return "its input";
    return input == 0 ? "its first input" : "its second input";
}

void guard_report_input(const call *c, size_t input, size_t entry) {
    say(c->name);
    say(" changed ");
    if (c->terms > 0) {
        say("entry ");
        say_number(entry);
        say(" of ");
    }
    say(input_name(c, input));
    send_report();
}

static void report_overrun(const call *c, const region *r, const char *what) {
    size_t past = MARGIN, before = MARGIN;
    while (past > 0 && r->bytes[r->size + past - 1] == r->fill)
        past--;
    while (before > 0 && *(r->bytes - before) == r->fill)
        before--;
    size_t reach = past > 0 ? past : before;
    say(c->name);
    say(past > 0 ? " wrote past the end of " : " wrote before the start of ");
    say(what);
    say(", by ");
    say_number(reach);
    say(reach == 1 ? " byte" : reach == MARGIN ? " bytes or more" : " bytes");
    send_report();
}

/* ---- Margins ---- */

/* Returns whether `size` bytes, a multiple of 8, all equal `fill`. */
static inline bool is_filled(const uint8_t *bytes, size_t size, uint8_t fill) {
    uint64_t difference = 0, expected = fill * UINT64_C(0x0101010101010101);
    for (size_t i = 0; i < size; i += sizeof expected) {
        uint64_t found;
        __builtin_memcpy(&found, bytes + i, sizeof found);
        difference |= found ^ expected;
    }
    return difference == 0;
}

static bool is_intact(const region *r, size_t depth) {
    return is_filled(r->bytes - depth, depth, r->fill) &&
           is_filled(r->bytes + r->size, depth, r->fill);
}

static void fill_margins(const region *r) {
    __builtin_memset(r->bytes - MARGIN, r->fill, MARGIN);
    __builtin_memset(r->bytes + r->size, r->fill, MARGIN);
}

static void check_margins(const call *c) {
    if (c->output.home && !is_intact(c->output.home, watched))
        report_overrun(c, c->output.home, "its output");
    for (size_t i = 0; i < 2; i++)
        if (c->inputs[i].home && !is_intact(c->inputs[i].home, watched))
            report_overrun(c, c->inputs[i].home, c->terms > 0 ? "its inputs" : input_name(c, i));
}

/* An overrun that goes on until the memory ends is reported as an overrun, not as a crash. */
static void check_margins_after_crash(void) {
    if (running)
        check_margins(running);
}

void region_allocate(region *r, size_t size, size_t offset) {
    /* Regions differ in their fill, or a copy that is too long would carry one margin into another
     * unseen. A fill has its top bit set and its lowest bit clear, so that masking a word changes
     * it, and so does setting a carry in it. */
    static unsigned serial;
    r->fill = (uint8_t)(0x82 + 2 * (serial++ % 63));
    r->bytes = (uint8_t *)worker_allocate(size + offset + 2 * MARGIN) + MARGIN + offset;
    r->snapshot = worker_allocate(size);
    r->size = size;
    fill_margins(r);
    system_on_crash(check_margins_after_crash);
}

bool guard_sweep(void) {
    bool intact = true;
    for (; unswept; unswept = unswept->next_unswept) {
        unswept->unswept = false;
        if (!is_intact(unswept, MARGIN)) {
            fill_margins(unswept);
            watched = MARGIN;
            intact = false;
        }
    }
    return intact;
}

/* ---- Calls ---- */

static uintptr_t as_argument(place p) {
    if (p.home && !p.home->unswept) {
        p.home->unswept = true;
        p.home->next_unswept = unswept;
        unswept = p.home;
    }
    return (uintptr_t)p.at;
}

/* Returns the region of an input, or NULL if there is none or the output lies in it too. */
static const region *input_region(const call *c, size_t input) {
    return c->inputs[input].home == c->output.home ? NULL : c->inputs[input].home;
}

bool guard_call(const call *c) {
    uintptr_t arguments[ABI_ARGUMENTS] = {as_argument(c->output)};
    size_t count = 1;
    for (size_t i = 0; i < 2; i++) {
        const region *r = input_region(c, i);
        if (r)
            __builtin_memcpy(r->snapshot, r->bytes, r->size);
        if (c->inputs[i].at)
            arguments[count++] = as_argument(c->inputs[i]);
    }
    arguments[count] = c->terms;

    running = c;
    const char *lost = abi_call(c->function, arguments);
    running = NULL;
    check_margins(c);
    if (lost) {
        say(c->name);
        say(" changed the callee-saved register ");
        say(lost);
        send_report();
    }

    bool rewritten = false;
    for (size_t i = 0; i < 2; i++) {
        const region *r = input_region(c, i);
        if (!r || __builtin_memcmp(r->snapshot, r->bytes, r->size) == 0)
            continue;
        if (r->read_only)
            guard_report_input(c, i, 0);
        rewritten = true;
    }
    return rewritten;
}
