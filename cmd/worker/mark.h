/* Marks are how a worker tells an instruction counter where to count; docs/protocol.md describes
 * them. */
#ifndef WORKER_MARK_H
#define WORKER_MARK_H

/* A mark is the system call kill(getpid(), SIGURG), with this for a third argument. A debugger sees
 * the signal, an emulator sees the argument, and without either nothing happens. Marks come in
 * pairs, and a counter writes the line below to standard error at the second of each: the
 * instructions, and then the model's cycles or 0. */
#define MARK_ARGUMENT 0x6d61726b
#define MARK_REPORT "\nfieldbench-count %llu %llu\n"

#endif
