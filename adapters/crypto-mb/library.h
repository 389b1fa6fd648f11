/* Every call of crypto_mb takes arrays of eight pointers, and returns a status for each lane. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include <adapter.h>
#include <crypto_mb/cpu_features.h>
#include <crypto_mb/version.h>

#define LANES 8
#define EACH_LANE(array)                                                                           \
    {(array)[0], (array)[1], (array)[2], (array)[3], (array)[4], (array)[5], (array)[6], (array)[7]}

/* Returns NULL, or why the library cannot run this algorithm here. */
static inline const char *start_library(enum MBX_ALGO algorithm) {
    const mbxVersion *version = mbx_getversion();
    if (!version || !mbx_get_algo_info(algorithm))
        return "needs a CPU with IFMA";
    label_format("version", "%d.%d.%d", version->major, version->minor, version->patch);
    return NULL;
}

#endif
