/* Simulates a MIPS32 program, and counts instructions and model cycles between a worker's marks.
 * Usage: mips32 [--ise] PROGRAM */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "machine.h"

static machine core;

void stop(const machine *m, int signal_number, const char *cause) {
    fprintf(stderr, "mips32: %s at address 0x%08x\n", cause, m->pc);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    _Exit(1);
}

static void stop_at_fault(int signal_number) {
    /* NOLINTNEXTLINE(bugprone-signal-handler): the fault is in the simulation, never in libc */
    stop(&core, signal_number, "access to unmapped memory by the instruction");
}

int main(int argc, char **argv) {
    core.has_extensions = argc > 1 && strcmp(argv[1], "--ise") == 0;
    if (argc != 2 + core.has_extensions) {
        fprintf(stderr, "usage: mips32 [--ise] PROGRAM\n");
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    memory_create(&core);
    memory_load_program(&core, argv[argc - 1]);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stop_at_fault, .sa_flags = SA_NODEFER},
              NULL);
    execute(&core);
}
