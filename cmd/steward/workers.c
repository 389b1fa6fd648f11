#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "workers.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "link.h"

enum { MOST_WORKERS = 1024, LONGEST_LOG = 4000, LONGEST_LINE = 320, LONGEST_REPLY = 1 << 26 };
enum { INPUT, OUTPUT, ERRORS, STREAMS };

static const uint64_t TIME_TO_END = 500000000;

typedef struct {
    unsigned long number; /* 0 in a free place */
    volatile pid_t pid;   /* 0 once it is gone */
    int streams[STREAMS]; /* -1 once closed */
    worker_state state;
    int code;
    buffer log;
} worker;

static worker workers[MOST_WORKERS];

static worker *numbered(unsigned long number) {
    for (worker *w = workers; w < workers + MOST_WORKERS; w++)
        if (w->number == number)
            return w;
    errno = number ? ESRCH : EAGAIN;
    give_up("cannot find a place for a worker");
}

static void pin(long core) {
    static cpu_set_t usable;
    if (CPU_COUNT(&usable) == 0)
        sched_getaffinity(0, sizeof usable, &usable);
    cpu_set_t chosen = usable;
    if (core >= 0) {
        CPU_ZERO(&chosen);
        CPU_SET((size_t)core, &chosen);
    }
    if (sched_setaffinity(0, sizeof chosen, &chosen) != 0)
        give_up("cannot pin a worker to its core");
}

static __attribute__((noreturn)) void become(char *const *arguments, int pipes[STREAMS][2]) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    for (int i = 0; i < STREAMS; i++)
        dup2(pipes[i][i != INPUT], i);
    execv(arguments[0], arguments);
    perror("cannot be started");
    _exit(127);
}

void worker_start(unsigned long number, long core, char *const *arguments) {
    worker *w = numbered(0);
    int pipes[STREAMS][2];
    for (int i = 0; i < STREAMS; i++)
        if (pipe2(pipes[i], O_CLOEXEC) != 0)
            give_up("cannot make a pipe");
    pin(core);
    pid_t pid = fork();
    if (pid < 0)
        give_up("cannot start a worker");
    if (pid == 0)
        become(arguments, pipes);
    setpgid(pid, pid);
    *w = (worker){.number = number, .pid = pid};
    for (int i = 0; i < STREAMS; i++) {
        close(pipes[i][i != INPUT]);
        fcntl(w->streams[i] = pipes[i][i == INPUT], F_SETFL, O_NONBLOCK);
    }
}

static void close_stream(worker *w, int stream) {
    if (w->streams[stream] >= 0)
        close(w->streams[stream]);
    w->streams[stream] = -1;
}

static void read_stream(worker *w, int stream, buffer *b) {
    ssize_t got = buffer_read(b, w->streams[stream]);
    if (got == 0 || (got < 0 && errno != EAGAIN))
        close_stream(w, stream);
}

/* Waits for the worker once, and returns whether it has room for more of a request. */
static bool attend(worker *w, buffer *output, bool writing, uint64_t deadline) {
    struct pollfd files[STREAMS] = {{.fd = writing ? w->streams[INPUT] : -1, .events = POLLOUT},
                                    {.fd = w->streams[OUTPUT], .events = POLLIN},
                                    {.fd = w->streams[ERRORS], .events = POLLIN}};
    link_wait(files, STREAMS, deadline);
    if (files[OUTPUT].revents)
        read_stream(w, OUTPUT, output);
    if (output->size > LONGEST_REPLY)
        close_stream(w, OUTPUT);
    if (files[ERRORS].revents)
        read_stream(w, ERRORS, &w->log);
    if (w->log.size > LONGEST_LOG)
        buffer_drop(&w->log, w->log.size - LONGEST_LOG);
    return files[INPUT].revents != 0;
}

/* Kills the worker with its children, and returns its wait status. */
static int end(worker *w) {
    int status = 0;
    if (w->pid) {
        kill(-w->pid, SIGKILL);
        waitpid(w->pid, &status, 0);
    }
    w->pid = 0;
    for (int i = 0; i < STREAMS; i++)
        close_stream(w, i);
    return status;
}

static bool has_ended(const worker *w) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)w->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

/* Gives a worker that has failed a moment for its last words, and records how it ended. */
static void let_it_end(worker *w, buffer *output, bool timed_out) {
    if (timed_out)
        kill(w->pid, SIGTERM); /* This makes it say where it was. */
    uint64_t deadline = nanoseconds() + TIME_TO_END;
    while (!has_ended(w) && nanoseconds() < deadline)
        attend(w, output, false, nanoseconds() + 1000000);
    bool ended = has_ended(w);
    attend(w, output, false, 0);
    int status = end(w);
    w->state = timed_out ? TIMED_OUT : !ended ? CLOSED : WIFSIGNALED(status) ? SIGNALLED : EXITED;
    w->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

typedef enum { PARTIAL, WHOLE, NOT_OK } progress;

/* Returns how far the output is a reply of `ok`. The client judges it in full. */
static progress progress_of(const buffer *output) {
    if (strncmp(output->bytes, "ok ", output->size < 3 ? output->size : 3) != 0)
        return NOT_OK;
    const char *newline = memchr(output->bytes, '\n', output->size);
    if (!newline)
        return output->size > LONGEST_LINE ? NOT_OK : PARTIAL;
    size_t line = (size_t)(newline - output->bytes) + 1;
    size_t size = strtoul(memrchr(output->bytes, ' ', line), NULL, 10);
    return size > LONGEST_REPLY ? NOT_OK : output->size - line >= size ? WHOLE : PARTIAL;
}

static void converse(worker *w, uint64_t deadline, const char *request, size_t size, buffer *out) {
    bool has_room = true;
    for (progress so_far; (so_far = progress_of(out)) != WHOLE;) {
        bool failed = so_far == NOT_OK || w->streams[OUTPUT] < 0;
        if (failed || nanoseconds() > deadline) {
            let_it_end(w, out, !failed);
            return;
        }
        ssize_t written = has_room ? write(w->streams[INPUT], request, size) : 0;
        if (written < 0 && errno != EAGAIN)
            size = 0;
        if (written > 0)
            request += written, size -= (size_t)written;
        has_room = attend(w, out, size > 0, deadline);
    }
}

const answer *worker_ask(unsigned long number, uint64_t patience, const char *request,
                         size_t size) {
    static const buffer no_log;
    static answer a;
    worker *w = numbered(number);
    a.output.size = 0;
    buffer_add(&a.output, "", 0);
    uint64_t started = nanoseconds();
    if (w->state == RUNNING)
        converse(w, started + patience, request, size, &a.output);
    a.nanoseconds = nanoseconds() - started;
    a.state = w->state, a.code = w->code;
    a.log = w->state == RUNNING ? &no_log : &w->log;
    return &a;
}

void worker_stop(unsigned long number) {
    worker *w = numbered(number);
    end(w);
    free(w->log.bytes);
    *w = (worker){0};
}

void workers_kill(void) {
    for (const worker *w = workers; w < workers + MOST_WORKERS; w++)
        if (w->pid)
            kill(-w->pid, SIGKILL);
}
