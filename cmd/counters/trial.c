/* Marks a short loop and then a longer one, so that a counter can be tried before it is trusted. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../worker/mark.h"

int main(void) {
    for (int rounds = 100; rounds <= 200; rounds += 100) {
        syscall(SYS_kill, getpid(), SIGURG, MARK_ARGUMENT);
        for (volatile int round = 0; round < rounds; round++)
            ;
        syscall(SYS_kill, getpid(), SIGURG, MARK_ARGUMENT);
    }
    return 0;
}
