#include "library.h"

ctx_t *relic;

const char *back_end(void) {
#if ARITH == EASY
    return "easy";
#elif ARITH == GMP
    return "gmp";
#elif ARITH == GMP_SEC
    return "gmp-sec";
#else
    return EXPAND(ARITH);
#endif
}

static void label_build(void) {
    bench_label("version", RLC_VERSION);
    label_format("options", "ARITH=%s%s", back_end(),
                 ""
#ifdef CHECK
                 " CHECK"
#endif
#ifdef WITH_FP
                 " FP_PRIME=" EXPAND(FP_PRIME) " FP_METHD=" FP_METHD
#endif
#ifdef WITH_EP
                                               " EP_METHD=" EP_METHD
#endif
#ifdef WITH_FB
                                               " FB_POLYN=" EXPAND(FB_POLYN) " FB_METHD=" FB_METHD
#endif
    );
}

/* A RELIC built with its benchmarks (the default) has functions named bench_init and bench_clean,
 * and core_init calls the first. Defining both keeps RELIC's out of the link, and so the call from
 * core_init arrives here, with no argument. RELIC's own only sets up its timer. */
const char *bench_init(bench_setup *setup) {
    static volatile bool entered;
    if (entered)
        return NULL;
    entered = true;
#ifdef __GLIBC__
    stdout = stderr; /* RELIC prints its errors there, and descriptor 1 carries the protocol */
#endif
    label_build();
    REQUIRE(core_init() == RLC_OK);
    relic = core_get();
    return start_route(setup);
}

void bench_clean(void) {
}

const char *refuse_build(const char *missing) {
    static char reason[128];
    (void)snprintf(reason, sizeof reason, "this build of RELIC lacks %s",
                   ALLOC == AUTO ? missing : "ALLOC=AUTO");
    return reason;
}

void label_regular(bool arithmetic_is_constant_time) {
    bench_label("constant_time", arithmetic_is_constant_time ? "yes" : "no");
    if (!arithmetic_is_constant_time)
        bench_label("note", "a regular algorithm on this build's variable-time arithmetic");
}
