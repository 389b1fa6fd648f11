/* Which polynomials a build serves. The code for MR_COMBA2 = n keeps only 2n - 1 words of a
 * product, and raises no error when there are more. */
#include "library.h"

struct basis basis;

#ifdef MR_COMBA2
static const char *comba_refusal(void) {
    const int words = words_for(field->bits);
    if (MR_COMBA2 < words || MR_COMBA2 > words + 1)
        return "MIRACL's MR_COMBA2 is for binary fields of another size";
    if (words_for(2 * field->bits - 1) > 2 * MR_COMBA2 - 1)
        return "MIRACL's MR_COMBA2 drops the top word of products here: add 1 to it";
    return NULL;
}
#endif

/* Holds one product against the squaring, which does not use the Comba code. */
static bool multiplies_correctly(void) {
    big a = probe_operand(1), b = probe_operand(1), expected = mirvar(0), got = mirvar(0);
    modsquare2(a, expected);
    modmult2(a, b, got);
    return instance->ERNUM == 0 && mr_compare(expected, got) == 0;
}

const char *set_polynomial(void) {
#ifdef MR_COMBA2
    if (comba_refusal())
        return comba_refusal();
#endif
    int exponents[5] = {0};
    size_t terms = polynomial_exponents(exponents, 5, field);
    if (terms != 3 && terms != 5)
        return "MIRACL needs a trinomial or a pentanomial";
    basis = (struct basis){exponents[0], exponents[1], exponents[2], exponents[3]};
    if (!prepare_basis(basis.m, basis.a, basis.b, basis.c, FALSE))
        return "MIRACL refuses this polynomial";
    if (!multiplies_correctly())
        return "this build of MIRACL multiplies wrongly here: is mirdef.h its own?";
    return NULL;
}
