/* What the routes over fp2_t share. RELIC chooses the non-residue itself. */
#ifndef RELIC_QUADRATIC_H
#define RELIC_QUADRATIC_H

#include "library.h"

#if defined(HAS_PRIME_FIELDS) && defined(WITH_FPX)
#define HAS_QUADRATIC_FIELDS

enum { FP2_BYTES = 2 * RLC_FP_BYTES };

/* Sets the field and its labels. Returns NULL, or why this build cannot serve it. */
static inline const char *set_quadratic(const bench_field *field) {
    const char *reason = set_prime(field);
    if (reason)
        return reason;
    fp_t sum;
    fp_read_bin(sum, field->non_residue.bytes, RLC_FP_BYTES);
    fp_add_dig(sum, sum, (dig_t)-fp_prime_get_qnr());
    return fp_is_zero(sum) ? NULL : "RELIC extends this prime by another non-residue";
}

static inline void read_fp2(fp2_t r, const uint8_t *bytes) {
    fp_read_bin(r[1], bytes, RLC_FP_BYTES);
    fp_read_bin(r[0], bytes + RLC_FP_BYTES, RLC_FP_BYTES);
}

static inline void write_fp2(uint8_t *bytes, const fp2_t a) {
    fp_write_bin(bytes, RLC_FP_BYTES, a[1]);
    fp_write_bin(bytes + RLC_FP_BYTES, RLC_FP_BYTES, a[0]);
}

#endif

#endif
