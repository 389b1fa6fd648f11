/* A little-endian MIPS32 core with the timing of the 4Km, running one static Linux program. */
#ifndef MIPS32_MACHINE_H
#define MIPS32_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

enum { V0 = 2, A0 = 4, A1, A2, A3, SP = 29, RA = 31, NO_REGISTER = 32 };

/* HI:LO, and above them the eight guard bits that the extensions add. */
typedef struct {
    uint64_t low;
    uint8_t guard;
} accumulator;

typedef struct {
    uint32_t r[32];
    uint32_t pc;          /* of the instruction that is running */
    uint32_t next, after; /* of the two that follow it; a branch sets `after` */
    accumulator acc;
    uint64_t float_registers[32]; /* only saved and restored, as by setjmp */
    uint32_t thread_pointer;
    uint8_t *memory; /* all 4 GiB; what the program has not mapped faults */
    uint32_t heap_end, mapped_end;
    bool has_extensions;

    uint64_t instructions, cycles;
    uint64_t multiplier_free; /* the first cycle in which the unit takes another instruction */
    unsigned late, next_late; /* the register whose value comes a cycle too late */
} machine;

/* memory.c */
void memory_create(machine *m);
void memory_map(machine *m, uint32_t start, uint32_t size);
void memory_load_program(machine *m, const char *path);

/* execute.c; it returns only by ending the process. */
_Noreturn void execute(machine *m);

/* linux.c */
void linux_call(machine *m);

/* multiplier.c */
typedef enum {
    MULT,
    MULTU,
    MADD,
    MADDU,
    MSUB,
    MSUBU,
    MUL,
    DIV,
    DIVU,
    MFHI,
    MFLO,
    MTHI,
    MTLO,
    M2ADDU,
    ADDAU,
    SHA,
    MULGF2,
    MADDGF2
} multiplier_op;

/* Returns what MUL, MFHI and MFLO write to a register. */
uint32_t multiplier_run(machine *m, multiplier_op op, uint32_t rs, uint32_t rt);

/* main.c: says what happened at which address, and dies of the signal that hardware would cause. */
_Noreturn void stop(const machine *m, int signal_number, const char *cause);

#endif
