/* Runs one operation for a tool that follows secrets through it, and tells the tool where they are.
 *
 * The operation first runs unwatched, so that symbols are bound and tables built. The reply holds
 * the result of that run and of the watched one. */
#include "serve.h"
#include "setup.h"
#include "text.h"

/* machine/follower.py has the same numbers. */
typedef enum { TELL_VALUE = 0x666f6c00, TELL_ENCODING, TELL_SCALAR, TELL_CALL, TELL_RESULT } event;

enum { ENTRIES = BENCH_DOT_TIMED }; /* So many of each operand are sent; a batch repeats them. */

static bool under_valgrind;

#if defined(__x86_64__) || defined(__i386__)
#define TELL_TRACER(what, address, size)                                                           \
    __asm__ volatile("int3" : : "a"((size_t)(what)), "c"(address), "d"(size) : "memory")
#else
#define TELL_TRACER(what, address, size) reply_and_exit("fail", "the tracer is for x86 only")
#endif

/* Makes a client request: valgrind knows these rotations, which change nothing on a real CPU. */
static void ask_valgrind(size_t code, const void *address, size_t size) {
    volatile size_t words[6] = {code, (size_t)address, size};
#if defined(__x86_64__)
    size_t answer = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
#elif defined(__aarch64__)
    __asm__ volatile("mov x3, xzr\n\tmov x4, %0\n\t"
                     "ror x12, x12, #3\n\tror x12, x12, #13\n\t"
                     "ror x12, x12, #51\n\tror x12, x12, #61\n\torr x10, x10, x10"
                     :
                     : "r"(words)
                     : "x3", "x4", "cc", "memory");
#else
    (void)words;
    reply_and_exit("fail", "valgrind is not used on this architecture");
#endif
}

static __attribute__((noinline)) void follow_tell(event what, const void *address, size_t size) {
    enum { MAKE_UNDEFINED = 0x4d430001, MAKE_DEFINED };
    if (!under_valgrind)
        TELL_TRACER(what, address, size);
    else if (what == TELL_VALUE || what == TELL_SCALAR)
        ask_valgrind(MAKE_UNDEFINED, address, size);
    else if (what == TELL_RESULT)
        ask_valgrind(MAKE_DEFINED, address, size);
}

typedef struct {
    const operation *op;
    const uint8_t *encoded; /* It holds the entries of a, then those of b, and then a scalar. */
    pool a, b, wide, out;
    size_t calls, entries; /* Only this many entries of each pool are used. */
    bool loops;            /* Inlined code has copies of its own in the timing loops. */
} trial;

static void decode_operands(const trial *t) {
    size_t size = worker_layout.encoded_size;
    for (size_t i = 0; i < t->entries; i++) {
        worker_layout.value.decode(pool_at(&t->a, i), t->encoded + i % ENTRIES * size);
        if (t->b.holds == VALUE)
            worker_layout.value.decode(pool_at(&t->b, i),
                                       t->encoded + (ENTRIES + i % ENTRIES) * size);
    }
    if (t->b.holds == SCALAR)
        __builtin_memcpy(t->b.bytes, t->encoded + 2 * size * ENTRIES, t->b.stride);
    if (t->op->a == WIDE)
        operation_named("imul")->once(t->wide.bytes, t->a.bytes, t->b.bytes);
    if (t->loops && t->op->latency)
        worker_layout.value.decode(t->out.bytes, t->encoded);
}

static void tell_values(const trial *t) {
    follow_tell(TELL_VALUE, t->a.bytes, t->entries * t->a.stride);
    follow_tell(TELL_VALUE, t->b.bytes, t->entries * t->b.stride);
    if (t->op->a == WIDE)
        follow_tell(TELL_VALUE, t->wide.bytes, t->wide.stride);
    if (t->loops && t->op->latency)
        follow_tell(TELL_VALUE, t->out.bytes, t->out.stride);
}

/* `bench inspect` leaves out the instructions of this function and of follow_tell, by name. */
static __attribute__((noinline)) void follow_calls(const trial *t, bool watched) {
    const pool *a = t->op->a == WIDE ? &t->wide : &t->a;
    loop l = {t->out.bytes, a->bytes, t->b.bytes, t->out.stride, a->stride, t->b.stride,
              RING,         0,        2};
    if (watched)
        follow_tell(TELL_CALL, NULL, 0);
    if (t->loops && t->op->latency)
        t->op->latency(&l);
    l.count = 1;
    if (t->loops)
        t->op->throughput(&l);
    for (size_t i = 0; i < t->calls; i++)
        t->op->once(l.out, l.a, l.b);
    if (watched)
        follow_tell(TELL_RESULT, l.out, l.out_stride);
}

static void reply_result(const trial *t) {
    void *result = t->out.bytes;
    if (t->op->result == WIDE) {
        result = worker_pool(VALUE, 1).bytes;
        operation_named("reduce")->once(result, t->out.bytes, NULL);
    }
    worker_layout.value.encode(reply_bytes(worker_layout.encoded_size), result);
}

void serve_follow(request *r) {
    trial t = {.op = operation_named(request_word(r))};
    under_valgrind = text_equal(request_word(r), "valgrind");
    t.calls = request_number(r);
    t.loops = request_number(r) != 0;
    t.entries = t.op->on_arrays ? timed_entries(t.op) : t.loops ? 2 : 1;
    t.encoded = request_bytes(r, 2 * worker_layout.encoded_size * ENTRIES +
                                     (t.op->b == SCALAR ? worker_layout.scalar_size : 0));
    size_t room = t.op->is_batch ? t.entries : ENTRIES;
    t.a = worker_pool(VALUE, room);
    t.b = worker_pool(t.op->b == SCALAR ? SCALAR : VALUE, room);
    t.out = worker_pool(t.op->result, room);
    if (t.op->a == WIDE)
        t.wide = worker_pool(WIDE, 1);

    decode_operands(&t);
    follow_calls(&t, false);
    reply_result(&t);

    decode_operands(&t);
    if (t.op->b == SCALAR) {
        follow_tell(TELL_SCALAR, t.b.bytes, t.b.stride);
    } else {
        /* If the values hold pointers, the tracer watches where the decoder puts the secret. */
        tell_values(&t);
        follow_tell(TELL_ENCODING, t.encoded, 2 * worker_layout.encoded_size * ENTRIES);
        decode_operands(&t);
        tell_values(&t);
    }
    follow_calls(&t, true);
    reply_result(&t);
}
