/* Field elements of every family. The binary routines reduce in their output, hence its size. */
#include "library.h"

const size_t bench_element_size = sizeof(BIGNUM *);

void bench_construct(void *element) {
    *(BIGNUM **)element = new_number(2 * field->bits + 4 * (size_t)BN_BITS2);
}
