/* Multiplies on a stack that the wipe overruns. Below it lie a guard page and other memory. */
#define _GNU_SOURCE
enum { PART = 1 << 16 }; /* the size of each of the three */
#define ec_WIPE_MARGIN (5 * PART / 2)
#include "ec.h"
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static void on_fault(int signal) {
    _exit(signal);
}

static void multiply(void) {
    const uint8_t k[ec_SCALAR_BYTES] = {1};
    ec_affine point;
    ec_affine_set_base(&point);
    ec_affine_mul(&point, &point, k);
}

/* Only the wipe in C needs a stack for signals, since it lowers the stack pointer at once. */
static void multiply_on(unsigned char *stack) {
    static char for_signals[PART];
    static ucontext_t outside, inside;
    const int flags = ec_WIPES_IN_PLACE ? 0 : SA_ONSTACK;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigaltstack(&(stack_t){.ss_sp = for_signals, .ss_size = sizeof for_signals}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = flags}, NULL);

    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = PART};
    inside.uc_link = &outside;
    makecontext(&inside, multiply, 0);
    swapcontext(&outside, &inside);
}

int main(void) {
    unsigned char *neighbour =
        mmap(NULL, (size_t)3 * PART, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned char *guard = neighbour + PART;
    memset(neighbour, 1, PART);
    mprotect(guard, PART, PROT_NONE);
    if (!fork()) {
        multiply_on(guard + PART);
        return 0;
    }
    int status;
    wait(&status);
    const int signal = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    printf("%s, neighbour %s\n", signal == SIGSEGV ? "fault" : "no fault",
           memchr(neighbour, 0, PART) ? "zeroed" : "intact");
    return 0;
}
