/* Which primes a build serves. A build with MR_SPECIAL applies its one reduction to every prime of
 * MR_COMBA words, and raises no error when that is wrong. */
#include "library.h"

#ifdef MR_SPECIAL
/* The reduction for the wrong prime may not even end, so its form is looked at before any probe. */
static bool has_special_form(big p) {
    const int top = (int)p->len - 1;
#ifdef MR_PSEUDO_MERSENNE
    for (int i = 1; i <= top; i++)
        if (p->w[i] != (mr_small)-1)
            return false;
    return true;
#else
    /* Each generalised Mersenne prime that MIRACL knows starts with 32 ones. */
    big start = mirvar(0);
    sftbit(p, 32 - (int)field->bits, start);
    incr(start, 1, start);
    return top > 0 && logb2(start) == 33 &&
           (field->bits % 32 == 0 || field->bits == 127 || field->bits == 521);
#endif
}
#endif

/* Holds one modular product against MIRACL's general multiplication and division. */
static bool multiplies_correctly(big p) {
    big a = probe_operand(1), b = probe_operand(2), expected = mirvar(0), got = mirvar(0);
    multiply(a, b, expected);
    divide(expected, p, p);
    nres(a, a);
    nres(b, b);
    nres_modmult(a, b, got);
    redc(got, got);
    return instance->ERNUM == 0 && mr_compare(expected, got) == 0;
}

const char *set_prime(void) {
    big p = number_from(&field->modulus);
#ifdef MR_COMBA
    if (p->len != MR_COMBA)
        return "MIRACL's MR_COMBA is for primes of another size";
#endif
#ifdef MR_SPECIAL
    if (!has_special_form(p))
        return "this build of MIRACL has MR_SPECIAL, a reduction for another prime";
#endif
    prepare_monty(p);
    if (!multiplies_correctly(p))
        return "this build of MIRACL multiplies wrongly here: see MR_SPECIAL in mirdef.h";
    return NULL;
}
