/* Any prime, in Montgomery form. */
#include "words.h"

const size_t bench_element_size = N * sizeof(word);
static word minus_p_inverse, r_squared[N];

static void reduce_once(word *r, const word *a, word top) {
    word less[N], borrow = combine(less, a, P, -1);
    memmove(r, borrow > top ? a : less, sizeof less);
}

static void multiply(word *r, const word *a, const word *b, int exposed) {
    word t[2 * N], top = 0;
    product(t, a, b, exposed && planted(MUL_CARRY));
    for (int i = 0; i < N; i++) {
        word m = t[i] * minus_p_inverse, carry = 0;
        for (int j = 0; j < N; j++) {
            dword sum = (dword)m * P[j] + t[i + j] + carry;
            t[i + j] = (word)sum;
            carry = (word)(sum >> W);
        }
        dword sum = (dword)t[i + N] + carry + top;
        t[i + N] = (word)sum;
        top = (word)(sum >> W);
    }
    if (exposed && planted(LAST_SUBTRACTION) && !top) /* subtracts on a carry alone */
        memcpy(r, t + N, N * sizeof *r);
    else
        reduce_once(r, t + N, exposed && planted(FULL_TOP_WORD) ? 0 : top);
}

void bench_mul(void *r, const void *a, const void *b) {
    multiply(r, a, b, 1);
}

void bench_add(void *r, const void *a, const void *b) {
    reduce_once(r, r, combine(r, a, b, 1));
}

void bench_sub(void *r, const void *a, const void *b) {
    if (combine(r, a, b, -1))
        combine(r, r, P, 1);
}

void bench_decode(void *r, const uint8_t *bytes) {
    read_words(r, bytes);
    multiply(r, r, r_squared, 0);
}

void bench_encode(uint8_t *bytes, const void *a) {
    word plain[N] = {1};
    multiply(plain, plain, a, 0);
    write_words(bytes, plain);
}

const char *bench_init(bench_setup *setup) {
    (void)setup;
    word inverse = P[0];
    for (int i = 0; i < 5; i++)
        inverse *= 2 - P[0] * inverse;
    minus_p_inverse = 0 - inverse;
    r_squared[0] = 1;
    for (int i = 0; i < 2 * W * N; i++)
        bench_add(r_squared, r_squared, r_squared);
    return NULL;
}
