/* The link carries frames over standard input and output. A frame is a line with its size, and then
 * its bytes. Between frames, each side sends empty lines to show that it is still there.
 *
 * The steward exits from within any of these functions if the link closes or falls silent. */
#ifndef STEWARD_LINK_H
#define STEWARD_LINK_H

#include <poll.h>
#include <stdint.h>

#include "buffer.h"

enum { MOST_WATCHED = 3 };

/* SIGALRM is raised once nothing has been heard for this many seconds. */
void link_open(unsigned silence);

/* Replaces the buffer's content with the next frame. */
void link_receive(buffer *frame);
void link_send(const buffer *frame);

/* Waits a while, but not past the deadline, for an event on one of the files. */
void link_wait(struct pollfd *files, size_t count, uint64_t deadline);

uint64_t nanoseconds(void);

#endif
