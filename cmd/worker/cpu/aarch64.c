/* Prints what Linux tells a process of its AArch64 core, in the form of /proc/cpuinfo.
 *
 * It runs through a platform's launcher, where this machine's /proc/cpuinfo would be the wrong one.
 */
#include <stdint.h>
#include <stdio.h>
#include <sys/auxv.h>

enum { HAS_ASIMD = 1 << 1, HAS_PMULL = 1 << 4, HAS_CPUID = 1 << 11 };

/* The kernel answers for this register if it has said so. */
static unsigned main_identifier(unsigned long capabilities) {
    uint64_t identifier = 0;
    if (capabilities & HAS_CPUID) {
#ifdef __aarch64__
        __asm__ volatile("mrs %0, midr_el1" : "=r"(identifier));
#endif
    }
    return (unsigned)identifier;
}

int main(void) {
    unsigned long capabilities = getauxval(AT_HWCAP);
    unsigned identifier = main_identifier(capabilities);
    printf("Features :%s%s\n", capabilities & HAS_ASIMD ? " asimd" : "",
           capabilities & HAS_PMULL ? " pmull" : "");
    printf("CPU implementer : 0x%02x\nCPU part : 0x%03x\n", identifier >> 24,
           identifier >> 4 & 0xfff);
    return 0;
}
