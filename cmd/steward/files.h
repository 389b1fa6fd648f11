/* Reads what the system says of its cores, and keeps the workers' files. */
#ifndef STEWARD_FILES_H
#define STEWARD_FILES_H

#include <stdbool.h>

#include "buffer.h"

/* Adds names and texts, each followed by a zero: `architecture`, the `usable` cores, and the files
 * of /proc and /sys that tell cores apart. */
void describe_cores(buffer *description);

/* Each file lies alone in a folder that is named for its content. Returns whether it is there
 * whole, and marks the folder as lately used. */
bool file_is_kept(const char *folder, const char *name, size_t size);
void file_keep(const char *folder, const char *name, const char *bytes, size_t size);

#endif
