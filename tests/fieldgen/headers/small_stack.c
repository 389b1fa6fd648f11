/* Multiplies on a stack that the wipe overruns. Below it lie a guard page and other memory. */
#define _GNU_SOURCE
enum { PART = 1 << 16 }; /* the size of each of the three */
#define ec_WIPE_MARGIN (5 * PART / 2)
#include "ec.h"
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static unsigned char *neighbour;

static void on_fault(int signal) {
    (void)signal;
    dprintf(STDOUT_FILENO, "fault, neighbour %s\n",
            memchr(neighbour, 0, PART) ? "zeroed" : "intact");
    _exit(0);
}

static void multiply(void) {
    const uint8_t k[ec_SCALAR_BYTES] = {1};
    ec_affine point;
    ec_affine_set_base(&point);
    ec_affine_mul(&point, &point, k);
}

int main(void) {
    static char for_signals[PART];
    static ucontext_t outside, inside;
    sigaltstack(&(stack_t){.ss_sp = for_signals, .ss_size = sizeof for_signals}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);

    neighbour =
        mmap(NULL, (size_t)3 * PART, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char *guard = neighbour + PART;
    memset(neighbour, 1, PART);
    mprotect(guard, PART, PROT_NONE);

    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = guard + PART, .ss_size = PART};
    inside.uc_link = &outside;
    makecontext(&inside, multiply, 0);
    swapcontext(&outside, &inside);
    return 1;
}
