/* Runs each scalar multiplication of ec.h on a painted stack of our own, and writes that stack out.
 * Standard input has the scalars. Everything else is the same from one call to the next. */
#define _GNU_SOURCE
#include "ec.h"
#include <stdio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef UNWIPED
#define CALL(name, ...) ec_##name##_in_frame(__VA_ARGS__, &mark)
static uintptr_t mark;
#elif defined(ec_LANES)
#define CALL(name, ...) ec_##name##_batch(__VA_ARGS__, ec_LANES)
#else
#define CALL(name, ...) ec_##name(__VA_ARGS__)
#endif

#ifdef ec_LANES
enum { COUNT = ec_LANES };
#else
enum { COUNT = 1 };
#endif

static _Alignas(64) unsigned char stack[STACK_BYTES];
static uint8_t k[COUNT * ec_SCALAR_BYTES];
static ec_affine point[COUNT], product[COUNT];
static ucontext_t outside, inside;

/* Puts the vector registers at the far end of the stack, where they are searched with the rest. */
static void save_registers(void) {
#ifdef WITH_REGISTERS
    __asm__ __volatile__("fxsave %0" : "=m"(stack) : : "memory");
#endif
}

static void any_point(void) {
    (void)CALL(affine_mul, product, point, k);
    save_registers();
}

#ifndef NO_BASE_MUL
static ec_base_table table;
static void base_point(void) {
    CALL(base_mul, product, &table, k);
    save_registers();
}
#endif

/* Each call is the first of its process, so it also meets the dynamic linker's lazy binding. */
static void run(void (*multiply)(void)) {
    if (fork()) {
        wait(NULL);
        return;
    }
    makecontext(&inside, multiply, 0);
    swapcontext(&outside, &inside);
    fwrite(stack, 1, sizeof stack, stdout);
    fflush(stdout);
    _exit(0);
}

int main(void) {
    for (volatile unsigned char *at = stack; at < stack + sizeof stack; at++)
        *at = 0xa5;
    getcontext(&inside);
    inside.uc_stack.ss_sp = stack;
    inside.uc_stack.ss_size = sizeof stack;
    inside.uc_link = &outside;
    for (int i = 0; i < COUNT; i++)
        ec_affine_set_base(&point[i]);
#ifndef NO_BASE_MUL
    ec_base_table_init(&table);
#endif
    while (fread(k, ec_SCALAR_BYTES, 1, stdin)) {
        for (size_t i = ec_SCALAR_BYTES; i < sizeof k; i++)
            k[i] = k[i - ec_SCALAR_BYTES];
        run(any_point);
#ifndef NO_BASE_MUL
        run(base_point);
#endif
    }
    return 0;
}
