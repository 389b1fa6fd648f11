/* The system calls that a worker needs, in the o32 convention. The C library does without others.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../worker/mark.h"
#include "machine.h"

enum {
    CALL_EXIT = 4001,
    CALL_READ = 4003,
    CALL_WRITE = 4004,
    CALL_GETPID = 4020,
    CALL_KILL = 4037,
    CALL_BRK = 4045,
    CALL_MUNMAP = 4091,
    CALL_MPROTECT = 4125,
    CALL_MMAP2 = 4210,
    CALL_EXIT_GROUP = 4246,
    CALL_TGKILL = 4266,
    CALL_SET_THREAD_AREA = 4283,
    CALL_CLOCK_GETTIME64 = 4403,
};
enum { ERROR_IO = 5, ERROR_MEMORY = 12, ERROR_NO_CALL = 89 };
enum { HEAP_LIMIT = 0x40000000, MAPPING_LIMIT = 0x7f000000, ANONYMOUS = 0x800 };

static void mark(const machine *m) {
    static unsigned long long instructions, cycles;
    static unsigned marks;
    if (++marks % 2 == 0)
        fprintf(stderr, MARK_REPORT, m->instructions - instructions, m->cycles - cycles);
    instructions = m->instructions;
    cycles = m->cycles;
}

static int64_t transfer(machine *m, bool reading) {
    uint32_t file = m->r[A0], address = m->r[A1], size = m->r[A2];
    if (file > STDERR_FILENO || size > UINT32_MAX - address)
        return -ERROR_IO;
    uint8_t *bytes = m->memory + address;
    ssize_t done = reading ? read((int)file, bytes, size) : write((int)file, bytes, size);
    return done < 0 ? -ERROR_IO : done;
}

static int64_t move_break(machine *m, uint32_t end) {
    if (end > m->heap_end && end < HEAP_LIMIT) {
        memory_map(m, m->heap_end, end - m->heap_end);
        m->heap_end = end;
    }
    return m->heap_end;
}

static int64_t map_zeros(machine *m, uint32_t size, uint32_t flags) {
    uint32_t start = m->mapped_end;
    if (!(flags & ANONYMOUS) || size > MAPPING_LIMIT - start)
        return -ERROR_MEMORY;
    memory_map(m, start, size);
    m->mapped_end += (size + 4095) & ~4095u;
    return start;
}

/* The result, or minus the error's number. */
static int64_t serve(machine *m) {
    const uint32_t *r = m->r;
    switch (r[V0]) {
    case CALL_EXIT:
    case CALL_EXIT_GROUP:
        exit((int)r[A0]);
    case CALL_READ:
    case CALL_WRITE:
        return transfer(m, r[V0] == CALL_READ);
    case CALL_GETPID:
        return 2;
    case CALL_KILL:
        if (r[A2] != MARK_ARGUMENT)
            return -ERROR_NO_CALL;
        mark(m);
        return 0;
    case CALL_TGKILL:
        stop(m, SIGABRT, "abort");
    case CALL_BRK:
        return move_break(m, r[A0]);
    case CALL_MMAP2:
        return map_zeros(m, r[A1], r[A3]);
    case CALL_MUNMAP:
    case CALL_MPROTECT:
        return 0;
    case CALL_SET_THREAD_AREA:
        m->thread_pointer = r[A0];
        return 0;
    case CALL_CLOCK_GETTIME64: /* time stands still */
        memset(m->memory + r[A1], 0, 2 * sizeof(int64_t));
        return 0;
    default:
        return -ERROR_NO_CALL;
    }
}

void linux_call(machine *m) {
    int64_t result = serve(m);
    m->r[A3] = result < 0;
    m->r[V0] = (uint32_t)(result < 0 ? -result : result);
}
