/* What the two mpn routes share. An element is `limbs` limbs below p; a wide value is twice that.
 */
#ifndef GMP_MPN_H
#define GMP_MPN_H

#include "redc.h"

extern mp_size_t limbs;
extern mp_limb_t modulus[MAX_LIMBS];

/* Sets the modulus, the sizes and the version label. */
void limbs_init(bench_setup *setup);

void limbs_decode(mp_limb_t *r, const uint8_t *bytes);
void limbs_encode(uint8_t *bytes, const mp_limb_t *a);

/* r = 1/a mod p, for a != 0. */
void limbs_invert(mp_limb_t *r, const mp_limb_t *a);

/* Brings r, with a carry above it, from [0, 2p) to [0, p). */
static inline void subtract_once(mp_limb_t *r, mp_limb_t carry) {
    subtract_modulus(r, carry, modulus, limbs);
}

#endif
