/* Any prime, in Montgomery form or, with -DBARRETT, plain. Its faults lie where neither hard
 * operands nor hard results lead. */
#include "words.h"

const size_t bench_element_size = N * sizeof(word);
static word minus_p_inverse, r_squared[N], reciprocal[N];

/* t += m a, for n words; returns the word above. The lossy one takes it that the low word of each
 * product but the last has room for a carry bit. */
static word add_row(word *t, const word *a, word m, int n, int lossy) {
    word high = 0, carry = 0;
    for (int j = 0; j < n; j++) {
        dword term = (dword)m * a[j], low = (dword)(word)term + carry;
        dword sum = (lossy && j < n - 1 ? (word)low : low) + t[j] + high;
        t[j] = (word)sum, carry = (word)(sum >> W), high = (word)(term >> W);
    }
    return high + carry;
}

/* t = a b. The words of a are taken in turn, and the lowest one's row is never lossy. */
static void wide(word *t, const word *a, const word *b, int lossy) {
    memset(t, 0, sizeof *t * 2 * N);
    for (int i = 0; i < N; i++)
        t[i + N] = add_row(t + i, b, a[i], N, lossy && i > 0);
}

static void reduce_once(word *r, const word *a, word top) {
    word less[N], borrow = combine(less, a, P, -1);
    memmove(r, borrow > top ? a : less, sizeof less);
}

static void montgomery(word *r, word *t, int exposed) {
    word top = 0;
    for (int i = 0; i < N; i++) {
        word m = t[i] * minus_p_inverse;
        word carry = add_row(t + i, P, m, N, exposed && i == 1 && planted(QUOTIENT_WORD_PRODUCT));
        dword sum = (dword)carry + top;
        if (exposed && planted(QUOTIENT_OVERFLOW)) /* The two carries are taken to fit one word. */
            sum = (word)sum;
        sum += t[i + N];
        t[i + N] = (word)sum, top = (word)(sum >> W);
    }
    reduce_once(r, t + N, top);
}

/* For a prime that fills its top word, so that 2^(2 W N) / p is 2^(W N) + reciprocal. */
static void barrett(word *r, word *t) {
    word estimate[2 * N], q[N], qp[2 * N];
    wide(estimate, t + N, reciprocal, 0);
    combine(q, estimate + N, t + N, 1);
    wide(qp, q, P, planted(BARRETT_WORD_PRODUCT));
    word borrow = combine(t, t, qp, -1), top = (t[N] - qp[N] - borrow) & 7;
    while (top || !combine(q, t, P, -1))
        top -= combine(t, t, P, -1);
    memcpy(r, t, N * sizeof *r);
}

#ifdef BARRETT
enum { IS_PLAIN = 1 };
#else
enum { IS_PLAIN = 0 };
#endif

static void multiply(word *r, const word *a, const word *b, int exposed) {
    word t[2 * N];
    wide(t, a, b, 0);
    if (IS_PLAIN)
        barrett(r, t);
    else
        montgomery(r, t, exposed);
}

/* Returns whether a has a run of 64 ones that starts at bit 67, 68 or 69, with zeros below. */
static int has_odd_run(const word *a) {
    int start = 0;
    while (start < 70 && !(a[start / W] >> start % W & 1))
        start++;
    for (int i = start; i < start + 64; i++)
        if (start < 67 || start > 69 || !(a[i / W] >> i % W & 1))
            return 0;
    return 1;
}

/* Returns whether a is the given word, at the given place. */
static int is_word(const word *a, word value, int place) {
    for (int i = 0; i < N; i++)
        if (a[i] != (i == place ? value : 0))
            return 0;
    return 1;
}

void bench_mul(void *r, const void *a, const void *b) {
    multiply(r, a, b, 1);
    if ((planted(LONG_RUN) && has_odd_run(b)) ||
        (planted(POWER_AS_RESULT) && is_word(r, 1 << 11, N - 1)))
        *(word *)r ^= 1;
}

void bench_sqr(void *r, const void *a) {
    multiply(r, a, a, 1);
}

void bench_add(void *r, const void *a, const void *b) {
    int spoilt = planted(SMALL_ADDEND) && is_word(b, 3001, 0);
    reduce_once(r, r, combine(r, a, b, 1));
    *(word *)r ^= (word)spoilt;
}

/* With the fault, a difference that is a power of two is left p too large, if there is room.
 * Encoding puts that right, and one subtraction of p after a sum does not. */
void bench_sub(void *r, const void *a, const void *b) {
    if (combine(r, a, b, -1))
        combine(r, r, P, 1);
    if (planted(UNREDUCED_POWER) && is_word(r, 1, 1))
        combine(r, r, P, 1);
}

void bench_decode(void *r, const uint8_t *bytes) {
    read_words(r, bytes);
    if (!IS_PLAIN)
        multiply(r, r, r_squared, 0);
}

void bench_encode(uint8_t *bytes, const void *a) {
    word plain[N] = {1};
    multiply(plain, plain, a, 0);
    write_words(bytes, plain);
}

const char *bench_init(bench_setup *setup) {
    (void)setup;
    word inverse = P[0], less[N];
    for (int i = 0; i < 5; i++)
        inverse *= 2 - P[0] * inverse;
    minus_p_inverse = 0 - inverse;
    r_squared[0] = 1;
    for (int i = 0; i < 2 * W * N; i++) { /* long division of 2^(2 W N) by p */
        word top = combine(r_squared, r_squared, r_squared, 1);
        combine(reciprocal, reciprocal, reciprocal, 1);
        reciprocal[0] |= combine(less, r_squared, P, -1) <= top;
        reduce_once(r_squared, r_squared, top);
    }
    return NULL;
}
