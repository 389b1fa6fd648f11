/* Runs a worker on this CPU and counts the instructions between its marks by single steps.
 * Usage: stepper PROGRAM [ARGUMENT...]
 *
 * A step takes some ten microseconds. So on x86-64 each stretch without a branch is stepped through
 * only once; from then on its length is known, and a breakpoint at its end crosses it in one go. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../worker/mark.h"

static pid_t worker;

static long trace(int request, uintptr_t address, uintptr_t data) {
    return ptrace(request, worker, address, data);
}

/* Returns the signal that stopped the worker. If it has ended, this process ends in the same way.
 */
static int await(void) {
    int status;
    if (waitpid(worker, &status, 0) < 0)
        exit(1);
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    if (!WIFSTOPPED(status))
        exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
    return WSTOPSIG(status);
}

/* Goes on until a trap, or until a mark, for which it returns false. Other signals are passed on.
 */
static bool resume(int how) {
    for (int stop = 0;;) {
        trace(how, 0, (uintptr_t)stop);
        stop = await();
        if (stop == SIGTRAP || stop == SIGURG)
            return stop == SIGTRAP;
    }
}

#ifdef __x86_64__

enum { STRETCHES = 1 << 16, PC = offsetof(struct user_regs_struct, rip), BREAKPOINT = 0xcc };

/* `length` instructions from `start` lead to the branch at `end`. */
typedef struct {
    uintptr_t start, end, length;
} stretch;

static stretch known[STRETCHES];

static uintptr_t program_counter(void) {
    return (uintptr_t)trace(PTRACE_PEEKUSER, PC, 0);
}

/* Errs towards yes. In 32-bit code 0x40 to 0x4f are no prefixes, which leads to no other error. */
static bool may_branch(uintptr_t address) {
    static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3};
    static const uint8_t branches[] = {0x9a, 0xc2, 0xc3, 0xca, 0xcb, 0xcc, 0xcd, 0xce, 0xcf,
                                       0xe0, 0xe1, 0xe2, 0xe3, 0xe8, 0xe9, 0xea, 0xeb, 0xf1};
    uint64_t bytes = (uint64_t)trace(PTRACE_PEEKTEXT, address, 0);
    for (int skipped = 0; skipped < 7; skipped++, bytes >>= 8) {
        uint8_t opcode = (uint8_t)bytes, next = (uint8_t)(bytes >> 8);
        if (opcode == 0x0f) /* long conditional jumps, syscall and sysenter */
            return next >> 4 == 8 || next == 0x05 || next == 0x34;
        if (opcode == 0xff) /* indirect calls and jumps */
            return (next >> 3 & 7) >= 2 && (next >> 3 & 7) <= 5;
        if (opcode >> 4 != 4 && !memchr(prefixes, opcode, sizeof prefixes))
            return opcode >> 4 == 7 || memchr(branches, opcode, sizeof branches);
    }
    return true;
}

/* `rep` traps after each round, and counts once. */
static bool step(void) {
    uintptr_t before = program_counter();
    while (resume(PTRACE_SINGLESTEP))
        if (program_counter() != before)
            return true;
    return false;
}

/* Like `step` and `cross`, returns false at a mark. That follows a system call, and so can only
 * come before a stretch's first instruction. */
static bool learn(stretch *s, uintptr_t start) {
    for (*s = (stretch){start, start, 0}; !may_branch(s->end); s->length++) {
        if (!step())
            return false;
        s->end = program_counter();
    }
    return true;
}

static bool cross(stretch *s) {
    if (s->length == 0)
        return true;
    uintptr_t text = (uintptr_t)trace(PTRACE_PEEKTEXT, s->end, 0);
    if (trace(PTRACE_POKETEXT, s->end, (text & ~(uintptr_t)0xff) | BREAKPOINT) != 0)
        return learn(s, s->start);
    bool arrived = resume(PTRACE_CONT);
    trace(PTRACE_POKETEXT, s->end, text);
    if (arrived)
        trace(PTRACE_POKEUSER, PC, s->end);
    return arrived;
}

static unsigned long long count_to_mark(void) {
    unsigned long long count = 0;
    memset(known, 0, sizeof known); /* a library may have generated other code meanwhile */
    do {
        uintptr_t start = program_counter();
        stretch *s = &known[start % STRETCHES];
        if (!(s->start == start ? cross(s) : learn(s, start)))
            break;
        count += s->length + 1;
    } while (step());
    return count;
}

#else

static unsigned long long count_to_mark(void) {
    unsigned long long count = 1;
    while (resume(PTRACE_SINGLESTEP))
        count++;
    return count;
}

#endif

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: stepper PROGRAM [ARGUMENT...]\n");
        return 2;
    }
    worker = fork();
    if (worker == 0) {
        personality(ADDR_NO_RANDOMIZE); /* copying routines choose their path by the addresses */
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execvp(argv[1], argv + 1);
        perror("cannot trace the worker");
        _exit(126);
    }
    await();
    trace(PTRACE_SETOPTIONS, 0, PTRACE_O_EXITKILL);
    for (;;)
        if (!resume(PTRACE_CONT))
            fprintf(stderr, MARK_REPORT, count_to_mark(), 0ULL);
}
