// What every variant says of the library.
#ifndef NTL_LIBRARY_HPP
#define NTL_LIBRARY_HPP

#include <NTL/tools.h>
#include <NTL/version.h>
#include <adapter.h>
#include <loaded.h>

// Sets the labels, and turns NTL's fatal errors into a reason for the row.
static inline void start_library() {
    NTL::ErrorMsgCallback = bench_fail;

    char folder[PATH_MAX];
    const char *file = loaded_library(folder, reinterpret_cast<void *>(&NTL::TerminalError));
    label_format("version", "%s (%s)", NTL_VERSION, file ? file : "static");
    bench_label("options",
#ifdef NTL_HAVE_PCLMUL
                "PCLMUL"
#else
                "no PCLMUL"
#endif
#ifdef NTL_HAVE_AVX2
                ", AVX2"
#endif
#ifdef NTL_GMP_LIP
                ", GMP"
#endif
#ifdef NTL_GF2X_LIB
                ", gf2x"
#endif
#ifdef NTL_THREADS
                ", threads"
#endif
    );
}

#endif
