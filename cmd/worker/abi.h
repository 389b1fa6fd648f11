/* Calls a function with marks in the registers that the calling convention makes it preserve. */
#ifndef WORKER_ABI_H
#define WORKER_ABI_H

#include <stdint.h>

enum { ABI_ARGUMENTS = 4 };

/* This stands for a function of up to ABI_ARGUMENTS pointers and sizes that returns nothing. */
typedef void (*any_function)(void);

/* Calls the function, and returns the name of a register that it failed to preserve, or NULL.
 * Registers are marked on x86-64, i686 and AArch64, in ELF programs; elsewhere it returns NULL. */
const char *abi_call(any_function function, const uintptr_t arguments[ABI_ARGUMENTS]);

#endif
