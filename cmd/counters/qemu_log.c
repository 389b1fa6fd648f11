/* Runs a worker under QEMU, and counts the instructions between its marks from QEMU's log.
 * Usage: qemu_log QEMU [OPTION...] PROGRAM [ARGUMENT...]
 *
 * It serves where QEMU loads no plugin. QEMU translates code in blocks that end at a branch. Its
 * log lists a block's instructions when it is translated, and has a line for each execution. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../worker/mark.h"

enum { MOST_INSTRUCTIONS = 512, BUCKETS = 1 << 16, BUFFER = 1 << 20, BATCH_MICROSECONDS = 300 };

typedef struct {
    uint64_t address;
    bool may_restart; /* It moves SPARC's register window, and runs again if that was not ready. */
} instruction;

/* A block is known by the address of its translation. */
typedef struct block {
    struct block *next;
    uint64_t translation;
    size_t length;
    instruction instructions[];
} block;

static block *blocks[BUCKETS];
static instruction listed[MOST_INSTRUCTIONS];
static size_t listed_length;
static const block *previous;
static unsigned long long executed;

static void require(bool holds, const char *otherwise) {
    if (!holds) {
        fprintf(stderr, "cannot count from QEMU's log: %s\n", otherwise);
        _exit(126);
    }
}

/* The first execution after a listing is that of the block which was listed. */
static const block *find_block(uint64_t translation) {
    block **bucket = &blocks[translation / 64 % BUCKETS];
    if (listed_length > 0) {
        block *added = malloc(sizeof *added + listed_length * sizeof *listed);
        require(added, "out of memory");
        *added = (block){*bucket, translation, listed_length};
        memcpy(added->instructions, listed, listed_length * sizeof *listed);
        *bucket = added;
        listed_length = 0;
    }
    const block *found = *bucket;
    while (found && found->translation != translation)
        found = found->next;
    require(found, "a block ran that was never listed");
    return found;
}

/* Returns how many instructions of the previous block are yet to run when `address` comes next.
 * x86's `rep` ends a block and begins the next, so it counts once. */
static size_t unfinished(uint64_t address) {
    for (size_t i = 0; previous && i < previous->length; i++) {
        const instruction *one = &previous->instructions[i];
        if (one->address == address && (one->may_restart || i + 1 == previous->length))
            return previous->length - i;
    }
    return 0;
}

static const char *after(const char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

static void read_line(const char *line) {
    static unsigned marks;
    const char *trace = after(line, "Trace "), *address = after(line, " ---- ");
    const char *translation = trace ? strchr(trace, ' ') : NULL;
    if (translation) {
        const block *running = find_block(strtoull(translation, NULL, 16));
        executed += running->length - unfinished(running->instructions[0].address);
        previous = running;
    } else if (after(line, "Stopped execution") && previous) { /* A signal came first. */
        executed -= previous->length;
        previous = NULL;
    } else if (after(line, "OP:")) {
        listed_length = 0;
    } else if (address) {
        require(listed_length < MOST_INSTRUCTIONS, "a block is too long");
        listed[listed_length++] = (instruction){strtoull(address, NULL, 16), false};
    } else if (listed_length && (after(line, " call save,") || after(line, " call restore,"))) {
        listed[listed_length - 1].may_restart = true;
    } else if (strstr(line, " kill(") && strstr(line, "SIGURG")) {
        if (++marks % 2 == 0)
            fprintf(stderr, MARK_REPORT, executed, 0ULL);
        executed = 0;
    }
}

/* Reads all that the log holds by now. */
static void drain(int log) {
    static char text[BUFFER];
    static size_t held;
    for (ssize_t got; (got = read(log, text + held, sizeof text - held)) > 0;) {
        char *line = text, *end = text + held + got;
        for (char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
            *newline = '\0';
            read_line(line);
        }
        held = end - line;
        require(held < sizeof text, "a line is too long");
        memmove(text, line, held);
    }
}

/* Passes the worker's answers on, each after the counts that belong before it. The log is read in
 * batches, since waking for each line would cost more than writing it. */
static void relay(int log, int answers) {
    static char bytes[BUFFER];
    for (;;) {
        struct pollfd ends[] = {{answers, POLLIN, 0}, {log, POLLIN, 0}};
        poll(ends, 2, -1);
        ssize_t got = ends[0].revents ? read(answers, bytes, sizeof bytes) : 0;
        drain(log);
        if (!ends[0].revents)
            usleep(BATCH_MICROSECONDS);
        else if (got <= 0 || fwrite(bytes, got, 1, stdout) != 1 || fflush(stdout) != 0)
            _exit(0);
    }
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: qemu_log QEMU [OPTION...] PROGRAM [ARGUMENT...]\n");
        return 2;
    }
    int log[2], answers[2];
    require(pipe(log) == 0 && pipe(answers) == 0, "no pipe could be made");
    fcntl(log[0], F_SETPIPE_SZ, BUFFER);
    fcntl(log[0], F_SETFL, O_NONBLOCK);
    pid_t reader = fork();
    require(reader >= 0, "no process could be made");
    if (reader == 0) {
        close(STDIN_FILENO), close(log[1]), close(answers[1]);
        relay(log[0], answers[0]);
    }
    /* QEMU takes this process's place, so that its end is seen as the worker's. */
    dup2(answers[1], STDOUT_FILENO);
    close(log[0]), close(answers[0]), close(answers[1]);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    char file[32];
    snprintf(file, sizeof file, "/dev/fd/%d", log[1]);
    char *options[] = {argv[1], "-d", "op,exec,nochain,strace", "-D", file};
    char **command = malloc(sizeof options + (argc - 1) * sizeof *argv);
    require(command, "out of memory");
    memcpy(command, options, sizeof options);
    memcpy(command + sizeof options / sizeof *options, argv + 2, (argc - 1) * sizeof *argv);
    execvp(command[0], command);
    require(false, "QEMU did not start");
}
