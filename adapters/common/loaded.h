/* Which shared library was really loaded, for libraries that cannot tell their own version.
 * C code needs -D_GNU_SOURCE. */
#ifndef LOADED_H
#define LOADED_H

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Writes the folder of the shared library that holds `symbol` and returns the file's name, with
 * links followed. Returns NULL if the symbol was linked statically. */
static inline const char *loaded_library(char folder[PATH_MAX], const void *symbol) {
    Dl_info info;
    if (!dladdr(symbol, &info) || !info.dli_fname || !realpath(info.dli_fname, folder))
        return NULL;
    char *slash = strrchr(folder, '/');
    if (!slash || !strstr(slash, ".so"))
        return NULL;
    *slash = '\0';
    return slash + 1;
}

#endif
