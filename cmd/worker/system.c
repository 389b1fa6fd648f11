/* Implements system.h for POSIX, with a cycle counter on Linux. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "system.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <link.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "mark.h"
#include "text.h"

volatile size_t worker_case;
static int cycle_counter = -1;
static void (*volatile on_crash)(void);

static void write_all(int file, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR) /* NOLINT(bugprone-signal-handler): it never returns */
            continue;
        if (written <= 0)
            _exit(1);
        bytes += written;
        size -= (size_t)written;
    }
}

static void report_case(void) {
    static const char opening[] = "\nfieldbench-case ";
    char digits[DECIMAL_SIZE];
    if (worker_case == 0)
        return;
    write_all(STDERR_FILENO, opening, sizeof opening - 1);
    write_all(STDERR_FILENO, digits, text_decimal(digits, worker_case));
    write_all(STDERR_FILENO, "\n", 1);
}

void system_on_crash(void (*last_words)(void)) {
    on_crash = last_words;
}

static void die_by_signal(int number) {
    if (on_crash && number != SIGTERM)
        on_crash();
    report_case();
    signal(number, SIG_DFL);
    raise(number);
}

/* Leaves alone any signal that a sanitizer or a library already handles. */
static void watch_fatal_signals(void) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGTERM};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction old;
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            signal(fatal[i], die_by_signal);
    }
}

void system_start(void) {
    /* A stray printf then breaks the protocol at once, not whenever a buffer fills. */
    setvbuf(stdout, NULL, _IONBF, 0);
    watch_fatal_signals();
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct perf_event_attr event = {.type = PERF_TYPE_HARDWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_HW_CPU_CYCLES,
                                    .pinned = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    cycle_counter = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
#endif
}

void system_exit(int status) {
    report_case();
    _exit(status);
}

size_t system_read(void *buffer, size_t size) {
    ssize_t got;
    do
        got = read(STDIN_FILENO, buffer, size);
    while (got < 0 && errno == EINTR);
    return got < 0 ? 0 : (size_t)got;
}

void system_write(const void *buffer, size_t size) {
    write_all(STDOUT_FILENO, buffer, size);
}

void *system_allocate(size_t size) {
    void *memory;
    if (posix_memalign(&memory, 64, size ? size : 1) != 0)
        return NULL;
    return __builtin_memset(memory, 0, size);
}

#ifdef __aarch64__

/* Reads the generic timer. The barriers keep the timed work from overtaking the reading, or the
 * reverse. */
uint64_t system_nanoseconds(void) {
    uint64_t ticks, frequency;
    __asm__ volatile("isb\n\tmrs %0, cntvct_el0\n\tisb\n\tmrs %1, cntfrq_el0"
                     : "=r"(ticks), "=r"(frequency)
                     :
                     : "memory");
    return ticks / frequency * 1000000000u + ticks % frequency * 1000000000u / frequency;
}

#else

uint64_t system_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#endif

#if defined(__linux__) && defined(MADV_POPULATE_WRITE)

/* Making a private mapping ready for writing copies its pages. The kernel's own code stays. */
static int move_object(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    if (((uintptr_t)object->dlpi_phdr & -page) == getauxval(AT_SYSINFO_EHDR))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || segment->p_flags != (PF_R | PF_X))
            continue;
        uintptr_t address = object->dlpi_addr + segment->p_vaddr;
        void *start = (void *)(address & -page); /* NOLINT(performance-no-int-to-ptr) */
        size_t length = address % page + segment->p_memsz;
        if (mprotect(start, length, PROT_READ | PROT_WRITE | PROT_EXEC) == 0) {
            madvise(start, length, MADV_POPULATE_WRITE);
            mprotect(start, length, PROT_READ | PROT_EXEC);
        }
    }
    return 0;
}

void system_move_code(void) {
    dl_iterate_phdr(move_object, NULL);
}

#else

void system_move_code(void) {
}

#endif

void system_mark(void) {
#ifdef __linux__
    syscall(SYS_kill, getpid(), SIGURG, MARK_ARGUMENT);
#endif
}

uint64_t system_cycles(void) {
    uint64_t cycles;
    if (cycle_counter < 0 || read(cycle_counter, &cycles, sizeof cycles) != sizeof cycles)
        return 0;
    return cycles;
}
