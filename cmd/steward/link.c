#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BEATS_PER_SILENCE = 6 };

static buffer heard;
static unsigned longest_silence;
static uint64_t next_beat;
static bool sending;

uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

void link_open(unsigned silence) {
    alarm(longest_silence = silence);
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
    buffer_add(&heard, "", 0);
}

/* Returns the number of bytes that the link had room for. */
static size_t write_some(const char *bytes, size_t size) {
    ssize_t written = write(STDOUT_FILENO, bytes, size);
    if (written < 0 && errno != EAGAIN)
        exit(0);
    return written < 0 ? 0 : (size_t)written;
}

static void hear(void) {
    ssize_t got = buffer_read(&heard, STDIN_FILENO);
    if (got > 0)
        alarm(longest_silence);
    else if (got == 0 || errno != EAGAIN)
        exit(0);
}

void link_wait(struct pollfd *files, size_t count, uint64_t deadline) {
    uint64_t now = nanoseconds();
    if (now >= next_beat) {
        if (!sending)
            write_some("\n", 1);
        next_beat = now + (uint64_t)longest_silence * 1000000000u / BEATS_PER_SILENCE;
    }
    uint64_t end = deadline < next_beat ? deadline : next_beat;
    struct pollfd all[MOST_WATCHED + 1] = {{.fd = STDIN_FILENO, .events = POLLIN}};
    for (size_t i = 0; i < count; i++)
        all[i + 1] = (struct pollfd){.fd = files[i].fd, .events = files[i].events};
    poll(all, count + 1, end > now ? (int)((end - now) / 1000000) + 1 : 0);
    for (size_t i = 0; i < count; i++)
        files[i].revents = all[i + 1].revents;
    if (all[0].revents)
        hear();
}

void link_receive(buffer *frame) {
    for (;;) {
        buffer_drop(&heard, strspn(heard.bytes, "\n"));
        char *end;
        size_t size = strtoul(heard.bytes, &end, 10), start = (size_t)(end - heard.bytes) + 1;
        if (*end == '\n' && heard.size - start >= size) {
            frame->size = 0;
            buffer_add(frame, heard.bytes + start, size);
            buffer_drop(&heard, start + size);
            return;
        }
        link_wait(NULL, 0, UINT64_MAX);
    }
}

void link_send(const buffer *frame) {
    static buffer whole;
    whole.size = 0;
    buffer_print(&whole, "%zu\n", frame->size);
    buffer_add(&whole, frame->bytes, frame->size);
    sending = true;
    for (size_t sent = 0; (sent += write_some(whole.bytes + sent, whole.size - sent)) < whole.size;)
        link_wait(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, UINT64_MAX);
    sending = false;
}
