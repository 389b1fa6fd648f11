/* The steward runs on a board, at the far end of ssh. It keeps the workers' files, starts the
 * workers and passes requests to them. docs/protocol.md has its commands.
 *
 *   steward SECONDS   serves until the link closes, or has been silent for so long
 *   steward           prints the description of the cores, as behind a launcher
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "files.h"
#include "link.h"
#include "workers.h"

enum { MOST_WORDS = 5, MOST_ARGUMENTS = 16 };

typedef struct {
    const char *words[MOST_WORDS];
    size_t count;
    char *payload;
    size_t size;
} command;

static __attribute__((noreturn)) void refuse(void) {
    errno = EPROTO;
    give_up("cannot read a command");
}

/* Reads the command that starts at `at`, and returns where the next one starts. */
static char *read_command(command *c, char *at, const char *end) {
    char *newline = memchr(at, '\n', (size_t)(end - at));
    if (!newline)
        refuse();
    *newline = '\0';
    for (c->count = 0; at && c->count < MOST_WORDS; c->count++)
        c->words[c->count] = strsep(&at, " ");
    if (c->count < 2)
        refuse();
    c->payload = newline + 1;
    c->size = strtoul(c->words[--c->count], NULL, 10);
    if (c->size > (size_t)(end - c->payload))
        refuse();
    return c->payload + c->size;
}

static bool is(const command *c, const char *verb, size_t arguments) {
    return c->count == arguments + 1 && strcmp(c->words[0], verb) == 0;
}

static unsigned long number(const command *c, size_t word) {
    return strtoul(c->words[word], NULL, 10);
}

static void start(const command *c) {
    char *arguments[MOST_ARGUMENTS + 1] = {c->payload}, *at = c->payload;
    for (size_t i = 0; i < MOST_ARGUMENTS && at < c->payload + c->size; i++, at += strlen(at) + 1)
        arguments[i] = at;
    worker_start(number(c, 1), strtol(c->words[2], NULL, 10), arguments);
}

static void ask(const command *c, buffer *replies) {
    const answer *a =
        worker_ask(number(c, 1), strtoull(c->words[2], NULL, 10), c->payload, c->size);
    buffer_print(replies, "%d %d %llu %zu %zu\n", (int)a->state, a->code,
                 (unsigned long long)a->nanoseconds, a->output.size, a->output.size + a->log->size);
    buffer_add(replies, a->output.bytes, a->output.size);
    buffer_add(replies, a->log->bytes, a->log->size);
}

static void describe(buffer *replies) {
    buffer description = {0};
    describe_cores(&description);
    buffer_print(replies, "%zu\n", description.size);
    buffer_add(replies, description.bytes, description.size);
    free(description.bytes);
}

/* Carries out a command whose reply is empty. */
static void obey(const command *c) {
    if (is(c, "put", 2))
        file_keep(c->words[1], c->words[2], c->payload, c->size);
    else if (is(c, "start", 2))
        start(c);
    else if (is(c, "stop", 1))
        worker_stop(number(c, 1));
    else
        refuse();
}

static void serve(const command *c, buffer *replies) {
    if (is(c, "ask", 2)) {
        ask(c, replies);
    } else if (is(c, "describe", 0)) {
        describe(replies);
    } else if (is(c, "has", 3)) {
        buffer_print(replies, "%d 0\n", file_is_kept(c->words[1], c->words[2], number(c, 3)));
    } else {
        obey(c);
        buffer_print(replies, "0\n");
    }
}

static void leave(int signal_number) {
    workers_kill(); /* NOLINT(bugprone-signal-handler): it only calls kill */
    _exit(128 + signal_number);
}

/* Each worker takes three descriptors, and a board's soft limit is often 1,024. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int main(int count, char **arguments) {
    static buffer frame, replies;
    if (count < 2) {
        describe_cores(&replies);
        return fwrite(replies.bytes, 1, replies.size, stdout) != replies.size;
    }
    atexit(workers_kill);
    signal(SIGALRM, leave);
    signal(SIGHUP, leave);
    signal(SIGINT, leave);
    signal(SIGTERM, leave);
    signal(SIGPIPE, SIG_IGN);
    allow_many_files();
    link_open((unsigned)strtoul(arguments[1], NULL, 10));
    link_send(&replies); /* An empty frame says that the shell has made way. */

    /* A frame is read whole and answered whole, so ssh has nothing to do during its samples. */
    for (;;) {
        link_receive(&frame);
        replies.size = 0;
        const char *end = frame.bytes + frame.size;
        for (char *at = frame.bytes; at < end;) {
            command c;
            at = read_command(&c, at, end);
            serve(&c, &replies);
        }
        link_send(&replies);
    }
}
