/* Constructs, decodes and encodes the implementation's values under the guards of guard.h. */
#ifndef WORKER_VALUES_H
#define WORKER_VALUES_H

#include "guard.h"
#include "loops.h"

/* Returns the place of the first of `count` constructed values in a row, and makes the region if it
 * is new. They are aligned as a pool's entries from number `index` on would be. */
place values_in(region *r, kind holds, size_t index, size_t count);

/* Returns a copy of a scalar, between margins. It is valid until the next call. */
place scalar_copy(const uint8_t *scalar);

void value_decode(place value, const uint8_t *encoded);

/* Returns the value's encoding, which is valid until the next call. */
const uint8_t *value_encode(place value);

/* Returns whether the value has this encoding. */
bool value_is(place value, const uint8_t *encoded);

/* Appends the value's encoding to the reply, and returns it there. It encodes twice, and answers
 * `wrong` if the first encoding changed the value. */
const uint8_t *reply_value(place value);

#endif
