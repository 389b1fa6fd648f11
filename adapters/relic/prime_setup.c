/* Which primes a build serves. */
#include "library.h"

#ifdef HAS_PRIME_FIELDS

bool prime_is_constant_time(void) {
    /* The easy and gmp back ends branch on the last subtraction, as do the BASIC methods, and the
     * portable QUICK reduction loops until it is done. */
#if ARITH == EASY || ARITH == GMP || FP_ADD == BASIC || FP_RDC == BASIC
    return false;
#else
    return FP_RDC == MONTY || !GENERIC_BACK_END;
#endif
}

const char *set_prime(const bench_field *field) {
    static char reason[96];
    if (field->bits != FP_PRIME) {
        (void)snprintf(reason, sizeof reason, "this build of RELIC serves primes of %d bits",
                       FP_PRIME);
        return reason;
    }
    bn_t p;
    read_integer(p, field->modulus.bytes, field->modulus.size);
#if FP_RDC == QUICK
    (void)fp_param_set_any_pmers();
#elif !GENERIC_BACK_END
    (void)fp_param_set_any();
#else
#ifdef FP_QNRES
    if ((p->dp[0] & 7) != 3)
        return "this build of RELIC has FP_QNRES, which needs p = 3 mod 8";
#endif
    fp_prime_set_dense(p);
#endif
    if (err_get_code() != RLC_OK)
        return "RELIC refuses this prime";
    if (bn_cmp(p, &relic->prime) != RLC_EQ)
        return "this build of RELIC has its reduction fixed to another prime";

    if (GENERIC_BACK_END)
        bench_label("canonical", "yes");
    bench_label("constant_time", prime_is_constant_time() ? "yes" : "no");
    return NULL;
}

#endif
