/* A QEMU plugin that counts the instructions between a worker's marks.
 *
 * Distributions ship QEMU without its plugin header, so the few declarations needed stand here.
 * API_VERSION is the oldest version of that interface that the installed QEMU accepts. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>

#include "../worker/mark.h"

#ifndef API_VERSION
#define API_VERSION 1
#endif

typedef struct qemu_plugin_tb block;
typedef struct qemu_plugin_insn instruction;
typedef void on_syscall(uint64_t id, unsigned cpu, int64_t number, uint64_t, uint64_t, uint64_t,
                        uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

size_t qemu_plugin_tb_n_insns(const block *);
instruction *qemu_plugin_tb_get_insn(const block *, size_t index);
uint64_t qemu_plugin_insn_vaddr(const instruction *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t id, block *));
void qemu_plugin_register_vcpu_insn_exec_cb(instruction *, void (*)(unsigned cpu, void *data),
                                            int registers_used, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, on_syscall *);

int qemu_plugin_version = API_VERSION;

static unsigned long long executed;

/* x86's `rep` runs an instruction again and again; it counts once, as in the hardware's counter. */
static void count(unsigned cpu, void *address) {
    static void *previous;
    (void)cpu;
    executed += address != previous;
    previous = address;
}

static void instrument(uint64_t id, block *translated) {
    (void)id;
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(translated); i++) {
        instruction *one = qemu_plugin_tb_get_insn(translated, i);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        void *address = (void *)(uintptr_t)qemu_plugin_insn_vaddr(one);
        qemu_plugin_register_vcpu_insn_exec_cb(one, count, 0, address);
    }
}

/* The first mark shows the number of `kill`, since a later call may find the argument left over. */
static void watch(uint64_t id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                  uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8) {
    static int64_t kill_number;
    static unsigned marks;
    (void)id, (void)cpu, (void)a1, (void)a2, (void)a4, (void)a5, (void)a6, (void)a7, (void)a8;
    if (a3 != MARK_ARGUMENT || (marks > 0 && number != kill_number))
        return;
    kill_number = number;
    if (++marks % 2 == 0)
        fprintf(stderr, MARK_REPORT, executed, 0ULL);
    executed = 0;
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    (void)info, (void)argc, (void)argv;
    /* Code that QEMU cannot run is tried here first, and must leave no core file behind. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
    qemu_plugin_register_vcpu_syscall_cb(id, watch);
    return 0;
}
