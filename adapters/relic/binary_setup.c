/* Which polynomials a build serves. */
#include "library.h"

#ifdef HAS_BINARY_FIELDS

/* Of the back ends with a built-in modulus, those named x64-* bring prime fields only. */
static bool polynomial_is_built_in(void) {
    return !GENERIC_BACK_END && strncmp(back_end(), "X64_", 4) != 0;
}

static bool is_current_polynomial(const bench_field *field) {
    fb_t f;
    words_from_bytes(f, RLC_FB_DIGS, sizeof *f, field->modulus.bytes, field->modulus.size);
    return fb_cmp(f, fb_poly_get()) == RLC_EQ;
}

const char *set_polynomial(const bench_field *field) {
    static char reason[96];
    if (field->bits != FB_POLYN) {
        (void)snprintf(reason, sizeof reason, "this build of RELIC serves GF(2^%d)", FB_POLYN);
        return reason;
    }
    if (FB_POLYN % RLC_DIG == 0)
        return "RELIC cannot hold a degree that is a multiple of the word size";
    int exponents[5];
    size_t terms = polynomial_exponents(exponents, 5, field);
    if ((terms != 3 && terms != 5) || FB_POLYN - exponents[1] < RLC_DIG)
        return "RELIC needs 3 or 5 terms, the second a word below the first";

    if (polynomial_is_built_in())
        fb_param_set_any();
    else if (terms == 3)
        fb_poly_set_trino(exponents[1]);
    else
        fb_poly_set_penta(exponents[1], exponents[2], exponents[3]);
    if (err_get_code() != RLC_OK)
        return "RELIC refuses this polynomial";
    if (!is_current_polynomial(field))
        return "this build of RELIC has its reduction fixed to another polynomial";

    bench_label("canonical", "yes");
    /* The portable multiplication indexes a table by its operand. Of the others nothing is said. */
#ifdef REGULAR
    if (!polynomial_is_built_in())
        label_regular(false);
#else
    if (!polynomial_is_built_in())
        bench_label("constant_time", "no");
#endif
    return NULL;
}

#endif
