/* Answers requests on standard input: a letter, a length in one byte, and that many bytes.
 * An answer is a line in hexadecimal, which is empty if the request was refused. */
#include "ec.h"
#include <stdio.h>

static size_t about_the_field(int kind, const uint8_t *in, uint8_t *out) {
    ec_fe a;
    ec_set_one(&a);
    if (!ec_from_bytes_checked(&a, in))
        return !ec_is_zero(&a);
    ec_to_bytes(out, &a);
    return kind == 'f' || ec_is_square(&a) ? ec_BYTES : 0;
}

#ifdef ec_SCALAR_BYTES
static size_t about_the_curve(int kind, const uint8_t *in, size_t size, uint8_t *out) {
    ec_affine p;
    out[0] = 1;
    if (kind == 'k')
        return (size_t)ec_scalar_in_range(in);
#ifdef ec_SEC1_BYTES
    if (kind == 'i') {
        ec_affine_set_infinity(&p);
        return ec_affine_to_sec1(out, &p, in[0]);
    }
    if (kind != 'g')
        return ec_affine_from_sec1(&p, in, size) ? ec_affine_to_sec1(out, &p, kind == 'c') : 0;
#endif
    (void)size;
#ifdef ONE_STRING
    return ec_affine_from_bytes(&p, in) && ec_affine_in_subgroup(&p);
#else
    return ec_affine_from_bytes(&p, in, in + ec_BYTES) && ec_affine_in_subgroup(&p);
#endif
}
#else
#define about_the_curve(kind, in, size, out) 0
#endif

int main(void) {
    uint8_t in[256] = {0}, out[256] = {0};
    for (int kind; (kind = getchar()) != EOF; putchar('\n')) {
        const size_t size = (size_t)getchar();
        if (fread(in, 1, size, stdin) != size)
            return 1;
        const size_t length = kind == 'f' || kind == 's' ? about_the_field(kind, in, out)
                                                         : about_the_curve(kind, in, size, out);
        for (size_t i = 0; i < length; i++)
            printf("%02x", out[i]);
    }
    return 0;
}
