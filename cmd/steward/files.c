#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static void add_text(buffer *description, const char *text) {
    buffer_add(description, text, strlen(text) + 1);
}

static void add_file(buffer *description, const char *path) {
    int file = open(path, O_RDONLY);
    if (file < 0)
        return;
    add_text(description, path);
    while (buffer_read(description, file) > 0)
        continue;
    add_text(description, "");
    close(file);
}

void describe_cores(buffer *description) {
    struct utsname system;
    cpu_set_t usable;
    if (uname(&system) != 0 || sched_getaffinity(0, sizeof usable, &usable) != 0)
        give_up("cannot describe the machine");
    add_text(description, "architecture");
    add_text(description, system.machine);
    add_text(description, "usable");
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &usable))
            buffer_print(description, "%zu,", core);
    add_text(description, "");

    add_file(description, "/proc/cpuinfo");
    add_file(description, "/sys/devices/cpu_core/cpus");
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%zu/cpu_capacity", core);
        add_file(description, path);
    }
}

bool file_is_kept(const char *folder, const char *name, size_t size) {
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    utimensat(AT_FDCWD, folder, NULL, 0);
    return stat(path, &status) == 0 && (size_t)status.st_size == size;
}

void file_keep(const char *folder, const char *name, const char *bytes, size_t size) {
    char draft[PATH_MAX], path[PATH_MAX];
    snprintf(draft, sizeof draft, "%s/draft-XXXXXX", folder);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int descriptor = mkdir(folder, 0700) == 0 || errno == EEXIST ? mkstemp(draft) : -1;
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0 ||
        chmod(draft, 0700) != 0 || rename(draft, path) != 0) {
        perror("cannot store a worker");
        unlink(draft);
        exit(1);
    }
}
